"""From evidence of any kind to a Comparison."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup import __version__, limits
from holdsup.arrays import TIE, observed_mean, plain, ratio
from holdsup.comparison.records import Profile, Ranked, ScoreTable, Upset, Verdict
from holdsup.comparison.result import Comparison
from holdsup.comparison.verdict import paragraphs
from holdsup.declaring import as_list
from holdsup.errors import InputError
from holdsup.evidence import Evidence
from holdsup.inference.claims import Claims, claims_of
from holdsup.inference.estimates import Estimates
from holdsup.inference.multiple import find_baseline
from holdsup.kinds import KINDS
from holdsup.mcda.concordance import DatasetConcordanceReport, concordance_of_ranks
from holdsup.options import Options, OwnCards
from holdsup.progress import progress_bar
from holdsup.rankings.convert import to_competition
from holdsup.robustness.suite import Robustness, check_robustness

_NOT_ADDITIVE = "The sites' own values do not add up to this ranking, since some are missing."


@progress_bar("Comparing")
def run(evidence: Evidence, options: Options) -> Comparison:
    estimates = evidence.estimate()
    settings = _settings(evidence, options, estimates)
    claims = claims_of(estimates, settings, KINDS[evidence.kind].unit)
    details = evidence.details(estimates, claims)
    of_details = (note for part in details.values() for note in getattr(part, "notes", ()))
    findings = claims.findings
    if findings:
        further = (r for part in details.values() for r in getattr(part, "further_effects", ()))

        findings = replace(findings, random_effects=(*findings.random_effects, *further))
    files = [origin.archive or origin.name for origin in evidence.origins if origin.is_file]
    if isinstance(options, OwnCards) and isinstance(options.cards, str | os.PathLike):
        files.append(os.fspath(options.cards))
    result = Comparison(
        kind=evidence.kind,
        headline=estimates.headline,
        pairs=claims.pairs,
        notes=(*estimates.notes, *claims.notes, *of_details),
        settings=settings,
        omnibus=claims.omnibus,
        groups=claims.groups,
        critical_difference=claims.critical_difference,
        claims=claims.scopes,
        evidence=findings,
        by_dataset=claims.by_dataset,
        # Absolute, since the working folder may change.
        protected=tuple(map(os.path.abspath, files)),
        **(
            _ranked(estimates, claims, settings)
            if len(claims.beats) > 1
            else _alone(estimates, claims)
        ),
        **details,
    )
    told = paragraphs(result)
    verdict = replace(
        result.verdict,
        text=" ".join(told.values()),
        paragraphs=tuple(told.values()),
        topics=tuple(told),
    )
    return replace(result, verdict=verdict)


def _settings(evidence: Evidence, options: Options, estimates: Estimates) -> dict[str, Any]:
    """The options, with each name as the data spell it."""
    standings, chosen = estimates.standings, options.recorded()
    chosen |= {
        "metrics": standings.scores.cards,
        "exclude": as_list(options.exclude),
        "baseline": find_baseline(options.baseline, standings.methods),
    }
    if "weights" in chosen:
        chosen["weights"] = standings.recipe.weights
    inputs = [
        {"name": origin.label, "sha256": origin.sha256}
        | ({"encoding": origin.encoding} if origin.encoding else {})
        for origin in evidence.origins
    ]
    return {"version": __version__, "inputs": inputs, **plain(chosen | evidence.settings)}


def _alone(estimates: Estimates, claims: Claims) -> dict[str, Any]:
    """One method has nobody to beat."""
    scores = estimates.standings.scores
    (method,), sites = scores.methods, int((~np.isnan(scores.values[0])).any(axis=(1, 2)).sum())
    own = claims.findings.headline_estimates if claims.findings else ()
    value = (own[0].value, own[0].low, own[0].high) if len(own) == 1 else ()
    return {
        "verdict": Verdict(method, None, (method,), (), "", (), claims.scope),
        "ranking": (
            Ranked(
                method, 1, float(estimates.score[0]), 1.0, (1, 1), sites, sites, None, False, *value
            ),
        ),
    }


def _ranked(estimates: Estimates, claims: Claims, settings: dict[str, Any]) -> dict[str, Any]:
    table = _score_table(estimates, claims)
    lines = _ranking(estimates, table, claims)
    leader, local, scope = lines[0].method, claims.findings or claims.by_dataset, claims.scope
    confirmed: dict[str, dict[str, None]] = defaultdict(dict)
    for record in local.losses(leader) if local else ():
        confirmed[str(record.site)][str(record.better)] = None
    # A tau for each two of thousands of series would be most of the work, and of the result.
    most = limits.SERIES_COMPARED if settings.get("over_series") else np.inf
    own, upsets = getattr(claims.scopes, scope), _upsets(table, confirmed)
    return {
        "verdict": Verdict(leader, own.winner, own.could_be_best, upsets, "", (), scope),
        "ranking": lines,
        "table": table,
        "concordance": _concordance(table, estimates.standings.scores.datasets, most),
        "profile": _profile(estimates),
        "robustness": None if settings["quick"] else _robustness(estimates, settings),
    }


def _score_table(estimates: Estimates, claims: Claims) -> ScoreTable:
    standings, order = estimates.standings, estimates.order
    cells, weights, normalized = (
        standings.cells,
        standings.dataset_weights,
        standings.normalized[order],
    )
    means = observed_mean(cells.values, 1, weights[:, None] * cells.shares)
    if (own := estimates.own_means) is not None:
        # A pooled ratio also counts the rows of sites at which it is undefined.
        means = np.where([card.target is None for card in cells.cards], own, means)
    blend, overall = estimates.blend, None if estimates.from_cases else claims.by_metric
    return ScoreTable(
        methods=estimates.best_first,
        datasets=cells.datasets,
        metrics=cells.cards,
        values=cells.values[order],
        failed=cells.failed[order],
        ranks=to_competition(standings.ranks.T).T[order],
        normalized=normalized,
        weights=standings.weights,
        dataset_weights=weights,
        means=means[order],
        mean_normalized=observed_mean(normalized, 1, weights[:, None]),
        sd=claims.spread,
        could_be_best=claims.best_there,
        overall=None if overall is None else np.moveaxis(overall, 0, -1),
        scaled_means=blend[0][order] if blend else None,
        mean_weights=blend[1] if blend else None,
    )


def _ranking(estimates: Estimates, table: ScoreTable, claims: Claims) -> tuple[Ranked, ...]:
    order, mean_ranks, skills = estimates.order, estimates.mean_rank, estimates.skill
    sets = np.asarray(claims.rank_sets).tolist()
    values = np.empty((len(order), 0)) if claims.values is None else claims.values.T
    board = plain(estimates.leaderboard)
    return tuple(
        Ranked(
            method,
            int(estimates.place[m]),
            float(estimates.score[m]),
            float(mean_ranks[m]),
            tuple(rank_set),
            int((~np.isnan(ranks)).sum()),
            int((ranks == 1).sum()),
            None if skills is None or np.isnan(skills[m]) else float(skills[m]),
            bool(estimates.standings.provisional[m]),
            *value.tolist(),
            **{name: column[m] for name, column in board.items()},
        )
        for m, method, rank_set, ranks, value in zip(
            order, table.methods, sets, table.ranks, values, strict=True
        )
    )


def _profile(estimates: Estimates) -> Profile | None:
    standings, order = estimates.standings, estimates.order
    composite = standings.composite[order]
    if composite.shape[1] < 2:
        return None
    behind = np.fmax.reduce(composite, axis=0) - composite
    behind[np.isneginf(standings.values[order])] = np.inf
    gaps = np.linspace(0, np.max(behind[np.isfinite(behind)], initial=0) or 1, 101)
    weights = standings.dataset_weights * ~np.isnan(behind)
    steps = zip(np.searchsorted(gaps + TIE, behind), weights, strict=True)
    within = np.cumsum([np.bincount(*each, len(gaps) + 1) for each in steps], axis=1)
    return Profile(gaps, ratio(within[:, :-1], within[:, -1:]))


@progress_bar("Trying other choices")
def _robustness(estimates: Estimates, settings: dict[str, Any]) -> Robustness:
    """The analyses start from the table of values, so it must give the headline's order.

    To say what leaving out a site would do, it must give the headlines themselves.
    """
    standings, seed = estimates.standings, settings["seed"]
    if not estimates.from_cases:
        return check_robustness(standings, seed=seed, rope=settings["rope"])
    if estimates.covariances and not estimates.covariances.additive:
        return Robustness(skipped={"all": "The ratings are one fit, not a mean over categories."})
    if estimates.draws and estimates.draws.evened_out:
        return Robustness(skipped={"all": "The ranking is by ratios, not by a mean of the scores."})
    try:
        if not (standings.place == estimates.place).all():
            return Robustness(skipped={"all": _NOT_ADDITIVE})
        found = check_robustness(standings, seed=seed, sampled=False)
        means, own = standings.raw_means(standings.dataset_weights), estimates.own_means
    except InputError as error:
        return Robustness(skipped={"all": str(error)})
    complete = estimates.draws is None or estimates.draws.complete
    if complete and own is not None and np.allclose(means, own, rtol=1e-9, atol=0):
        return found
    skipped = found.skipped | {"leave_one_out": _NOT_ADDITIVE}
    return replace(found, leave_one_out=None, skipped=skipped)


def _concordance(
    table: ScoreTable, all_datasets: Sequence[str], most: float
) -> DatasetConcordanceReport | None:
    if not 2 <= len(table.datasets) <= most:
        return None
    position = {name: index for index, name in enumerate(all_datasets)}
    kept = [position.pop(name) for name in table.datasets]
    return concordance_of_ranks(
        table.ranks.T,
        evaluated=kept,
        dataset_names=all_datasets,
        tool_names=table.methods,
        dropped=dict.fromkeys(
            position.values(), "fewer than two methods rank there, or its weight is 0"
        ),
    ).named()


def _upsets(table: ScoreTable, confirmed: Mapping[str, Iterable[str]]) -> tuple[Upset, ...]:
    """Where the first method is behind or is `confirmed` to lose, its worst places first."""
    ranks, found = table.ranks.T, []
    columns = (
        np.array(table.methods, dtype=object)[np.argsort(ranks, axis=1, kind="stable")],
        np.nan_to_num(ranks[:, 0], nan=1).astype(int),
        (~np.isnan(ranks)).sum(axis=1),
    )
    for dataset, names, rank, size in zip(
        table.datasets, *(c.tolist() for c in columns), strict=True
    ):
        if rank > 1 or confirmed.get(dataset):
            losses = tuple(confirmed.get(dataset, ()))
            found.append(Upset(dataset, rank, size, tuple(names[: rank - 1]), losses))
    return tuple(sorted(found, key=lambda upset: (not upset.confirmed, -upset.rank / upset.of)))
