"""The verdict's paragraphs, from nothing but what the result holds."""

from collections.abc import Iterator, Sequence

from holdsup.comparison import sentences, site_sentences
from holdsup.comparison.result import Comparison
from holdsup.inference.pairs import TESTS
from holdsup.kinds import KINDS
from holdsup.wording import count, listing, number, was

_OF_SMALL_SITES = ("lone_cases", "lone_predictions", "small_sites_pooled", "too_few_to_save")
# The notes that change how the ranking must be read, in the order in which they are told.
_WITH_THE_ANSWER = (
    *_OF_SMALL_SITES,
    "no_shared_cases",
    "too_few_dates",
    "few_events",
    "pooled_leader_differs",
    "skips_decide",
    "costs_decide",
    "provisional",
)
_AT_THE_END = (
    "held_out_rows",
    "unshared_folds",
    "method_left_out",
    "no_shared_dataset",
    "claim_withheld",
    "failed_runs",
    "absent_runs",
    "datasets_left_out",
    "metric_unused",
    "reading_changes_leader",
)


def paragraphs(result: Comparison) -> tuple[str, ...]:
    """The answer, its exceptions, what else was found, how fragile it is, and what it rests on."""
    parts = (
        _answer(result) if len(result.ranking) > 1 else _only_method(result),
        _exceptions(result),
        _further_findings(result),
        sentences.fragility(result.robustness, result.ranking, result.unit),
        _basis(result),
    )
    return tuple(filter(None, (" ".join(filter(None, part)) for part in parts)))


def _told(result: Comparison, codes: Sequence[str]) -> list[str]:
    return [n.brief or n.message for code in codes for n in result.notes if n.code == code]


def _metrics(result: Comparison) -> list[str]:
    return [card["id"] for card in result.settings["metrics"]]


def _answer(result: Comparison) -> Iterator[str]:
    lines, pairs, found, unit = result.ranking, result.pairs, result.evidence, result.unit
    baseline, table = result.settings["baseline"], result.table
    assert table is not None
    if found is None:
        test = TESTS[pairs[0].test]
        yield from sentences.lead(
            lines, pairs, sentences.figure(lines, table, result.headline), test.label, baseline
        )
        yield sentences.among_the_rest(lines, pairs, baseline)
        yield sentences.too_few(table, test, result.settings["alpha"], baseline)
        yield from _told(result, _WITH_THE_ANSWER)
        return
    figure = f"{result.headline} {number(lines[0].score)}{site_sentences.over(found, unit)}"
    several = len(found.sites) > 1
    yield from sentences.lead(
        lines, pairs, figure, "simultaneous paired tests", baseline, also_by_site=several
    )
    yield site_sentences.relative(found, table.methods)
    yield site_sentences.local_wins(found, pairs, lines[0].method, unit) * several
    yield sentences.among_the_rest(lines, pairs, baseline)
    yield from _told(result, _WITH_THE_ANSWER)


def _only_method(result: Comparison) -> Iterator[str]:
    assert result.evidence is not None
    yield site_sentences.only_method(result.evidence, result.unit)
    yield from _told(result, _OF_SMALL_SITES)


def _exceptions(result: Comparison) -> Iterator[str]:
    found, unit, upsets = result.evidence, result.unit, result.verdict.exceptions
    if len(result.ranking) == 1:
        return
    yield sentences.agreement(
        result.concordance, unit, site_sentences.ceiling(found) if found else ""
    )
    yield from sentences.exceptions(result.ranking[0], upsets, unit)
    if found:
        yield site_sentences.losses(found, result.verdict.leader, upsets, unit)
        yield site_sentences.reversals(found, unit) * (len(found.sites) > 1)


def _further_findings(result: Comparison) -> Iterator[str]:
    for detail, part in result.details:
        yield detail.sentence(part, _metrics(result)) if detail.sentence else ""
    if result.evidence:
        yield from site_sentences.spread(result.evidence, result.verdict.leader, KINDS[result.kind])


def _basis(result: Comparison) -> Iterator[str]:
    if len(metrics := _metrics(result)) > 1 < len(result.ranking):
        yield f"The ranking combines {listing(metrics, 4)}."
    if dropped := sum(note.code == "metric_left_out" for note in result.notes):
        yield f"{count(dropped, 'metric')} that some method never has {was(dropped)} left out."
    yield from _told(result, _AT_THE_END)
    if found := result.evidence:
        yield site_sentences.adjusted(found) * (len(result.ranking) > 1)
        yield f"Intervals and tests come from resampling {found.resampled}."
