"""The commands around a comparison: a demo, the cards, and what a saved result can give."""

import json as json_module
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import holdsup
from holdsup.cli import options as o
from holdsup.cli.output import STDOUT, Destinations, print_json
from holdsup.cli.status import Unmet, say
from holdsup.errors import InputError
from holdsup.options import DatasetReading, OwnCards
from holdsup.wording import listing, number
from holdsup.writing import check_outputs, is_sealed, write_files

Result = Annotated[Path, Argument(metavar="RESULT.json", help="What --json saved.")]


@contextmanager
def _opened(path: Path) -> Iterator["holdsup.Comparison"]:
    """A saved result. If it was edited, a failure on it is the file's fault and not holdsup's."""
    result = holdsup.load(path)
    try:
        yield result
    except Exception as error:
        if isinstance(error, InputError | Unmet | OSError | MemoryError) or is_sealed(path):
            raise
        raise InputError(
            f"{path} is not as holdsup saved it, and its parts no longer fit together "
            f"({type(error).__name__}: {error}). Make it again with --json PATH."
        ) from None


def demo(
    json: o.Json = None, report: o.Report = None, export: o.Export = None, force: o.Force = False
) -> None:
    """Compare seven scikit-learn classifiers on 20 datasets, from the bundled results."""
    outputs = Destinations(json, report, export, force=force)
    outputs.check("scores", [])
    outputs.deliver(holdsup.compare(holdsup.example_path()))
    if not (json or report or export):
        say("")
        say("Add --report report.html for the figures.")


def report(
    result: Result,
    report: o.Report = None,
    export: o.Export = None,
    require: o.Require = None,
    margin: o.Margin = None,
    force: o.Force = False,
) -> None:
    """Rebuild the report from a saved result alone; by default as RESULT.html."""
    outputs = Destinations(
        None,
        report or (None if export or require else result.with_suffix(".html")),
        export,
        require,
        force,
        margin,
    )
    with _opened(result) as loaded:
        outputs.check(loaded.kind, map(Path, loaded.protected))
        outputs.deliver(loaded)


@o.with_flags(DatasetReading)
def recommend(
    result: Result,
    features: Annotated[Path, o.option("--features", "FILE", "The features of the new datasets.")],
    keywords: dict[str, Any],
    json: o.Json = None,
    force: o.Force = False,
) -> None:
    """Rank the methods for new datasets, from a result that was made with --features."""
    from holdsup.arrays import plain
    from holdsup.cli.terminal import show_table, show_text

    with _opened(result) as loaded:
        inputs = [*map(Path, loaded.protected), features]
        check_outputs(Destinations(json).files, inputs=inputs, force=force)
        found = holdsup.recommend(loaded, features, **keywords)
    document = json_module.dumps(plain(found), allow_nan=False) + "\n"
    if json == STDOUT:
        print_json(document)
        return
    write_files({json: document} if json else {}, inputs=inputs, force=force)
    show_text(found.text, "bold", end="\n\n")
    orders = [
        (dataset, " > ".join(" = ".join(tied) for _, tied in rows.groupby("rank")["method"]))
        for dataset, rows in found.to_frame().groupby("dataset", sort=False)
    ]
    show_table(["Dataset", "Best first"], orders)
    for note in found.notes:
        show_text(f"Note: {note.message}", "dim")


@o.with_flags(OwnCards)
def metrics(
    keywords: dict[str, Any],
    name: Annotated[str | None, Argument(help="A metric or an alias of one.")] = None,
) -> None:
    """List the metric cards, or show one with its formula."""
    from holdsup.cards import Card, all_cards, find_card, get_card, load_cards
    from holdsup.cli.terminal import show_table

    def better(card: Card) -> str:
        return card.polarity.split("_")[0] if card.target is None else f"at {card.target:g}"

    def span(card: Card) -> str:
        low, high = card.range
        return (
            f"{'-inf' if low is None else f'{low:g}'} to {'inf' if high is None else f'{high:g}'}"
        )

    own = load_cards(keywords["cards"]) if keywords else ()
    if name is None:
        rows = ([c.id, c.group, better(c), span(c), c.description] for c in (*own, *all_cards()))
        show_table(["Metric", "Group", "Better", "Range", "Meaning"], rows)
        return
    if find_card(name, own) is None and (formula := _formula(name)):
        show_table([name, "Give it a direction, as NAME:higher."], [("formula", formula)])
        return
    card = get_card(name, own)
    facts = {
        "formula": _formula(card.id),
        "better": better(card),
        "range": span(card),
        "group": card.group,
        "normalization": card.normalization,
        "chance baseline": card.baseline is not None and number(card.baseline),
        "also called": listing(card.aliases, 20),
    }
    show_table([card.id, card.description], [fact for fact in facts.items() if fact[1]])


def _formula(name: str) -> str | None:
    """How the metric is computed from predictions or from forecasts."""
    from holdsup.metrics.of_forecasts import SCORES
    from holdsup.metrics.registry import FORMULAS, definition_of

    if name.partition("@")[0] in FORMULAS:
        return definition_of(name)
    return SCORES[name].definition if name in SCORES else None
