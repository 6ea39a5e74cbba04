"""From files or frames to forecasts, in whichever layout they are."""

from dataclasses import replace
from numbers import Integral
from typing import Any

from holdsup.evidence.forecasts.cases import Forecasts
from holdsup.evidence.forecasts.columns import is_long, long_tables, names_for
from holdsup.evidence.forecasts.long import read_rows
from holdsup.evidence.forecasts.wide import read_columns
from holdsup.options import ForecastOptions
from holdsup.sources import hubs
from holdsup.tables.bulk import Numeric, read_long

_COLUMNS = "truth", "model_col", "predictions", "quantile_col", "draw_col", "time_col", "by"


def read_forecasts(sources: Any, options: ForecastOptions) -> Forecasts:
    """A table that has the truth and no forecasts is the truth."""
    # A frame's columns may be numbers, and 0 must not pass for no column.
    numbered = {
        role: str(name) for role in _COLUMNS if isinstance(name := getattr(options, role), Integral)
    }
    options = replace(options, **numbered)  # type: ignore[arg-type]
    numeric = Numeric(names_for("predictions", options), names_for("truth", options))
    tables = read_long(hubs.files_of(sources), options, numeric)
    if is_long(tables, options):
        return read_rows(*long_tables(tables, options), options)
    return read_columns(tables, options)
