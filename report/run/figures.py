"""Figures in one style, as vector PDF, with no character drawn as a box."""

import functools
import itertools
import logging
import os
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

from report.run import hooks

STYLE = Path(__file__).with_name("style.mplstyle")
USER_STYLE = "matplotlibrc"

_LATIN = "DejaVu Sans"
_CJK = (
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "WenQuanYi Micro Hei",
)
_BAD_NAME = re.compile(r'[\x00-\x1f\\/:*?"<>|%#{}$^~]|^[. ]|[. ]$|  |^$')  # for TeX or Windows
_MISSING = re.compile(r"Glyph (\d+) .*missing from|does not have a glyph for .*\[U\+([0-9a-fA-F]+)")


def apply_style() -> None:
    """Set the report's style, then the folder's own matplotlibrc on top of it."""
    import matplotlib

    for path in (STYLE, Path(os.getenv("REPORT_ROOT", ""), USER_STYLE)):
        if path.is_file():
            matplotlib.rc_file(path, use_default_template=False)


@functools.cache
def cjk_font() -> str | None:
    """Name an installed font with Chinese characters, or the one that comes with TeX."""
    from matplotlib.font_manager import fontManager

    from report.run import tracking

    installed = {font.name for font in fontManager.ttflist}
    if name := next((name for name in _CJK if name in installed), None):
        return name
    with tracking.paused():
        if kpsewhich := shutil.which("kpsewhich"):
            found = subprocess.run([kpsewhich, "FandolHei-Regular.otf"], capture_output=True)
            if found.stdout:
                fontManager.addfont(found.stdout.decode().strip())
                return str(fontManager.ttflist[-1].name)
    return "Noto Sans CJK JP" if "Noto Sans CJK JP" in installed else None


def _add_fallback_fonts(fig: Any) -> None:
    from matplotlib.font_manager import fontManager
    from matplotlib.text import Text

    usable = {font.name for font in fontManager.ttflist} | {"serif", "sans-serif", "monospace"}
    for text in fig.findobj(Text):
        families = [name for name in text.get_fontfamily() if name in usable] or [_LATIN]
        if re.search("[\u2e80-\U0003ffff]", text.get_text()) and (cjk := cjk_font()):
            # Text with a formula in it is drawn from the first family alone.
            families = [cjk, *families] if text.get_text().count("$") > 1 else [*families, cjk]
        if not text.get_text().isascii():
            families.append(_LATIN)
        text.set_fontfamily(families)


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def _draw(fig: Any, target: Any, save_figure: Any, **options: Any) -> None:
    """Save with working fonts; a missing glyph, which matplotlib only mentions, is an error."""
    from report.diagnostics import refuse
    from report.run import session, tracking

    tracking.note("style", "")
    tracking.declare(session.current().job.root / USER_STYLE)
    _add_fallback_fonts(fig)
    complaints, logger = _Complaints(), logging.getLogger("matplotlib")
    logger.addHandler(complaints)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            save_figure(fig, target, **options)
    finally:
        logger.removeHandler(complaints)
    for message in (*complaints.messages, *(str(warning.message) for warning in caught)):
        if glyph := _MISSING.search(message):
            code = int(glyph[1]) if glyph[1] else int(glyph[2], 16)
            raise refuse(
                f'no font has the character "{chr(code)}" (U+{code:04X}) in this figure',
                f"tried {_LATIN} and {cjk_font() or 'found no Chinese font'}; Chinese must stand "
                "outside $...$; `report doctor` checks the fonts",
            )
    for warning in caught:
        warnings.warn(warning.message, stacklevel=2)


def save(name: str, fig: Any = None, *, close: bool = True) -> None:
    from matplotlib import pyplot

    from report.diagnostics import refuse
    from report.run import session

    current = session.current()
    if not isinstance(name, str):
        raise refuse("the figure's name comes first", 'report.figure("boundary", fig)')
    name = re.sub(r"\.(pdf|png|jpe?g|svg)$", "", name)
    if _BAD_NAME.search(name):
        raise refuse(f'"{name}" cannot name a figure', "use letters, digits, spaces, - and _")
    if name.lower() in current.figures:
        raise refuse(f'this experiment already has a figure "{name}"', "give each its own name")
    if fig is None and not pyplot.get_fignums():
        raise refuse(
            f'there is no open figure to save as "{name}"',
            "draw first; plt.show() and report.figure() close the figure that they save",
        )
    fig = pyplot.gcf() if fig is None else getattr(fig, "figure", fig)  # axes and seaborn grids
    if current.may_write("report.figure()"):
        current.figures.add(name.lower())
        savefig = getattr(type(fig).savefig, "__wrapped__", type(fig).savefig)
        path = current.job.out / f"{name}.pdf"
        _draw(fig, path, savefig, format="pdf", metadata={"CreationDate": None})
    if close:
        pyplot.close(fig)


def save_open(*, close: bool = True) -> None:
    """Save the open figures as figure-1, figure-2, ..."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for manager in sorted(pyplot._pylab_helpers.Gcf.figs.values(), key=lambda m: m.num):
            _save_numbered(manager.canvas.figure, close=close)


def _save_numbered(fig: Any, *, close: bool) -> None:
    from report.run.session import current

    taken = current().figures
    # Shown again, a figure replaces itself as it would in its window.
    taken.discard(getattr(fig, "_report_name", ""))
    free = (name for n in itertools.count(1) if (name := f"figure-{n}") not in taken)
    fig._report_name = next(free)
    save(fig._report_name, fig, close=close)


def capture_windows() -> None:
    """Make a script that was written for a screen run without one."""

    def ignore_backend_choice() -> None:
        sys.modules["matplotlib"].use = lambda *_args, **_options: None  # type: ignore[attr-defined]

    def save_instead_of_showing() -> None:
        pyplot: Any = sys.modules["matplotlib.pyplot"]

        def show(*_args: Any, block: bool | None = None) -> None:
            save_open(close=not pyplot.isinteractive() if block is None else block)

        pyplot.show = show
        pyplot.pause = pyplot.waitforbuttonpress = lambda *_args, **_options: None
        pyplot.Figure.show = lambda fig, *_args, **_options: _save_numbered(fig, close=False)
        original = pyplot.Figure.savefig

        @functools.wraps(original)
        def savefig(fig: Any, fname: Any, **options: Any) -> None:
            if len(fig.get_children()) == 1:  # only its background
                from report.diagnostics import refuse

                raise refuse("this figure is blank", "save it before plt.show(), which closes it")
            _draw(fig, fname, original, **options)

        pyplot.Figure.savefig = savefig

    hooks.after_import("matplotlib", apply_style)
    hooks.after_import("matplotlib", ignore_backend_choice)
    hooks.after_import("matplotlib.pyplot", save_instead_of_showing)
