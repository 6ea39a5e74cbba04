"""The gaps between the sites, taken as groups of people."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from holdsup.arrays import Ints, observed_mean
from holdsup.cards import HIGHER, Card
from holdsup.details.gaps import ODDS, PARITY, Gaps
from holdsup.inference.findings import Findings
from holdsup.inference.gaps import Gap, gap_between, level_for_all_pairs
from holdsup.inference.intervals import intervals
from holdsup.metrics.encoding import cut_at
from holdsup.metrics.formula import Metric
from holdsup.metrics.registry import formula_of
from holdsup.resampling.rows import RowBootstrap

RATES = {
    name: Metric(Card(name, HIGHER, range=(0, 1)), formula_of(name))
    for name in ("selection_rate", "recall", "fpr")
}


def _in_metrics(draws: RowBootstrap, findings: Findings) -> dict[tuple[int, int], Gap | None]:
    sample, alpha = draws.alone, findings.alpha
    own = np.array(intervals(sample, draws.cards, alpha))
    level = level_for_all_pairs(len(draws.sites), alpha)
    low, high = intervals(sample, draws.cards, alpha, level)
    # A small group that missed the large losses looks steady. Equal groups would vary alike.
    units = sample.site_freedom + 1
    of_a_unit = observed_mean(
        np.where(units >= 2, sample.noise().var(axis=-1) * units, np.nan), 1, units
    )
    reach = np.nan_to_num(ndtri(1 - level / 2) * np.sqrt(of_a_unit[:, None] / units))
    joint = np.array(
        [np.minimum(low, sample.values - reach), np.maximum(high, sample.values + reach)]
    )
    means = observed_mean(sample.values, 1, sample.site_mass)
    return {
        (m, k): gap_between(
            (draws.methods[m], draws.cards[k].id),
            draws.sites,
            sample.values[m, :, k],
            own[:, m, :, k],
            joint[:, m, :, k],
            float(means[m, k]),
        )
        for m, k in np.ndindex(means.shape)
    }


def _in_calls(draws: RowBootstrap, m: int, alpha: float) -> Iterator[Gap | None]:
    def gap(name: str, rate: str, level: float) -> Gap | None:
        found = draws.closed_form(m, RATES[rate])
        ends = (
            found.ends(alpha),
            found.ends(level_for_all_pairs(len(draws.sites), level), in_the_tails=True),
        )
        mean = float(observed_mean(found.values, 0, found.units))
        return gap_between((draws.methods[m], name), draws.sites, found.values, *ends, mean)

    yield gap(PARITY, "selection_rate", alpha)
    if (
        len(both := [*filter(None, (gap(ODDS, rate, alpha / 2) for rate in ("recall", "fpr")))])
        == 2
    ):
        ends = {name: max(getattr(g, name) for g in both) for name in ("low", "high")}
        ends |= {
            name: float(np.fmin(*(getattr(g, name) for g in both)))
            for name in ("ratio", "ratio_low", "ratio_high")
        }
        yield replace(max(both, key=lambda g: g.difference), **ends, below=(), above=())


def gaps_of(
    draws: RowBootstrap, findings: Findings, order: Ints, threshold: float | None
) -> Gaps | None:
    if len(draws.sites) < 2:
        return None
    items, found, records, cut = draws.items, _in_metrics(draws, findings), [], None
    for m in order.tolist():
        records += [found[m, k] for k in range(len(draws.cards))]
        if items.truth.of_one_event and items.outputs[m].labels is not None:
            records += _in_calls(draws, m, findings.alpha)
            cut = cut if items.outputs[m].is_labels else cut_at(threshold)
    return Gaps(items.site_noun, findings.alpha, cut, tuple(filter(None, records)))
