"""Arguments and exit status: 0 built, 1 the report has an error, 2 wrong usage.

Each command imports what it needs, so that none pays for another.
"""

import contextlib
import io
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from report.diagnostics import ReportError
from report.run.options import Options
from report.terminal import Terminal, show_errors

if TYPE_CHECKING:
    from report.build import Built
    from report.project import Folder

_directory = click.argument(
    "directory", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
_frozen = click.option(
    "--frozen", is_flag=True, help="Run nothing; fail if code or data has changed."
)
_jobs = click.option("--jobs", "-j", type=click.IntRange(1), help="Experiments to run at once.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="seu-ai-report")
def cli() -> None:
    """Turn Python experiments and LaTeX templates into a PDF."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe may lack Chinese
            stream.reconfigure(errors="backslashreplace")
    # A script's background job starts with SIGINT ignored, and TeX would inherit that.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def _reporting(root: Path) -> Iterator[Terminal]:
    terminal = Terminal()
    try:
        with contextlib.ExitStack() as stack:
            stack.callback(terminal.clear)
            yield terminal
    except ReportError as error:
        show_errors(error.diagnostics, root)
        sys.exit(1)
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        from report.files import explain

        show_errors([explain(error, root)], root)
        sys.exit(1)
    except KeyboardInterrupt:
        click.echo("interrupted", err=True)
        sys.exit(130)


@contextlib.contextmanager
def _inside(directory: Path) -> Iterator[tuple["Folder", Terminal]]:
    with _reporting(directory):
        from report.project import find

        folder = find(directory)
    with _reporting(folder.root) as terminal:
        yield folder, terminal


def _build(folder: "Folder", terminal: Terminal, **options: Any) -> "Built":
    from report.build import Builder

    with contextlib.closing(Builder(folder, Options(**options), terminal)) as builder:
        built = builder.build()
    terminal.outcome(built, folder)
    if built.errors:
        sys.exit(1)
    return built


@cli.command()
@_directory
@click.option("--force", is_flag=True, help="Run every experiment, fresh or not.")
@_jobs
@_frozen
def build(directory: Path, force: bool, jobs: int | None, frozen: bool) -> None:
    """Run what is out of date, and make build/report.pdf."""
    if force and frozen:
        raise click.UsageError("--force runs everything and --frozen runs nothing: choose one")
    with _inside(directory) as (folder, terminal):
        _build(folder, terminal, force=force, jobs=jobs, frozen=frozen)


@cli.command()
@_directory
@click.option("--open", "show", is_flag=True, help="Open the PDF in your viewer.")
@_jobs
@_frozen
def watch(directory: Path, show: bool, jobs: int | None, frozen: bool) -> None:
    """Build on every save, until Ctrl-C."""
    from report.watch import builds

    options = Options(jobs=jobs, frozen=frozen, watching=True)
    with (
        _inside(directory) as (folder, terminal),
        contextlib.suppress(KeyboardInterrupt),
        contextlib.closing(builds(folder, options, terminal)) as each_build,
    ):
        for built in each_build:
            terminal.clear()
            terminal.outcome(built, folder)
            if show and folder.pdf.exists():
                show = False
                click.launch(str(folder.pdf))
            click.secho("watching for changes; Ctrl-C stops", dim=True)


@cli.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", type=click.Choice(["svm"]), help="Start from a whole lab.")
def new(directory: Path, example: str | None) -> None:
    """Make a report folder that builds at once."""
    from report.scaffold import create

    with _reporting(directory):
        created = create(directory, example)
    click.echo(
        f"made {len(created)} files in {directory}\nnext: put your name in report.toml, then"
    )
    click.echo(f'  report build "{directory}"')


@cli.command()
@_directory
@_jobs
@_frozen
def results(directory: Path, jobs: int | None, frozen: bool) -> None:
    """List every name that a template can use, with its value."""
    from report.catalogue import catalogue

    with _inside(directory) as (folder, terminal):
        lines, errors = catalogue(folder, Options(jobs=jobs, frozen=frozen), terminal)
        click.echo("\n".join(lines))
        if errors:
            raise ReportError(*errors)


@cli.command()
@_directory
@click.option("--overleaf", is_flag=True, help="Plain LaTeX that needs no Python.")
@_frozen
def pack(directory: Path, overleaf: bool, frozen: bool) -> None:
    """Build, and zip the PDF with its sources to hand in."""
    from report import pack

    with _inside(directory) as (folder, terminal):
        from report.lock import locked

        with locked(folder, terminal):
            built = _build(folder, terminal, frozen=frozen)
            archive = (pack.for_overleaf if overleaf else pack.to_hand_in)(folder, built, terminal)
        click.echo(f"{folder.shown(archive)} is ready")


@cli.command()
def doctor() -> None:
    """Check TeX, its packages and the fonts, and say how to install what is missing."""
    from report.doctor import examine

    findings = examine()
    missing = [finding for finding in findings if not finding.ok]
    click.echo(f"{len(findings) - len(missing)} of {len(findings)} checks passed")
    for finding in missing:
        click.echo(
            f"{'missing ' if finding.required else 'optional'} {finding.name}: {finding.detail}"
        )
    for remedy in dict.fromkeys(finding.remedy for finding in missing):
        click.echo(f"remedy: {remedy}")
    sys.exit(any(finding.required for finding in missing))


@cli.command()
@_directory
def clean(directory: Path) -> None:
    """Remove what the toolkit generated, and nothing else."""
    from report.clean import clean

    with _inside(directory) as (folder, terminal):
        clean(folder, terminal)
