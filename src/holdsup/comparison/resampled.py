"""From resampled Evidence to a Comparison, for sites, forecasts and shift alike."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from holdsup.arrays import Ints
from holdsup.comparison import assemble, sentences
from holdsup.comparison.records import Pair, Ranked, ScoreTable, Verdict
from holdsup.comparison.result import UNITS, Comparison
from holdsup.errors import InputError
from holdsup.inference.composite import Composite
from holdsup.inference.evidence import Evidence
from holdsup.inference.pairs import count_wins
from holdsup.mcda import Recipe, Standings
from holdsup.mcda.pooling import RAW_MEAN
from holdsup.rankings import competition_ranks
from holdsup.robustness import Robustness, check_robustness
from holdsup.scores import Scores, merit
from holdsup.wording import count, listing, number, preposition

_TEST = "simultaneous paired tests"
_FOR_THE_VERDICT = ("pooled_leader_differs", "few_events", "too_few_dates", "no_shared_cases")
_ROWS = {"sites": "rows", "forecasts": "forecasts", "shift": "samples"}


def from_evidence(
    kind: str,
    evidence: Evidence,
    settings: dict[str, Any],
    composite: Composite | None = None,
    findings: Sequence[str] = (),
    **details: Any,
) -> Comparison:
    """`findings` are sentences particular to this kind, and `details` its parts of the result."""
    unit, composite = UNITS[kind], composite or Composite()
    metrics = [card.id for card in evidence.metrics]
    headline = f"mean {metrics[0]}" if len(metrics) == 1 else "composite"
    closing = [
        f"The ranking combines {listing(metrics, 4)}." * (len(metrics) > 1),
        _adjusted(evidence),
        f"Intervals and tests come from resampling {evidence.resampled}.",
    ]
    shared = {
        "kind": kind,
        "headline": headline,
        "notes": evidence.notes,
        "settings": settings,
        "evidence": evidence,
        **details,
    }
    if len(evidence.methods) == 1:
        return _alone(evidence, unit, [*findings], closing, shared)

    scores = Scores.from_array(
        evidence.values, evidence.metrics, methods=evidence.methods, datasets=evidence.sites
    )
    sizes = dict(zip(evidence.sites, evidence.sizes.astype(float), strict=True))
    standings = Standings(scores, Recipe(**vars(composite), pool=RAW_MEAN, dataset_weights=sizes))
    places = competition_ranks(
        np.nan_to_num(merit(evidence.headline, evidence.headline_metric), nan=-np.inf)
    ).astype(int)
    order = np.argsort(places, kind="stable")
    table = assemble.score_table(standings, order)
    pairs = _pairs(evidence, table)
    beats = np.zeros((len(order), len(order)), dtype=bool)
    for pair in pairs:
        a, b = table.methods.index(pair.a), table.methods.index(pair.b)
        beats[(a, b) if pair.better == pair.a else (b, a)] = pair.significant
    # Each site counts once here: the mean rank only describes.
    mean_ranks = Standings(scores, Recipe(**vars(composite))).mean_rank
    lines = assemble.ranking(
        table, places[order], evidence.headline[order], mean_ranks[order], beats
    )
    leader = lines[0].method
    losses = defaultdict(list)
    for record in evidence.losses(leader):
        losses[str(record.site)].append((str(record.better), record.metric))
    upsets = assemble.upsets(table, {site: list(dict(found)) for site, found in losses.items()})
    concordance = assemble.concordance(table, evidence.sites)
    robustness = None if settings["quick"] else _robustness(standings, places, settings["seed"])
    ceiling = evidence.noise_ceiling
    allowed = ""
    if ceiling and not np.isnan(ceiling.tau):
        ends = dict.fromkeys(f"{end:.2f}" for end in (ceiling.low, ceiling.high))
        allowed = f"; if only noise set them apart, expect {' to '.join(ends)}"
    over = (
        f" over {count(len(table.datasets), unit)}, weighted by {_ROWS[kind]}"
        if len(table.datasets) > 1
        else ""
    )
    paragraphs = [
        [
            *sentences.lead(
                lines, pairs, f"{headline} {number(lines[0].score)}{over}", _TEST, evidence.baseline
            ),
            sentences.among_the_rest(lines, pairs, evidence.baseline),
            *(note.message for note in evidence.notes if note.code in _FOR_THE_VERDICT),
        ],
        [
            sentences.agreement(concordance, unit, allowed),
            *sentences.exceptions(lines[0], upsets, unit),
            _confirmed(leader, losses, bool(upsets), len(metrics) > 1, unit),
            _reversals(evidence, unit) if len(evidence.sites) > 1 else "",
        ],
        [*findings, *_spread(evidence, leader, unit)],
        sentences.fragility(robustness, lines, unit),
        closing,
    ]
    return Comparison(
        verdict=assemble.verdict(lines, beats, upsets, paragraphs),
        ranking=lines,
        pairs=pairs,
        concordance=concordance,
        table=table,
        profile=assemble.profile(standings, order),
        robustness=robustness,
        **shared,
    )


def _adjusted(evidence: Evidence) -> str:
    """Name the methods whose figure in the ranking is not their plain mean."""
    ranked = dict(zip(evidence.methods, evidence.headline, strict=True))
    own = [
        f"{e.method} ({number(e.value)} on its own cases)"
        for e in evidence.headline_estimates
        if len(evidence.metrics) == 1 and abs(e.value - ranked[e.method]) > 1e-9 * abs(e.value)
    ]
    if not own:
        return ""
    return f"For missing cases, the ranking adjusts the figure of {listing(own, 3)}."


def _robustness(standings: Standings, places: Ints, seed: int) -> Robustness:
    """The analyses start from the table of estimates, so it must give the headline's order."""
    try:
        if (standings.place == places).all():
            return check_robustness(standings, seed=seed, sampled=False)
    except InputError as error:
        return Robustness(skipped={"all": str(error)})
    return Robustness(
        skipped={"all": "Some estimates are missing, so they alone do not give this ranking."}
    )


