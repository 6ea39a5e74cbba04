"""`holdsup summarize`."""

import io
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from holdsup.cli.options import Force, Texts, flag, option, with_flags
from holdsup.cli.output import STDOUT, Destinations, print_json
from holdsup.cli.status import say
from holdsup.errors import InputError, Note, check_choice
from holdsup.files import read_yaml
from holdsup.options import DrawReading
from holdsup.progress import progress_bar
from holdsup.wording import confidence, count
from holdsup.writing import Content, check_outputs, write_files

if TYPE_CHECKING:
    from holdsup.summaries import ScoreSummaryTable

_SHOWN_ROWS = 50


@with_flags(DrawReading)
def summarize(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="ArviZ netCDF, Stan CSV (one a chain), or a table of draws or quantiles.",
        ),
    ],
    keywords: dict[str, Any],
    summary: Annotated[
        Texts,
        option(
            "--summary",
            "NAME",
            "mean, sd, median, hdi_90, eti_80, q97_5, p_above_100, p_below_-2.5, ... Repeats.",
        ),
    ] = None,
    over: Annotated[
        Texts, option("--over", "DIM", "Aggregate this dimension within each draw. Repeats.")
    ] = None,
    how: Annotated[
        str | None, option("--how", "NAME", "sum (the default), mean, min or max.")
    ] = None,
    by: Annotated[
        str | None,
        option("--by", "COL", "Aggregate within the groups in this column or coordinate."),
    ] = None,
    weights: Annotated[
        str | None,
        option("--weights", "COL", "Weigh the sum or mean by this column or coordinate."),
    ] = None,
    lookup: Annotated[
        Path | None,
        option("--lookup", "PATH", "Take --by and --weights from this table, a row a label."),
    ] = None,
    output: Annotated[
        Texts, option("--output", "NAME", "Summarize only this variable. Repeats.")
    ] = None,
    kind: Annotated[
        str | None, option("--kind", "KIND", "expected, or predictive (with noise).")
    ] = None,
    units: Annotated[
        str | None, option("--units", "UNITS", "original, or model (untransformed).")
    ] = None,
    names: Annotated[
        str | None, option("--names", "NAMES", "dataset, or canonical (unbound).")
    ] = None,
    draws: Annotated[
        int | None, option("--draws", "N", "Also put N joint draws in the JSON.")
    ] = None,
    seed: Annotated[int | None, option("--seed", "N", "Seed that picks those draws.")] = None,
    skipna: Annotated[bool, flag("--skipna", "Leave out NaN draws.")] = False,
    diagnose: Annotated[
        str | None,
        option(
            "--diagnose", "CELLS", "R-hat and ESS for: auto (screens large outputs), all, none."
        ),
    ] = None,
    selector: Annotated[
        Path | None,
        option("--selector", "PATH", "YAML file with an output block; options override it."),
    ] = None,
    period: Annotated[
        float | None,
        option("--period", "T", "The values are angles with this period, such as 360."),
    ] = None,
    value_col: Annotated[str | None, option("--value-col", "COL", "The column of values.")] = None,
    draw_col: Annotated[
        str | None, option("--draw-col", "COL", "The column that numbers draws.")
    ] = None,
    quantile_col: Annotated[
        str | None, option("--quantile-col", "COL", "The column of levels.")
    ] = None,
    representation: Annotated[
        str | None,
        option(
            "--representation",
            "NAME",
            "What a table holds: draws, quantiles, interval, point, moments.",
        ),
    ] = None,
    alpha: Annotated[
        float | None, option("--alpha", "A", "How often a table's intervals miss: 0.2 for 80%.")
    ] = None,
    json: Annotated[
        Path | None, option("--json", "PATH|-", "Write summary.json; - prints it.")
    ] = None,
    figure: Annotated[
        Path | None, option("--figure", "PATH", "Save a plot as PNG, SVG or PDF.")
    ] = None,
    along: Annotated[
        str | None, option("--along", "DIM", "Plot ribbons along this dimension.")
    ] = None,
    force: Force = False,
) -> None:
    """Summarize draws, quantiles, intervals or moments, as far as each allows."""
    from holdsup import summaries
    from holdsup.io.draws import read_lookup, read_outputs
    from holdsup.sources.draw_tables import OutputColumns
    from holdsup.summaries.selector import as_selector

    inputs = [*files, *filter(None, (selector, lookup))]
    check_outputs(Destinations(json, figure).files, inputs=inputs, force=force)
    if figure:
        check_choice("The suffix of --figure", figure.suffix.lower(), (".png", ".svg", ".pdf"))
    for name, given, needed, present in (
        ("--how", how, "--over", over),
        ("--by", by, "--over", over),
        ("--weights", weights, "--over", over),
        ("--along", along, "--figure", figure),
        ("--draws", draws, "--json", json),
    ):
        if given and not present:
            raise InputError(f"{name} does nothing without {needed}. Give both or neither.")
    aggregate = {"over": over, "how": how or "sum", "by": by, "weights": weights}
    fields = {
        "summary": summary or None,
        "aggregate": aggregate if over else None,
        "outputs": output or None,
        "kind": kind,
        "units": units,
        "names": names,
        "draws": draws,
        "seed": seed,
        "skipna": skipna or None,
        "diagnose": diagnose,
    }
    request = as_selector(
        summaries.OutputSelector.from_dict(read_yaml(selector) or {}) if selector else None,
        {name: value for name, value in fields.items() if value is not None},
    )
    notes: tuple[Note, ...] = ()
    if lookup:
        if not request.aggregate:
            raise InputError("--lookup does nothing without --over. Give both or neither.")
        looked_up, notes = read_lookup(lookup, request.aggregate, DrawReading(**keywords))
        request = as_selector(request, {"aggregate": looked_up})
    named = {
        field: column
        for field in ("by", "weights")
        if isinstance(column := getattr(request.aggregate, field, None), str)
    }
    columns = OutputColumns(value_col, draw_col, quantile_col, representation, alpha, **named)
    read = read_outputs(files, columns, **keywords)
    if request.aggregate:
        read = read.without_totals(request.aggregate.over)
    if period is not None:
        read.set_period(period)
    # The tables carry the same as notes.
    with warnings.catch_warnings(action="ignore", category=summaries.SummaryWarning):
        tables = summaries.summary_tables(summaries.summarize(read.bundle, request))

    notes = (*read.notes, *notes)
    contents: dict[Path, Content] = {}
    if json and json != STDOUT:
        contents[json] = summaries.summary_json(tables, notes)
    if figure:
        contents[figure] = _drawn(tables, along, figure.suffix.lower()[1:])
    write_files(contents, inputs=inputs, force=force)
    if json == STDOUT:
        _warn_on_stderr(tables)
        print_json(summaries.summary_json(tables, notes))
    else:
        _show_all(tables, notes)


