"""`holdsup summarize`."""

import io
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from holdsup.errors import InputError, check_choice
from holdsup.files import check_outputs, read_yaml, write_files
from holdsup.wording import count, printable

if TYPE_CHECKING:
    from holdsup.summaries import ScoreSummaryTable

_SHOWN_ROWS = 50


def _option(text: str, metavar: str, *names: str) -> Any:
    return Option(*names, help=text, metavar=metavar, show_default=False)


def summarize(
    files: Annotated[
        list[Path],
        Argument(help="ArviZ netCDF, CmdStan CSV (one a chain), or a table of draws or quantiles."),
    ],
    summary: Annotated[
        list[str] | None, _option("mean, sd, median, hdi_90, eti_80, q97_5, ... Repeats.", "NAME")
    ] = None,
    over: Annotated[
        list[str] | None, _option("Aggregate this dimension within each draw. Repeats.", "DIM")
    ] = None,
    how: Annotated[str | None, _option("sum (the default), mean, min or max.", "NAME")] = None,
    output: Annotated[
        list[str] | None, _option("Summarize only this variable. Repeats.", "NAME")
    ] = None,
    kind: Annotated[str | None, _option("expected, or predictive (with noise).", "KIND")] = None,
    units: Annotated[str | None, _option("original, or model (untransformed).", "UNITS")] = None,
    names: Annotated[str | None, _option("dataset, or canonical (unbound).", "NAMES")] = None,
    draws: Annotated[int | None, _option("Also put N joint draws in the JSON.", "N")] = None,
    seed: Annotated[int | None, _option("Seed that picks those draws.", "N")] = None,
    skipna: Annotated[bool, Option("--skipna", help="Leave out NaN draws.")] = False,
    selector: Annotated[
        Path | None, _option("YAML file with an output block; options override it.", "PATH")
    ] = None,
    period: Annotated[
        float | None, _option("The values are angles with this period, such as 360.", "T")
    ] = None,
    group: Annotated[str | None, _option("A netCDF group, such as prior.", "NAME")] = None,
    value_col: Annotated[str | None, _option("The column of values.", "COL")] = None,
    draw_col: Annotated[str | None, _option("The column that numbers draws.", "COL")] = None,
    quantile_col: Annotated[str | None, _option("The column of levels.", "COL")] = None,
    representation: Annotated[
        str | None,
        _option("What a table holds: draws, quantiles, interval, point, moments.", "NAME"),
    ] = None,
    alpha: Annotated[
        float | None, _option("How often a table's intervals miss: 0.2 for 80%.", "A")
    ] = None,
    where: Annotated[
        list[str] | None, _option("Keep only these rows. Repeats.", "COL=VALUE")
    ] = None,
    sheet: Annotated[str | None, _option("A workbook's sheet.", "NAME")] = None,
    json: Annotated[str | None, _option("Write summary.json; - prints it.", "PATH|-")] = None,
    figure: Annotated[Path | None, _option("Save a plot as PNG, SVG or PDF.", "PATH")] = None,
    along: Annotated[str | None, _option("Plot ribbons along this dimension.", "DIM")] = None,
) -> None:
    """Summarize draws, quantiles, intervals or moments, as far as each allows."""
    from holdsup import summaries
    from holdsup.io.draws import OutputColumns, read_outputs
    from holdsup.summaries.selector import as_selector

    inputs = [*files, *([selector] if selector else [])]
    check_outputs([path for path in (json, figure) if path not in (None, "-") and path], inputs)
    if figure:
        check_choice("The suffix of --figure", figure.suffix.lower(), (".png", ".svg", ".pdf"))
    for option, given, needed, present in (
        ("--how", how, "--over", over),
        ("--along", along, "--figure", figure),
        ("--draws", draws, "--json", json),
    ):
        if given and not present:
            raise InputError(f"{option} does nothing without {needed}. Give both or neither.")
    fields = {
        "summary": summary or None,
        "aggregate": {"over": over, "how": how or "sum"} if over else None,
        "outputs": output or None,
        "kind": kind,
        "units": units,
        "names": names,
        "draws": draws,
        "seed": seed,
        "skipna": skipna or None,
    }
    request = as_selector(
        summaries.OutputSelector.from_dict(read_yaml(selector) or {}) if selector else None,
        {name: value for name, value in fields.items() if value is not None},
    )
    columns = OutputColumns(value_col, draw_col, quantile_col, representation, alpha)
    read = read_outputs(files, columns, group=group, where=_conditions(where or []), sheet=sheet)
    if period is not None:
        read.set_period(period)
    # The tables carry the same as notes.
    with warnings.catch_warnings(action="ignore", category=summaries.SummaryWarning):
        tables = summaries.summary_tables(summaries.summarize(read.bundle, request))

    contents: dict[Any, str | bytes] = {}
    if json and json != "-":
        contents[json] = summaries.summary_json(tables, read.notes)
    if figure:
        contents[figure] = _drawn(tables, along, figure.suffix.lower()[1:])
    write_files(contents, inputs=inputs)
    if json == "-":
        sys.stdout.write(summaries.summary_json(tables, read.notes))
        return
    notes = [*read.notes, *(note for table in tables for note in table.notes)]
    blocks = [*map(_lines, tables), [f"Note: {note.message}" for note in notes]]
    print("\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines))


def _conditions(where: list[str]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for condition in where:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where takes COL=VALUE; got {condition!r}.")
        conditions.setdefault(column.strip(), []).append(value)
    return conditions


def _drawn(tables: "list[ScoreSummaryTable]", along: str | None, file_format: str) -> bytes:
    import matplotlib

    from holdsup.plots.intervals import IntervalDisplay

    matplotlib.use("agg")
    buffer = io.BytesIO()
    display = IntervalDisplay.from_tables(tables, along=along)
    display.figure_.savefig(buffer, format=file_format, dpi=150)
    return buffer.getvalue()


def _lines(table: "ScoreSummaryTable") -> list[str]:
    about = [
        table.representation,
        table.kind,
        table.aggregated and table.aggregated + " (flagged)" * table.flagged,
        table.alpha and f"{100 * (1 - table.alpha):g}% interval",
        table.period and f"on a circle of {table.period:g}",
        table.point_is and f"the point is a {table.point_is}",
        "model units" * (table.units == "model"),
    ]
    labels = len(table.dims)
    rows = [list(map(printable, table.columns))] + [
        [printable(str(label)) for label in row[:labels]] + list(map(_number, row[labels:]))
        for row in table.rows[:_SHOWN_ROWS]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"{table.variable} ({', '.join(str(part) for part in about if part)})"]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        lines.append(
            "".join(f"  {text:{'<' if at < labels else '>'}{n}}" for at, (text, n) in cells)
        )
    if (hidden := len(table.rows) - _SHOWN_ROWS) > 0:
        lines.append(f"  ... and {count(hidden, 'more row')}; --json has them all.")
    return lines


def _number(value: float | None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
