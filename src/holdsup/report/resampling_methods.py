"""The part of the methods paragraph that says how estimates and their tests were made."""

from collections.abc import Iterator

from holdsup.comparison.result import Comparison
from holdsup.inference.closed_band import DELONG
from holdsup.inference.dated import DATE_TEST
from holdsup.inference.findings import Findings
from holdsup.inference.over_covariance import STEADY_FREEDOM
from holdsup.inference.over_sites import RANDOM_EFFECTS
from holdsup.wording import count, listing, plural

HOLM = "Holm's correction (Holm, 1979)"
_SMALL_CELLS = {
    "lone_cases": "Sites with fewer than {} cases, in all as well as each, were left out.",
    "small_sites_pooled": "Sites below the minimum cell size of {} were pooled into one.",
    "lone_predictions": "Any method's predictions at a site were left out if fewer than {}.",
}


def by_holm(evidence: Findings) -> bool:
    return any(record.test.endswith("Holm") for record in evidence.deciding)


def on_draws(result: Comparison, family: str) -> Iterator[str]:
    """`family` opens the sentence on the pairs that were tested."""
    evidence = result.evidence
    assert evidence is not None
    if evidence.basis:
        yield from _on_covariance(result, evidence, family)
        return
    yield from _inputs(result)
    yield from _headline(result, evidence)
    yield _draws(result, evidence)
    yield from (note.message for note in result.notes if note.code == "rows_in_time")
    tested = [record for record in evidence.differences if record.tested]
    if not tested:
        yield "No difference could be tested." * bool(evidence.differences)
        return
    by_site = evidence.reversals_tested
    tests = listing(sorted({record.test.rpartition(", ")[0] for record in tested}))
    correction = HOLM if by_holm(evidence) else "step-down max-t (Westfall and Young, 1993)"
    if tests == DATE_TEST and not evidence.baseline and len(evidence.methods) > 2:
        complete = not result.cases_differ
        correction += ", with the second step of Shaffer (1986)," * complete
    families = (
        f"under {correction} at the level {evidence.alpha:g}"
        + f", with the {plural(result.unit)} as a family of their own" * by_site
        if result.claims
        else f"as one family under a max-t band at the level {evidence.alpha:g}"
    )
    tests += " (DeLong et al., 1988)" * (tests == DELONG)
    places = f"overall and for each {result.unit} " * by_site
    yield f"{family} compared {places}by {tests}, {families}."
    if untested := len(evidence.differences) - len(tested):
        yield f"{count(untested, 'difference')} had too little data for a test."
    if by_site:
        yield (
            "A reversal was confirmed where each of two methods beat the other for some "
            f"{result.unit}."
        )


def on_random_effects(result: Comparison) -> Iterator[str]:
    if not result.random_effects:
        return
    scales = {record.metric: record.scale for record in result.random_effects}
    on = [
        f"{listing(names)} on the {scale} scale"
        for scale in ("logit", "log")
        if (names := [metric for metric, own in scales.items() if own == scale])
    ]
    yield (
        "The sites were summarized by random effects, fitted by restricted maximum likelihood"
        + f" ({'; '.join(on)})" * bool(on)
        + ", with Hartung-Knapp intervals (Hartung and Knapp, 2001), I² and prediction intervals "
        "for the true value at a new site (Higgins et al., 2009). As safeguards, no interval was "
        "narrower than the normal one or, where a few sites held most of the weight, than with "
        "even weights; and for prediction the variance between sites was at least one standard "
        "error."
    )
    if result.claims and result.claims.beyond.test == RANDOM_EFFECTS:
        yield (
            "Claims about other sites came from the same model for each pair's differences, with "
            f"{HOLM}. They had to hold also by a t-test that weighed all but very small sites "
            "alike."
        )


def _on_covariance(result: Comparison, evidence: Findings, family: str) -> Iterator[str]:
    yield evidence.basis
    if not result.claims or not (test := result.claims.here.test):
        return
    yield (
        f"{family} compared by a {test} at a family-wise level of {evidence.alpha:g}: by step-down "
        f"max-t (Westfall and Young, 1993) on {evidence.n_draws:,} normal draws from the "
        f"covariance, or with {HOLM} where that had under {STEADY_FREEDOM} degrees of freedom."
    )
    if evidence.reversals_tested:
        yield f"The pairs for each {result.unit} were a family of their own, with {HOLM}."


