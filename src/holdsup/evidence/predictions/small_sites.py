"""Making sure that no figure rests on so few cases that it gives one of them away."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress, product

import numpy as np

from holdsup.arrays import Bools, Floats, Ints, observed_mean
from holdsup.errors import InputError, Note, Setting, adding, instead
from holdsup.inference.findings import Findings
from holdsup.items import Items
from holdsup.metrics.formula import Metric, Scorer
from holdsup.metrics.sums import ONCE
from holdsup.resampling.ordering import lay_out
from holdsup.scores import as_compared
from holdsup.wording import count, listing

SMALL_SITES = "(small sites)"


def with_least_cases(data: Items, min_cell: int) -> Items:
    """The data in which each site, and each model there, has `min_cell` cases or none."""
    if len(data) < min_cell:
        message = f"With fewer than {min_cell} cases in all, every figure can give one away."
        return _noted(
            _pooled(data, np.ones(len(data.sites), bool)),
            "too_few_to_save",
            message,
            "lets it be saved all the same",
        )
    data = _without_lone_cases(data, min_cell)
    return _without_lone_predictions(_with_small_sites_pooled(data, min_cell), min_cell)


def check_pooling(data: Items, metrics: Sequence[Metric], evidence: Findings) -> None:
    """Refuse a claim that pooling made: within the small sites of `data`, it would be reversed."""
    small = ~np.isin(data.sites, evidence.sites)
    claims = [r for r in evidence.differences if r.significant and r.site is None]
    if not claims or SMALL_SITES not in set(evidence.sites) - set(data.sites):
        return
    layout, cards = lay_out(data.at_sites(small)), [metric.card for metric in metrics]
    pooled = {(r.a, r.b, r.metric): r for r in evidence.differences if r.site == SMALL_SITES}

    def within(method: int, rival: int) -> Floats:
        # Against every rival that lacks no case, a method has the same value.
        return on_cases_of(method, method if data.outputs[rival].present is None else rival)

    @cache
    def on_cases_of(method: int, rival: int) -> Floats:
        rows = layout.rows(method, layout.data.cases_of(method, rival))
        values = Scorer(rows, [metric.formula for metric in metrics])(ONCE)[:-1, :, 0]
        weights = np.bincount(rows.site, rows.weight, len(values))[:, None]
        return observed_mean(as_compared(values, cards)[0], 0, weights)

    for claim, (k, metric) in product(claims, enumerate(metrics)):
        if claim.metric != metric.card.id or metric.formula.denominator:
            continue
        a, b = data.methods.index(claim.a), data.methods.index(claim.b)
        together = pooled[claim.a, claim.b, claim.metric]
        moved = (within(a, b) - within(b, a))[k] - together.difference
        if claim.difference * (claim.difference + moved * together.n / claim.n) < 0:
            raise InputError(
                f"{claim.better} has the better {claim.metric} only if {_named(data, small)} are "
                "pooled, as they must be to hide their few cases. Add ",
                instead(min_cell=1),
                " to keep them apart and show each, or give ",
                Setting("site"),
                " a column that groups them.",
            )


def _noted(data: Items, code: str, message: str, advice: str) -> Items:
    return data.noted(Note(code, message, (Setting("min_cell", 1), f" {advice}.")))


def _named(data: Items, sites: Bools) -> str:
    return f"{count(int(sites.sum()), data.site_noun)} ({listing(compress(data.sites, sites), 4)})"


def _without_lone_cases(data: Items, min_cell: int) -> Items:
    """Less the small sites, if even together they are too small to hide a case."""
    sizes = np.bincount(data.site, minlength=len(data.sites))
    small = sizes < min_cell
    if not 0 < (lone := int(sizes[small].sum())) < min_cell:
        return data
    message = (
        f"Left out {count(lone, 'case')} at {_named(data, small)}: with fewer than {min_cell}, "
        f"subtraction from any total would give them away."
    )
    return _noted(data.at_sites(~small), "lone_cases", message, "keeps and shows the small sites")


def _heads(data: Items, group: Ints, size: int) -> Ints:
    """The cases in each group. A cluster, such as a patient with several visits, counts once."""
    if data.cluster is not None:
        group = np.unique(data.cluster * size + group) % size
    return np.bincount(group, minlength=size)


def _pooled(data: Items, small: Bools) -> Items:
    """With these sites as one, after the others."""
    if len(data.sites) == 1:
        return data
    sites = (*compress(data.sites, ~small), SMALL_SITES)
    site = np.where(small, len(sites) - 1, np.cumsum(~small) - 1)[data.site]
    return replace(data, sites=sites, site=site)


def _with_small_sites_pooled(data: Items, min_cell: int) -> Items:
    if data.cluster is not None and (data.cluster.max() + 1 < min_cell or not data.of_people):
        # So few clusters are runs or batches, not people.
        pooled = _with_small_sites_pooled(replace(data, cluster=None), min_cell)
        return replace(pooled, cluster=data.cluster)
    heads = _heads(data, data.site, len(data.sites))
    if not (small := heads < min_cell).any():
        return data
    what = f"fewer than {count(min_cell, 'case' if data.cluster is None else 'cluster')}"
    message = f"The rows of {_named(data, small)} with {what}"
    if _heads(data, small[data.site] * 1, 2)[1] < min_cell:
        # A few clusters may be many rows, which are not to be left out.
        small[joined := int(np.where(small, np.inf, heads).argmin())] = True
        message += f", and those of {data.sites[joined]},"
    message += f" count as one {data.site_noun}, {SMALL_SITES}."
    return _noted(
        _pooled(data, small), "small_sites_pooled", message, "keeps the small sites apart"
    )


def _without_lone_predictions(data: Items, min_cell: int) -> Items:
    outputs, left_out = list(data.outputs), []
    for index, (method, output) in enumerate(zip(data.methods, data.outputs, strict=True)):
        if output.present is None:
            continue
        made = np.bincount(data.site[output.present], minlength=len(data.sites))
        if (made < min_cell).all():
            raise InputError(
                f"{method} has fewer than {min_cell} predictions at every site, so its figures "
                "would give cases away. Leave it out with ",
                adding(exclude=method),
                ", or add ",
                instead(min_cell=1),
                ".",
            )
        if (lone := (made > 0) & (made < min_cell)).any():
            outputs[index] = replace(output, present=output.present & ~lone[data.site])
            left_out.append(f"{method} at {_named(data, lone)}")
    if not left_out:
        return data
    message = (
        f"Left out the predictions of {listing(left_out, 3)}: fewer than {min_cell} at a site "
        f"would give those cases away."
    )
    return _noted(
        replace(data, outputs=tuple(outputs)),
        "lone_predictions",
        message,
        "keeps and shows those few predictions",
    )
