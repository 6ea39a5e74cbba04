"""One HTML page that needs nothing else."""

from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from holdsup.arrays import plain
from holdsup.comparison.result import Comparison
from holdsup.content import Figure, ReportTable, Section, shown
from holdsup.errors import Spelling, as_keyword
from holdsup.progress import progress_bar
from holdsup.report import tables
from holdsup.report.captions import glossary
from holdsup.report.explorer import explorer
from holdsup.report.export import LATEX
from holdsup.report.methods import methods_paragraph
from holdsup.report.packing import Store, pack_tables, written_rows
from holdsup.report.sliders import sliders
from holdsup.wording import count, preposition, printable

_HOVER_CELLS = 30_000
_FURTHER = {
    "pairs": "Against each rival",
    "findings": "Also found",
    "fragility": "How firm",
    "basis": "What it rests on",
}
"""The verdict's paragraphs that follow the first screen, by topic, with their headings."""
_SCRIPTS = "data", "saving", "tables", "dots", "explorer", "ranking", "sliders", "page"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("holdsup.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"shown": shown, "printable": printable}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.tests |= {
        "figure": lambda x: isinstance(x, Figure),
        "table": lambda x: isinstance(x, ReportTable),
    }
    environment.globals |= {"written_rows": written_rows, "pinned": _pinned, "count": count}
    return environment


@cache
def _script() -> Markup:
    """Its parts share one scope, and are no templates."""
    folder = Path(__file__).with_name("templates")
    return Markup("\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS))


def _pinned(table: ReportTable) -> int:
    """The columns that say whose row it is: the first, and the second if that is not enough."""
    firsts = [row[0] for row in table.rows]
    enough = not table.is_numeric(0) and len(set(firsts)) == len(firsts)
    return 1 if enough or len(table.columns) < 3 or table.is_numeric(1) else 2


def _rendered(figure: Figure) -> dict[str, Any]:
    from holdsup.report.drawing import as_inline_svg, least_width

    svg, display = as_inline_svg(figure)
    hover = None
    if hasattr(display, "quantity") and display.values.size <= _HOVER_CELLS:
        hover = {name: getattr(display, name) for name in ("rows", "columns", "quantity")}
        hover["values"] = plain(display.values.round(2))
    narrow = figure.narrow and Figure(f"{figure.name}-narrow", figure.title, "", figure.narrow)
    return {
        # matplotlib has escaped the labels.
        "svg": Markup(svg),
        "width": round(96 * display.figure_.get_figwidth()),
        "least": least_width(svg),
        "hover": hover,
        "narrow": narrow and _rendered(narrow),
    }


def _take_first_figure(parts: list[Section]) -> Figure:
    """The values open the page, and a figure that leads comes next; or first, for one method."""
    found = [(part, item) for part in parts for item in part.items if isinstance(item, Figure)]
    chosen = [each for each in found if each[1].name == "values" or each[1].leads] or found[:1]
    for part, figure in chosen:
        part.items.remove(figure)
    parts[0].items[1:1] = [figure for _, figure in chosen[1:]]
    return chosen[0][1]


@progress_bar("Drawing the report")
def to_html(result: Comparison, spell: Spelling = as_keyword) -> str:
    """The whole report. `spell` words the options that its notes advise."""
    from holdsup.plots.base import coloured_by_place
    from holdsup.report.sections import sections

    parts, verdict, store = sections(result), result.verdict, Store()
    hero = _take_first_figure(parts)
    data = {"explorer": explorer(result, store), "sliders": sliders(result, store), "latex": LATEX}
    listed = (item for part in parts for item in part.items if isinstance(item, ReportTable))
    data["tables"] = pack_tables(listed, store)
    methods, references = methods_paragraph(result)
    told = list(zip_longest(verdict.topics, verdict.paragraphs, fillvalue=""))
    with coloured_by_place([line.method for line in result.ranking]):
        return (
            _templates()
            .get_template("report.html")
            .render(
                result=result,
                at=preposition(result.unit),
                opening=[(topic, text) for topic, text in told if topic not in _FURTHER],
                further=[(_FURTHER[topic], text) for topic, text in told if topic in _FURTHER],
                glossary=glossary(result),
                notes=[note.text(spell) for note in result.notes],
                sections=[part for part in parts if part.items],
                hero=hero,
                rendered=_rendered,
                data=data | store.as_json(),
                script=_script(),
                methods=methods,
                references=references,
            )
        )


def notebook_html(result: Comparison) -> str:
    """The verdict and the ranking."""
    return (
        _templates()
        .get_template("notebook.html")
        .render(result=result, ranking=tables.ranking(result))
    )