def _inputs(result: Comparison) -> Iterator[str]:
    settings = result.settings
    if levels := settings.get("levels"):
        yield f"All forecasts were scored on the same {count(len(levels), 'quantile level')}."
    whole = max((e for e in result.estimates if e.site is None), key=lambda e: e.n)
    if whole.events is not None and settings.get("positive_class") is not None:
        yield f"There were {count(whole.n, 'case')}, with {count(whole.events, 'event')}."
    if event := settings.get("event_col"):
        yield (
            f"A time ended in the event where {event} was {settings['positive_class']}, and was "
            "otherwise censored. The concordance is Harrell's (Harrell et al., 1982)."
        )
    elif (positive := settings.get("positive_class")) is not None:
        yield f"The positive class was {positive}."
    if (cut := settings.get("cut_at", settings.get("threshold"))) is not None:
        yield f"Scores of {cut:g} or more counted as positive."
    if (weight := settings.get("sample_weight")) is not None:
        yield f"Each row counted by its sample weight, from the column {weight}."
    for code, sentence in _SMALL_CELLS.items():
        if any(note.code == code for note in result.notes):
            yield sentence.format(settings["min_cell"])


def _headline(result: Comparison, evidence: Findings) -> Iterator[str]:
    unit, weights = result.unit, evidence.weighted_by
    if len(evidence.sites) > 1:
        weighted = (
            listing(
                f"{how} ({card.id})" for how, card in zip(weights, evidence.metrics, strict=True)
            )
            if len(set(weights)) > 1
            else next(iter(weights), "size")
        )
        yield f"The values were averaged over the {plural(unit)}, weighted by {weighted}."
        for card in evidence.metrics:
            if evidence.headline_measure(card) != card.id:
                yield f"For {card.id} they were each {unit}'s distance from {card.target:g}."
    if result.settings.get("evened_out"):
        yield (
            "The methods were ranked by relative skill: the geometric mean of the ratios of a "
            "method's mean relative score to each method's, on the cases that they shared."
        )
    elif evidence.relative:
        scaled = any(r.method == evidence.baseline and r.score == 1 for r in result.ranking)
        yield (
            "Since some methods lacked cases, each pair was compared on those it shared, and the "
            "methods were ranked by relative skill: the geometric mean of the ratios of a method's "
            "mean score to each method's on their shared cases"
            + f", divided by that of {evidence.baseline}" * scaled
            + "."
        )
    elif result.noted("skips_decide"):
        yield (
            "Where a method lacked some cases, each pair was compared on those it shared, and the "
            "ranking counted the missing predictions as errors."
        )
    elif result.cases_differ:
        yield (
            "Where a method lacked some cases, each pair was compared on those it shared, and the "
            "ranking placed the method by how it stood there to the most complete ones."
        )
    if result.noted("noise_of_own_cases"):
        yield "Some pairs' noise was that of each method's own cases, scaled to those they shared."
    if result.settings.get("skips_charged"):
        yield (
            "A method was said to lead or to beat another only if it still did with its missing "
            "predictions counted as errors."
        )


def _draws(result: Comparison, evidence: Findings) -> str:
    for detail, part in result.details:
        if detail.draws and (text := detail.draws(part, evidence)):
            return text
    # Release 0.1.0 resampled blocks of dates, and its results are still described.
    source = (
        "circular block bootstrap (Politis and Romano, 1992)"
        if (result.settings.get("block") or 1) > 1
        else "bootstrap (Efron and Tibshirani, 1993)"
    )
    tests = " and tests" * (result.settings.get("test", "").casefold() != "delong")
    shared = "All methods shared the same" if len(evidence.methods) > 1 else "There were"
    return (
        f"Intervals{tests} come from resampling {evidence.resampled}. {shared} "
        f"{evidence.n_draws:,} draws of this {source}."
    )
