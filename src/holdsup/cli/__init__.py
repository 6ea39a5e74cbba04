"""The `holdsup` command. It parses options, calls the library and prints."""

import io
import sys
from typing import Annotated

import typer

from holdsup import __version__
from holdsup.cli import config, tools
from holdsup.cli.comparisons import COMPARISONS
from holdsup.cli.summarize import summarize
from holdsup.errors import InputError
from holdsup.wording import printable

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *COMPARISONS.values(),
    summarize,
    tools.recommend,
    config.run,
    tools.report,
    tools.metrics,
    tools.demo,
):
    app.command()(command)  # type: ignore[type-var]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"holdsup {__version__}")
        raise typer.Exit


@app.callback()
def holdsup(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Which method is best, and does that hold on every dataset, site and shift?"""


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0, with 1 if --require is not met, or with 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="holdsup")
    except InputError as error:
        problem = str(error)
    except MemoryError:
        problem = "There is not enough memory. Compare fewer methods, datasets or rows at a time."
    print(printable(f"Error: {problem}"), file=sys.stderr)
    sys.exit(2)