def _pairs(evidence: Evidence, table: ScoreTable) -> tuple[Pair, ...]:
    wins, shared = (counts.astype(int) for counts in count_wins(table.ranks.T))
    place = {name: index for index, name in enumerate(table.methods)}
    pairs = []
    for record in sorted(evidence.deciding, key=lambda r: sorted((place[r.a], place[r.b]))):
        a, b = sorted((place[record.a], place[record.b]))
        pairs.append(
            Pair(
                table.methods[a],
                table.methods[b],
                int(wins[a, b]),
                int(shared[a, b] - wins[a, b] - wins[b, a]),
                int(wins[b, a]),
                record.test,
                record.p,
                record.p_adjusted,
                record.significant,
                record.better if record.significant else None,
                abs(record.difference) * (-1 if record.better == table.methods[b] else 1),
            )
        )
    return tuple(pairs)


def _confirmed(
    leader: str,
    losses: dict[str, list[tuple[str, str]]],
    trails: bool,
    several_metrics: bool,
    unit: str,
) -> str:
    if not losses:
        return "None of these losses is beyond sampling noise." * trails
    loss = "{} ({})" if several_metrics else "{}"
    places = [
        f"{listing((loss.format(*pair) for pair in found), 3)} {preposition(unit)} {site}"
        for site, found in losses.items()
    ]
    more = f"; and {preposition(unit)} {count(len(places) - 4, 'more ' + unit)}" * (len(places) > 4)
    return f"Beyond sampling noise, {leader} is beaten by {'; '.join(places[:4])}{more}."


def _reversals(evidence: Evidence, unit: str) -> str:
    if not evidence.reversals:
        return f"No reversal between {unit}s is confirmed."
    at, first = preposition(unit), evidence.reversals[0]
    metric = f" in {first.metric}" * (len(evidence.metrics) > 1)
    opening = (
        "One reversal is confirmed"
        if len(evidence.reversals) == 1
        else f"{len(evidence.reversals)} reversals are confirmed, such as"
    )
    return (
        f"{opening}: {first.a} beats {first.b}{metric} {at} {listing(first.a_better_at, 2)}, and "
        f"loses to it {at} {listing(first.b_better_at, 2)}."
    )


def _spread(evidence: Evidence, method: str, unit: str) -> list[str]:
    found = []
    for spread in [
        s for s in evidence.spreads if s.method == method and s.worst_site != s.best_site
    ][:1]:
        at = preposition(unit)
        remark = "which also reflects their sizes" if unit == "location" else "its worst"
        found.append(
            f"The {spread.metric} of {method} runs from {number(spread.best)} {at} "
            f"{spread.best_site} to {number(spread.worst)} {at} {spread.worst_site}, {remark}."
        )
        if not np.isnan(spread.new_site_low):
            found.append(
                f"At a new {unit} like these, expect {number(spread.new_site_low, 2)} to "
                f"{number(spread.new_site_high, 2)} ({100 * (1 - evidence.alpha):g}% interval)."
            )
    return found


def _alone(
    evidence: Evidence, unit: str, findings: list[str], closing: list[str], shared: dict[str, Any]
) -> Comparison:
    """One model has nobody to beat, but its sites still differ."""
    (method,) = evidence.methods
    sites = int((~np.isnan(evidence.values[0])).any(axis=1).sum())
    figures = listing(
        f"{e.metric} {number(e.value)} ({number(e.low, 3)} to {number(e.high, 3)})"
        for e in evidence.headline_estimates
    )
    paragraphs = (
        f"{method} is the only model. Its mean over {count(sites, unit)} is {figures}, with "
        f"{100 * (1 - evidence.alpha):g}% confidence.",
        *filter(None, [" ".join([*findings, *_spread(evidence, method, unit)])]),
        closing[-1],
    )
    return Comparison(
        verdict=Verdict(method, None, (method,), (), " ".join(paragraphs), paragraphs),
        ranking=(Ranked(method, 1, float(evidence.headline[0]), 1.0, (1, 1), sites, sites),),
        pairs=(),
        **shared,
    )
