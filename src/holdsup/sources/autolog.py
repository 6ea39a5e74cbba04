"""MLflow's autologging, which heads each estimator's held-out score with that estimator's name."""

import re

from holdsup.options import ScoreReading
from holdsup.tables.keys import is_blank
from holdsup.tables.table import Table

_SCORE = re.compile(r"metrics\.[A-Z][A-Za-z0-9]*_(score_.+)")


def wrote(table: Table, options: ScoreReading) -> bool:
    return bool(table.find("tags.estimator_name")) and any(map(_SCORE.fullmatch, table.columns))


def tidy(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading]:
    """One column for each set of rows that was scored, as `metrics.score_X_test`."""
    for match in filter(None, map(_SCORE.fullmatch, table.columns)):
        own, name = table.frame[match[0]], f"metrics.{match[1]}"
        if name in table.frame:
            own = own.mask(is_blank(table, match[0]), table.frame[name])
        table = table.with_columns({name: own}).without_columns({match[0]: "values"})
    return table, options
