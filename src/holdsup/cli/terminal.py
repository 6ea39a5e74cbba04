"""Verdicts and tables in the terminal. Users' text is never read as markup."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from holdsup.cli.status import CLOSED_PIPE, say, silence
from holdsup.content import shown
from holdsup.declaring import as_flag
from holdsup.errors import worded
from holdsup.wording import capital, count, number, plural, printable

if TYPE_CHECKING:
    from holdsup import Comparison
    from holdsup.comparison.records import Ranked

_BAR = 24
_NOTES = 8


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # A reader such as `head` has seen enough. The files and --require still count.
        silence(sys.stdout)
        say(CLOSED_PIPE)


def _console() -> Console:
    # A pipe gets whole lines, so that they can be searched.
    return _Console(
        width=None if sys.stdout.isatty() else 10_000, markup=False, emoji=False, highlight=False
    )


def show_text(text: str, style: str = "", end: str = "\n") -> None:
    console = _console()
    console.print(
        Text(printable(text), style),
        width=min(console.width, 100) if console.is_terminal else None,
        end=end,
    )


def show_table(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], right: Sequence[int] = ()
) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, column in enumerate(columns):
        table.add_column(
            Text(printable(column)), justify="right" if index in right else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(
            *(cell if isinstance(cell, Text) else Text(printable(str(cell))) for cell in row)
        )
    _console().print(table)


def _rank_set(line: "Ranked", methods: int) -> Text:
    """A strip from first to last place, thick over the rank set, with a mark at the rank."""
    width = min(methods, _BAR)
    low, high, own = ((place - 1) * width // methods for place in (*line.rank_set, line.rank))
    outside, inside, mark = (
        "·━●" if (sys.stdout.encoding or "utf").lower().startswith("utf") else ".=O"
    )
    strip = "".join(
        mark if i == own else inside if low <= i <= high else outside for i in range(width)
    )
    return Text(
        f"{strip} {line.rank_set[0]}-{line.rank_set[1]}", "blue" if line.rank_set[0] == 1 else ""
    )


def _show_ranking(result: "Comparison") -> None:
    from holdsup.comparison.overview import headline_name, is_by_dataset, sized_columns

    lines, sized = result.ranking, sized_columns(result)
    columns: dict[str, list[Any]] = {
        "Rank": [line.rank for line in lines],
        "Method": [line.method + " (provisional)" * line.provisional for line in lines],
        capital(headline_name(result)): [number(line.score) for line in lines],
        **{name: [shown(cell) for cell in cells] for name, cells in sized.items()},
        "Rank set": [_rank_set(line, len(lines)) for line in lines],
    }
    if is_by_dataset(result):
        columns["Firsts"] = [line.firsts for line in lines]
        columns[plural(result.unit).capitalize()] = [line.n_datasets for line in lines]
    right = [at for at, name in enumerate(columns) if name not in ("Method", "Rank set")]
    show_table(list(columns), zip(*columns.values(), strict=True), right)


def show_comparison(result: "Comparison") -> None:
    from holdsup.comparison.overview import is_by_dataset

    show_text(result.read_as, "dim", end="\n\n")
    for index, paragraph in enumerate(result.verdict.paragraphs):
        show_text(paragraph, "bold" if index == 0 else "", end="\n\n")
    if result.pairs:
        _show_ranking(result)
    else:
        overall = "(overall)" if result.evidence and result.evidence.basis else "(pooled)"
        show_table(
            [result.unit.capitalize(), "Metric", "Value", "Low", "High", "n"],
            (
                [
                    overall if e.site is None else e.site,
                    e.metric,
                    *map(number, (e.value, e.low, e.high)),
                    e.n,
                ]
                for e in result.estimates
                if e.site is not None or is_by_dataset(result)
            ),
            right=(2, 3, 4, 5),
        )
    told = result.verdict.text
    texts = (
        worded(n.advice, as_flag) if n.message in told else n.text(as_flag) for n in result.notes
    )
    notes = list(filter(None, texts))
    if len(notes) > _NOTES + 1:
        notes[_NOTES:] = [
            f"the report and the JSON have {count(len(notes) - _NOTES, 'more note')}."
        ]
    for index, note in enumerate(notes):
        if index == 0:
            show_text("")
        show_text(f"Note: {note}", "dim")
