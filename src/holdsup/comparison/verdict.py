"""The verdict's paragraphs, from nothing but what the result holds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from holdsup.comparison import answer, one_model, sentences, site_sentences
from holdsup.comparison.result import Comparison
from holdsup.inference.scopes import BEYOND, HERE
from holdsup.wording import count, listing, was

_OF_SMALL_SITES = ("lone_cases", "lone_predictions", "small_sites_pooled", "too_few_to_save")
_OF_QUESTIONS = (
    "unanswered",
    "not_asked",
    "samples_incomplete",
    "totals_only",
    "few_disagreements",
    "small_task",
    "setups_differ",
    "tasks_aside",
)
# The notes that change how the ranking must be read, in the order in which they are told.
_WITH_THE_ANSWER = (
    *_OF_SMALL_SITES,
    "no_shared_cases",
    "site_is_total",
    "few_times",
    "few_events",
    "pooled_leader_differs",
    "skips_decide",
    "costs_decide",
    "provisional",
    "tasks_not_shared",
    "models_unranked",
    "logs_unfinished",
    "never_met",
    "order_decides",
    "few_prompts",
)
_OF_BEYOND = ("series_as_evidence",)
_AT_THE_END = (
    "held_out_rows",
    "certain_and_wrong",
    "steps_not_shared",
    "unscored_cases",
    "imputed_rows",
    *_OF_QUESTIONS,
    "seeds_in_common",
    "noise_assumed",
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


def paragraphs(result: Comparison) -> dict[str, str]:
    """By topic: the answer, its exceptions and the other scope; the rest, and what it rests on."""
    several, found = len(result.ranking) > 1, result.evidence
    if several:
        first = [_answer(result), _exceptions(result), _other_scopes(result)]
    else:
        assert found is not None
        first = [
            chain(one_model.value(result, found), _warnings(result)),
            one_model.everywhere(result, found),
            one_model.elsewhere(found),
        ]
    apart: list[dict[str, Iterable[str]]] = [{}, {}]
    for detail, part in result.details:
        if detail.sentence and detail.paragraph is not None:
            apart[detail.paragraph][detail.key] = [detail.sentence(part, _metrics(result))]
    parts = {
        "answer": first[0],
        **apart[0],
        "exceptions": first[1],
        "other_scope": first[2],
        **apart[1],
        "pairs": _pairs(result) if several else (),
        "findings": _further_findings(result),
        "fragility": sentences.fragility(result.robustness, result.ranking, result.unit),
        "basis": _basis(result),
    }
    told = {topic: " ".join(filter(None, part)) for topic, part in parts.items()}
    return {topic: text for topic, text in told.items() if text}


def _told(result: Comparison, codes: Sequence[str]) -> list[str]:
    return [n.brief or n.message for code in codes for n in result.notes if n.code == code]


def _metrics(result: Comparison) -> list[str]:
    return [card["id"] for card in result.settings["metrics"]]


def _answer(result: Comparison) -> Iterator[str]:
    yield answer.who(result)
    yield answer.by_how_much(result)
    yield from _warnings(result)


def _warnings(result: Comparison) -> Iterator[str]:
    if found := result.evidence:
        yield from (site_sentences.below_chance(found, card) for card in found.metrics)
    yield from _told(result, _WITH_THE_ANSWER + _OF_BEYOND * (result.verdict.scope == BEYOND))


def _pairs(result: Comparison) -> Iterator[str]:
    lines, pairs, found, scope = result.ranking, result.pairs, result.evidence, result.deciding
    if scope is None or scope.untested:
        return
    yield from sentences.whom_it_beats(lines, pairs, scope.winner is not None, result.where())
    yield answer.too_few_for_pairs(result)
    yield sentences.among_the_rest(lines, pairs, result.settings["baseline"])
    if found:
        yield site_sentences.metric_wins(found, lines[0].method)
    if found and len(found.sites) > 1 and not scope.winner:
        yield site_sentences.local_wins(found, pairs, lines[0].method, result.unit)
    yield from answer.what_is_open(result)


def _other_scopes(result: Comparison) -> Iterator[str]:
    yield from answer.other_scopes(result)
    if result.verdict.scope == HERE:
        yield from _told(result, _OF_BEYOND)
    if found := result.evidence:
        leader, second = (line.method for line in result.ranking[:2])
        yield site_sentences.lead_at_a_new_site(found, leader, second, result.compared)
        yield site_sentences.new_site(found, leader, found.metrics[0].id)


def _exceptions(result: Comparison) -> Iterator[str]:
    yield from answer.exceptions(result)
    yield from _told(result, ["sites_in_parts"])
    if result.local and result.table and len(result.table.datasets) > 1:
        several = len(result.table.metrics) if result.evidence else 1
        yield site_sentences.reversals(result.local, result.unit, several) * bool(
            result.evidence or result.reversals
        )


def _further_findings(result: Comparison) -> Iterator[str]:
    found = result.evidence
    ceiling = site_sentences.ceiling(found) if found else ""
    yield sentences.agreement(result.concordance, result.unit, ceiling)
    if found and result.table:
        yield site_sentences.relative(found, result.table.methods)
    for detail, part in result.details:
        if detail.sentence and detail.paragraph is None:
            yield detail.sentence(part, _metrics(result))
    if found and (len(result.ranking) > 1 or not result.gaps):
        leader = result.verdict.leader
        gap = result.gaps.of(leader, found.metrics[0].id) if result.gaps else None
        yield site_sentences.spread(found, leader, result.terms, gap)


def _basis(result: Comparison) -> Iterator[str]:
    if len(metrics := _metrics(result)) > 1 < len(result.ranking):
        yield f"The ranking combines {listing(metrics, 4)}."
    if dropped := sum(note.code == "metric_left_out" for note in result.notes):
        yield f"{count(dropped, 'metric')} that some method never has {was(dropped)} left out."
    yield from _told(result, _AT_THE_END)
    if result.over_datasets and result.pairs[0].beyond:
        yield sentences.head_to_head(result.ranking, result.pairs)
    if (found := result.evidence) and found.basis:
        yield found.basis
    elif found:
        yield site_sentences.adjusted(found, bool(result.settings.get("evened_out"))) * (
            len(result.ranking) > 1
        )
        weights = site_sentences.over(found, result.unit)
        yield f"Figures are means{weights}." * bool(weights and not found.relative)
        if found.tested_by:
            yield found.tested_by
            return
        tests = " and tests" * (result.settings.get("test", "").casefold() != "delong")
        yield f"Intervals{tests} come from resampling {found.resampled}."
        yield "Pairs are compared by DeLong's test." * (not tests and len(result.ranking) > 1)
