"""The `holdsup` command. It parses options, calls the library and prints."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from holdsup import __version__
from holdsup.cli import config, tools
from holdsup.cli.comparisons import COMPARISONS
from holdsup.cli.status import CLOSED_PIPE, FAULT, say, status_of
from holdsup.cli.summarize import summarize
from holdsup.errors import InputError


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for an option that takes one: Typer would drop the first."""
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if given.count(option) > 1 and not (
                option.multiple or getattr(option, "is_flag", True)
            ):
                raise InputError(f"{option.opts[0]} is given twice, and takes one value. Keep one.")
        return super().parse_args(ctx, args)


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
    app.command(cls=_Command)(command)  # type: ignore[type-var]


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


def _tune_process() -> None:
    """A command is short, and makes many objects that live as long as it does."""
    # Idle threads of NumPy and SciPy would otherwise spin for a tenth of a second each.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0; with 1 only if --require is not met, 2 for bad input, 3 for any other fault."""
    if arguments is None:
        _tune_process()
    if sys.stdout is None:
        say(f"Error: {CLOSED_PIPE}")
        sys.exit(FAULT)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(status_of(lambda: app(arguments, prog_name="holdsup")))
