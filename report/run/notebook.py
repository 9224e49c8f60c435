"""A Jupyter notebook as an experiment: its code cells, run in order by IPython."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from report.diagnostics import refuse
from report.run import figures, tracking

_PACKAGE_COMMAND = re.compile(r"(?m)^([ \t]*)[!%] ?(pip3?|conda|mamba|uv) .*")


def cells(data: bytes) -> list[tuple[int, str]]:
    """Return each code cell's position among all the cells, and its source."""
    try:
        every = enumerate(json.loads(data)["cells"], 1)
        return [(n, "".join(cell["source"])) for n, cell in every if cell["cell_type"] == "code"]
    except (KeyError, TypeError) as error:
        raise ValueError(f"it has no {error}") from None


def line_in_file(path: Path, cell: int, line: int) -> int | None:
    """Find a cell's line in the JSON, which Jupyter writes with one source line to a line."""
    text = path.read_text("utf-8-sig")
    starts = [*re.finditer(r'(?m)^\s*"source": \[', text)]
    return text.count("\n", 0, starts[cell - 1].end()) + 1 + line if cell <= len(starts) else None


class Runner:
    """Runs the cells and remembers which compiled name stands for which."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: dict[str, tuple[int, str]] = {}

    def run(self) -> None:
        try:
            with tracking.paused():
                code = cells(self.path.read_bytes())
        except ValueError as error:
            raise refuse(f"this is not a Jupyter notebook: {error}") from None
        with tracking.paused():
            shell = _shell()
            if _reads_from_beside(self.path, [source for _, source in code]):
                os.chdir(self.path.parent)
        shell.user_ns["__file__"] = str(self.path)
        for number, source in code:
            name = f"{self.path}#{number}"
            self.names[name] = (number, source)
            shell.compile.get_code_name = lambda *_args, name=name: name
            outcome = shell.run_cell(_PACKAGE_COMMAND.sub(r"\1pass", source), store_history=False)
            if isinstance(outcome.error_before_exec, SyntaxError):
                outcome.error_before_exec.filename = name
            outcome.raise_error()
            if outcome.result is not None and not source.rstrip().endswith(";"):
                _show(outcome.result)
            figures.save_open()


def _reads_from_beside(path: Path, sources: list[str]) -> bool:
    """Tell whether its paths start at its own folder, as they do when Jupyter opens it there."""
    names = re.findall(r"""["']([^"'\n]*\w[^"'\n]*)["']""", "\n".join(sources))
    return any(os.path.exists(path.parent / name) and not os.path.exists(name) for name in names)


def _show(*values: Any, **_options: Any) -> None:
    """Print what a cell displays, unless it is only the handle of something drawn."""
    for value in values:
        first = value[0] if isinstance(value, list | tuple) and value else value
        module = type(first).__module__
        if module.startswith("pandas.io.formats") or type(value).__name__ in ("Markdown", "Latex"):
            print(value.data)
        elif not module.startswith(("matplotlib", "seaborn", "IPython")):
            print(repr(value))


def _shell() -> Any:
    try:
        import IPython.display
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
    except ImportError:
        raise refuse("running a notebook needs IPython", "pip install ipython") from None

    os.environ["IPYTHONDIR"] = os.environ[tracking.SCRATCH]  # not the user's own settings
    config = Config()
    config.HistoryManager.enabled = False
    streams = sys.stdout, sys.stderr
    shell: Any = InteractiveShell.instance(config=config)
    sys.stdout, sys.stderr = streams

    def ignore(*_args: Any, **_options: Any) -> None:
        pass

    shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = ignore
    shell.displayhook.write_output_prompt = shell.displayhook.write_format_data = ignore
    shell.user_ns["display"] = IPython.display.display = _show
    shell.system = shell.system_raw
    for magic in ("matplotlib", "config"):  # these set up a screen
        shell.magics_manager.magics["line"][magic] = ignore
    return shell