def _warn_on_stderr(tables: "list[ScoreSummaryTable]") -> None:
    from holdsup.summaries.diagnostics import alarms
    from holdsup.summaries.tables import diagnostics_of

    for note in alarms(diagnostics_of(tables)):
        say(f"Warning: {note.message}")


def _show_diagnostics(tables: "list[ScoreSummaryTable]") -> None:
    from holdsup.cli.terminal import show_text
    from holdsup.summaries.diagnostics import alarms, caveats, headline
    from holdsup.summaries.tables import diagnostics_of

    if not (found := diagnostics_of(tables)):
        return
    poor = alarms(found)
    show_text(f"Diagnostics: {headline(found.values())}.", "bold" if poor else "")
    for note in poor:
        show_text(f"Warning: {note.message}", "yellow")
    for note in caveats(found):
        show_text(f"Note: {note.message}", "dim")
    show_text("")


def _show_all(tables: "list[ScoreSummaryTable]", of_reading: tuple[Note, ...]) -> None:
    from holdsup.cli.terminal import show_text
    from holdsup.summaries.diagnostics import NOTE_CODES

    _show_diagnostics(tables)
    for index, table in enumerate(tables):
        if index:
            show_text("")
        _show(table)
    of_tables = [note for table in tables for note in table.notes if note.code not in NOTE_CODES]
    for index, note in enumerate([*of_reading, *of_tables]):
        if index == 0:
            show_text("")
        show_text(f"Note: {note.message}", "dim")


@progress_bar("Drawing")
def _drawn(tables: "list[ScoreSummaryTable]", along: str | None, file_format: str) -> bytes:
    import matplotlib

    from holdsup.plots.intervals import IntervalDisplay

    matplotlib.use("agg")
    buffer = io.BytesIO()
    display = IntervalDisplay.from_tables(tables, along=along)
    display.figure_.savefig(buffer, format=file_format, dpi=150)
    return buffer.getvalue()


def _show(table: "ScoreSummaryTable") -> None:
    from holdsup.cli.terminal import show_table, show_text

    about = [
        table.representation,
        table.kind,
        table.aggregated and table.aggregated + " (flagged)" * table.flagged,
        table.alpha and f"{confidence(table.alpha)} interval",
        table.period and f"on a circle of {table.period:g}",
        table.point_is and f"the point is a {table.point_is}",
        "model units" * (table.units == "model"),
    ]
    labels = len(table.dims)
    show_text(f"{table.variable} ({', '.join(str(part) for part in about if part)})", "bold")
    show_table(
        table.columns,
        ([*row[:labels], *map(_number, row[labels:])] for row in table.rows[:_SHOWN_ROWS]),
        right=range(labels, len(table.columns)),
    )
    if (hidden := len(table.rows) - _SHOWN_ROWS) > 0:
        show_text(f"... and {count(hidden, 'more row')}; --json has them all.", "dim")


def _number(value: float | None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
