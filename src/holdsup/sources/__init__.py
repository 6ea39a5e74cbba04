"""What particular tools write: one module for each.

A source of scores has `wrote(table, options)`, and `tidy(table, options)`, which gives a plain
table and the options by which to read that.
"""

from importlib import import_module
from typing import Any

from holdsup.sources import autolog, cross_validate, cv_results, layered, lists, metric_rows
from holdsup.tables.logs import HELM, INSPECT, LM_EVAL, MTEB
from holdsup.tables.table import Table

SOURCES: tuple[Any, ...] = (cv_results, autolog, layered, metric_rows, lists, cross_validate)
_HARNESSES = {LM_EVAL: "lm_eval", INSPECT: "inspect_logs", HELM: "helm", MTEB: "mteb"}


def tidied(table: Table, options: Any) -> tuple[Table, Any]:
    """The rows that were asked for as a plain table, and the options by which to read it."""
    for source in SOURCES:
        if source.wrote(table, options):
            table, options = source.tidy(table, options)
    return table.where(options.where), options


def harness(name: str) -> Any:
    """The module that reads a harness's logs. It has `read(paths, asked)`, which gives runs."""
    return import_module(f"{__name__}.{_HARNESSES[name]}")
