"""One HTML page that needs nothing else."""

import base64
from functools import cache
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from holdsup.arrays import observed_mean, plain
from holdsup.comparison.result import Comparison
from holdsup.content import Figure, ReportTable, shown
from holdsup.errors import Spelling, as_keyword
from holdsup.mcda.pooling import RAW_MEAN
from holdsup.report import tables
from holdsup.report.methods import methods_paragraph
from holdsup.wording import count, preposition, printable

_HOVER_CELLS = 30_000
_SLIDER_CELLS = 200_000
_TABLE_ROWS = 2_100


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
    environment.tests |= {
        "figure": lambda x: isinstance(x, Figure),
        "table": lambda x: isinstance(x, ReportTable),
    }
    environment.globals |= {"most_rows": _TABLE_ROWS, "count": count}
    return environment


def _rendered(figure: Figure) -> dict[str, Any]:
    from holdsup.report.drawing import as_inline_svg

    svg, display = as_inline_svg(figure)
    hover = None
    if hasattr(display, "quantity") and display.values.size <= _HOVER_CELLS:
        hover = {name: getattr(display, name) for name in ("rows", "columns", "quantity")}
        hover["values"] = plain(display.values.round(2))
    # matplotlib has escaped the labels.
    return {"svg": Markup(svg), "width": round(96 * display.figure_.get_figwidth()), "hover": hover}


def _sliders(result: Comparison) -> dict[str, Any] | None:
    """What the page needs to rank by a weighted sum under other weights."""
    table = result.table
    if table is None or len(table.metrics) < 2 or table.values.size > _SLIDER_CELLS:
        return None
    weights = observed_mean(np.where(table.weights > 0, table.weights, np.nan), 0)
    if isinstance(given := result.settings["weights"], dict):
        weights = np.array([given[card.id] for card in table.metrics])
    elif given == "equal":
        weights = np.ones(len(table.metrics))
    settings = result.settings
    return {
        "methods": table.methods,
        "metrics": [card.id for card in table.metrics],
        "weights": np.nan_to_num(weights / np.nanmax(weights) * 50).tolist(),
        "datasetWeights": table.dataset_weights.tolist(),
        # A failure is sent as -1; it scores 0 and loses ties.
        "cells": base64.b64encode(
            np.where(table.failed, -1, table.normalized).astype("<f8").tobytes()
        ).decode(),
        "headline": (settings["aggregation"], settings.get("pool", RAW_MEAN))
        == ("saw", "mean_rank")
        and given not in ("entropy", "std", "critic", "merec"),
    }


def to_html(result: Comparison, spell: Spelling = as_keyword) -> str:
    """The whole report. `spell` words the options that its notes advise."""
    from holdsup.report.sections import sections

    parts = sections(result)
    figures = [(part, item) for part in parts for item in part.items if isinstance(item, Figure)]
    host, hero = min(figures, key=lambda found: not found[1].leads)
    host.items.remove(hero)
    methods, references = methods_paragraph(result)
    return (
        _templates()
        .get_template("report.html")
        .render(
            result=result,
            at=preposition(result.unit),
            notes=[note.text(spell) for note in result.notes],
            sections=parts,
            hero=hero,
            rendered=_rendered,
            sliders=_sliders(result),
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
