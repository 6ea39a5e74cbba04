"""Flags: those of the library's options, and those that say where a result goes."""

import inspect
from collections.abc import Callable
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from typer import Argument, Option

from holdsup import declaring
from holdsup.cli.advice import next_command
from holdsup.declaring import Declared, flag_of
from holdsup.errors import InputError, Setting
from holdsup.options import Options


def option(name: str, metavar: str, text: str) -> Any:
    return Option(name, metavar=metavar, help=text)


def flag(name: str, text: str) -> Any:
    return Option(name, help=text)


Texts = list[str] | None
Files = Annotated[
    list[Path],
    Argument(
        metavar="FILE...",
        help="CSV, Parquet, Arrow, workbook, JSON, Markdown or LaTeX; a folder or an archive of "
        "those; or - for standard input.",
    ),
]
Json = Annotated[
    Path | None, option("--json", "PATH|-", "Save the result; - prints it and nothing else.")
]
Report = Annotated[Path | None, option("--report", "PATH", "Write one HTML page.")]
Export = Annotated[
    Path | None, option("--export", "DIR", "Write figures, tables and a methods paragraph.")
]
Force = Annotated[
    bool, flag("--force", "Replace files that are not as holdsup wrote them. Never an input.")
]
Require = Annotated[
    Texts,
    option(
        "--require",
        "METHOD",
        "Exit with 1 if it is ruled out, trails untested, or is beaten at a site. Repeats.",
    ),
]


Margin = Annotated[float | None, option("--margin", "D", Options.declared()["margin"][0].help)]


def with_flags(options: type[Declared]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each option, in place of its parameter `keywords`.

    That parameter then gets the options as the library takes them.
    """
    declared = {n: entry for n, entry in options.declared().items() if entry[0].metavar is not None}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        parameters = []
        for own in inspect.signature(command).parameters.values():
            if own.name == "keywords":
                parameters += [_parameter(name, *entry) for name, entry in declared.items()]
            else:
                parameters.append(own.replace(kind=own.KEYWORD_ONLY))

        signature = inspect.Signature(parameters)

        def run(**given: Any) -> None:
            keywords = {}
            for name, (about, _) in declared.items():
                if (value := given.get(name)) not in (None, []):
                    keywords[name] = about.parse(value, Setting(name)) if about.parse else value
            required = [name for name, (about, _) in declared.items() if about.required_as_flag]
            options.refuse_lacking(keywords, required)
            try:
                command(keywords=keywords, **{k: v for k, v in given.items() if k not in declared})
            except InputError as error:
                asked = command.__name__, signature, given, options, keywords
                for fix in error.fixes:
                    error.add_note(next_command(*asked, fix))
                raise

        run.__name__, run.__doc__ = command.__name__, command.__doc__
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__signature__ = signature  # type: ignore[attr-defined]
        return run

    return decorate


def _parameter(name: str, about: declaring.Option, default: Any) -> inspect.Parameter:
    typed: Any = GenericAlias(list, about.typed) if about.repeats else about.typed
    # Typer would name the options that are missing one at a time.
    if about.required_as_flag or about.repeats or default is None:
        typed, default = typed | None, None
    text = about.help + " Repeats." * about.repeats + " Required." * about.required_as_flag
    annotation = Annotated[typed, Option(flag_of(name), metavar=about.metavar or None, help=text)]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
