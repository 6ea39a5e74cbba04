"""What scikit-learn's `cross_validate` returns, with a column of models added."""

from dataclasses import replace

from holdsup.cards import LOWER, find_card
from holdsup.cards.requests import Request, parse_requests
from holdsup.options import ScoreReading
from holdsup.tables.table import Table


def _scorers(table: Table) -> list[str]:
    return [column for column in table.columns if column.casefold().startswith("test_")]


def wrote(table: Table, options: ScoreReading) -> bool:
    return bool(table.find("fit_time") and table.find("score_time") and _scorers(table))


def tidy(table: Table, options: ScoreReading) -> tuple[Table, ScoreReading]:
    """Its rows are folds, and its scorers higher-is-better, unless a loss was turned back."""

    def direction(name: str) -> str | None:
        if (column := table.find(name)) not in _scorers(table):
            return None
        card = find_card(name)
        negated = card and card.polarity == LOWER and not (table.numbers(str(column)) > 0).any()
        return "higher" if card is None or negated else None

    requests = parse_requests(options.metrics) or map(Request, _scorers(table))
    metrics = {request.name: request.direction or direction(request.name) for request in requests}
    return table, replace(options, metrics=metrics, repeats=options.repeats or "folds")
