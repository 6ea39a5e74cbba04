"""The metric by which each task of a log is scored."""

from collections import Counter
from collections.abc import Mapping, Sequence

from holdsup.cards import Card, find_card
from holdsup.cards.requests import Request, directions, parse_requests
from holdsup.errors import InputError, Setting, either, instead
from holdsup.options import EvalOptions
from holdsup.sources.logs import Measure, Run
from holdsup.wording import fold, listing


def _answers_to(measure: Measure, name: str) -> bool:
    own = measure.name, measure.variant, measure.label, f"{measure.name},{measure.variant}"
    return fold(name) in map(fold, own)


def _first(runs: Sequence[Run], requests: Sequence[Request], variant: str | None) -> str | None:
    """The label of the first that is wanted, of those that the most runs have."""
    measures = [measure for run in runs for measure in run.measures]
    choices = [[m for m in measures if _answers_to(m, request.name)] for request in requests]
    shares = [measure for measure in measures if measure.is_share]
    # A strict match that no model ever meets tells nothing.
    met = {
        m.label for m in shares if m.total > 0 or (m.scores is not None and (m.scores > 0).any())
    }
    for wanted in choices or [[m for m in shares if m.label in met or variant], shares]:
        filtered = [m for m in wanted if variant and fold(m.variant) == fold(variant)]
        if found := Counter(m.label for m in filtered or wanted).most_common(1):
            return found[0][0]
    return None


def _check_names(
    measures: Sequence[Measure], requests: Sequence[Request], variant: str | None
) -> None:
    for request in requests:
        if not any(_answers_to(measure, request.name) for measure in measures):
            choices = listing(map(repr, dict.fromkeys(m.label for m in measures)), 12)
            raise InputError(f"No task has the metric {request.name!r}. Choose from {choices}.")
    variants = dict.fromkeys(filter(None, (measure.variant for measure in measures)))
    if variant and fold(variant) not in map(fold, variants):
        raise InputError(
            "No task has ",
            Setting("filter", variant),
            f". Choose from {listing(map(repr, variants), 12)}." if variants else ". Leave it out.",
        )


def _direction(measure: Measure, requests: Sequence[Request], cards: Sequence[Card]) -> str:
    asked = next((r.direction for r in requests if _answers_to(measure, r.name)), None)
    if asked or measure.is_share or measure.higher is not None:
        return asked or ("lower" if measure.higher is False else "higher")
    if card := find_card(measure.name, cards):
        return card.polarity.partition("_")[0]
    raise InputError(
        f"It is not known whether a higher or a lower {measure.name!r} is better. Add ",
        *directions(measure.name),
        ".",
    )


def chosen_measures(
    by_subtask: Mapping[str, Sequence[Run]], options: EvalOptions, cards: Sequence[Card]
) -> tuple[dict[str, str], Request]:
    """The label of each subtask's metric, if it has one; and the name and direction of them all."""
    requests = parse_requests(options.metrics)
    measures = [m for runs in by_subtask.values() for run in runs for m in run.measures]
    _check_names(measures, requests, options.filter)
    if not requests and not any(measure.is_share for measure in measures):
        # The metric that most tasks list first.
        firsts = Counter(runs[0].measures[0].name for runs in by_subtask.values())
        requests = [Request(firsts.most_common(1)[0][0])]
    labels = {
        name: label
        for name, runs in by_subtask.items()
        if (label := _first(runs, requests, options.filter))
    }
    used = [
        m
        for name in labels
        for run in by_subtask[name]
        for m in run.measures
        if m.label == labels[name]
    ]
    ways = {measure.name: _direction(measure, requests, cards) for measure in used}
    if len(set(ways.values())) > 1:
        raise InputError(
            f"{listing(ways)} point different ways, so they have no mean. Choose ",
            *either(instead(metrics=f"{name}:{way}") for name, way in ways.items()),
            ".",
        )
    name, way = ways.popitem()
    return labels, Request("score" if ways else name, way)
