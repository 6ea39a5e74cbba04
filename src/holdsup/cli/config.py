"""`holdsup run`: a comparison described in YAML, checked against that command's own options."""

import glob
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument

from holdsup.cli import options as o
from holdsup.cli.comparisons import COMPARISONS
from holdsup.cli.output import STDOUT, Destinations
from holdsup.errors import InputError, check_choice, validated
from holdsup.files import read_yaml
from holdsup.wording import fold, listing
from holdsup.writing import check_outputs


def run(
    config: Annotated[
        Path, Argument(metavar="CONFIG.yaml", help="`kind`, `files` and that command's options.")
    ],
    json: o.Json = None,
    report: o.Report = None,
    export: o.Export = None,
    require: o.Require = None,
    margin: o.Margin = None,
    force: o.Force = False,
) -> None:
    """Run the comparison that a YAML file describes. Its paths are relative to it."""
    document = read_yaml(config)
    if not isinstance(document, dict):
        raise InputError(
            f"{config}: expected settings such as `kind: rank` and `files: scores.csv`."
        )
    kind = fold(document.pop("kind", None) or "rank")
    check_choice(f"{config}: kind", kind, COMPARISONS)
    command = COMPARISONS[kind]
    keywords = _keywords(document, command, config)
    overrides = vars(Destinations(json, report, export, require, force, margin))
    keywords |= {
        name: value
        for name, value in overrides.items()
        if value is not None and value is not False and value != []
    }
    files = Destinations(keywords.get("json"), keywords.get("report")).files
    check_outputs(files, inputs=[config], force=keywords.get("force", False))
    command(**keywords)


def _keywords(
    document: dict[str, Any], command: Callable[..., None], config: Path
) -> dict[str, Any]:
    """A key is an option's name on the command line or in Python."""
    parameters = inspect.signature(command).parameters
    by_key = {fold(name): name for name in parameters}
    for name, parameter in parameters.items():
        if isinstance(spelled := get_args(parameter.annotation)[1].default, str):
            by_key[fold(spelled)] = name
    keywords: dict[str, Any] = {}
    for key, value in document.items():
        if (name := by_key.get(fold(key), "")) not in parameters.keys() - keywords.keys():
            raise InputError(
                f"{config}: {key!r} is given twice, or is no option of {command.__name__}. Choose "
                f"from {listing(parameters, 50)}."
            )
        if value is not None:
            kind = get_args(parameters[name].annotation)[0]
            repeats = kind in (o.Texts, list[str], list[Path])
            value = validated(
                kind, _as_texts(name, value) if repeats else value, f"{config}: {key}"
            )
            keywords[name] = (
                config.parent / value if isinstance(value, Path) and value != STDOUT else value
            )
    if not keywords.get("files"):
        raise InputError(f"{config}: {command.__name__} needs files. Add them.")
    keywords["files"] = [
        path for pattern in keywords["files"] for path in _expanded(pattern, config.parent)
    ]
    return keywords


def _as_texts(name: str, value: Any) -> list[Any]:
    """One value, a list or a mapping, as the texts of an option that repeats."""
    if isinstance(value, list):
        if name == "prevalences":
            return [",".join(map(str, item)) if isinstance(item, list) else item for item in value]
        return [text for item in value for text in _as_texts(name, item)]
    if not isinstance(value, dict):
        return [value]
    joiner = ":" if name == "metrics" else "="
    return [
        key if item is None else f"{key}{joiner}{item}"
        for key, items in value.items()
        for item in _as_texts(name, items)
    ]


def _expanded(pattern: Path, folder: Path) -> list[Path]:
    """Only `*` is special, so that a name with brackets is a name."""
    found = glob.glob("*".join(map(glob.escape, str(pattern).split("*"))), root_dir=folder)
    return [folder / path for path in sorted(found) or [str(pattern)]]
