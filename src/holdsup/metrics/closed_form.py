"""Values with their standard errors and intervals, from each row's influence and no resampling."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.arrays import TIE, Floats, Ints, ratio
from holdsup.inference.draws import FEW
from holdsup.inference.intervals import wilson
from holdsup.inference.random_effects import shared_variance
from holdsup.metrics.formula import Metric, mean_score
from holdsup.metrics.sums import Rows
from holdsup.metrics.support import sums_by_unit, support


def variances(rows: Rows, terms: Floats, clustered: bool) -> tuple[Floats, float]:
    """Of the sum of the terms at each site, and over all sites."""
    terms = np.where(np.isnan(terms), 0.0, terms)
    if not clustered:
        each = rows.total(terms**2)
        return each, float(each.sum())
    n_sites = len(rows.bounds) - 1
    unit, site, sums = sums_by_unit(rows, rows.site, n_sites, terms)
    clusters = np.bincount(site, minlength=n_sites)
    sums *= np.sqrt(ratio(clusters, clusters - 1, 1.0))[site]
    each = np.bincount(site, sums**2, n_sites).astype(float)
    return each, float((np.bincount(unit, sums) ** 2).sum())


@dataclass(frozen=True)
class Measured:
    """One model's metric by site. `units` are the independent ones that each value rests on.

    A share varies as one of so many `trials` does, and a ratio of counts as one with so many
    expected. `common` is the variance that the sites share.
    """

    values: Floats
    errors: Floats
    trials: Floats
    units: Floats
    freedom: Floats
    common: float
    bounded: bool

    def at(self, sites: Ints) -> "Measured":
        arrays: dict[str, Any] = {
            name: x[sites] for name, x in vars(self).items() if isinstance(x, np.ndarray)
        }
        return replace(self, **arrays)

    def ends(self, alpha: float, in_the_tails: bool = False) -> Floats:
        """The score interval of a share or a count, and otherwise Student's.

        Far `in_the_tails`, a share needs half a trial more on each side.
        """
        from scipy.special import ndtri, stdtrit

        values, trials = self.values, self.trials
        if self.bounded:
            z, half = ndtri(1 - alpha / 2), in_the_tails * 0.5 / trials
            low = wilson(np.maximum(values - half, 0), trials, z)[0]
            high = wilson(np.minimum(values + half, 1), trials, z)[1]
            return np.array([np.clip(low, 0, values), np.clip(high, values, 1)])
        t = np.where(self.freedom >= 1, stdtrit(np.maximum(self.freedom, 1), 1 - alpha / 2), np.nan)
        if np.isnan(trials).all():
            return values + np.array([[-1], [1]]) * t * self.errors
        reach = t * np.sqrt(values * trials + t**2 / 4)
        return np.maximum(values + (t**2 / 2 + np.array([[-1], [1]]) * reach) / trials, 0)

    def p_against(self, target: float) -> Floats:
        """Two-sided. A count is judged by its deviance, which holds far into the tails."""
        from scipy.special import kl_div, stdtr

        of_count = np.sqrt(2 * self.trials * np.abs(kl_div(np.abs(self.values), target)))
        t = np.where(np.isnan(of_count), ratio(np.abs(self.values - target), self.errors), of_count)
        return np.where(self.freedom >= 1, 2 * stdtr(np.maximum(self.freedom, 1), -t), np.nan)


def measured(
    rows: Rows, metric: Metric, clustered: bool, alpha: float, widening: float, pooled: bool
) -> Measured:
    """`widening` multiplies the errors, for dependence that the clusters do not hold."""
    from scipy.special import ndtri, stdtrit

    formula = metric.formula
    assert formula.influence is not None
    by_site, rows = rows, rows.together() if pooled else rows
    values, terms = formula.influence(rows)
    if pooled and clustered:
        # That the sites differ is no noise, and would be counted for each pair of a cluster's rows.
        means = ratio(by_site.total(terms), by_site.total(by_site.weights))
        terms = terms - by_site.weights * means[by_site.site]
    each, of_sum = variances(rows, terms * widening, clustered)
    common = float(shared_variance(np.array(of_sum), each))
    units, everyone = support(rows, [formula, mean_score()], clustered)[:-1].T
    each, freedom, trials = np.where(each > TIE**2, each, np.nan), units - 1, np.nan * values
    if metric.card.bounded:
        own = support(rows, [formula], clustered=False)[:-1, 0] if clustered else units
        trials = values * (1 - values) / each
        if clustered or not formula.proportion:
            # Errors from few units are rough, and often far too small.
            rough = (ndtri(1 - alpha / 2) / stdtrit(np.maximum(freedom, 1), 1 - alpha / 2)) ** 2
            trials = np.where(units <= FEW, np.minimum(trials * rough, 2 * own), trials)
        trials = np.minimum(trials, own) if formula.proportion else trials
        trials = np.fmax(trials, units / widening**2)
    elif formula.skewed:
        weight, stated = rows.weights, np.asarray(rows.output.scores)
        expected, freedom = rows.total(weight * stated), everyone - 1
        # A site with few events cannot show what weights and clusters cost. All sites can.
        alone = float(ratio(weight**2 @ stated, expected.sum(), 1.0)) * widening**2
        shared = float(ratio(np.nansum(each * expected**2), np.nansum(values * expected), alone))
        trials = np.where(np.isnan(each), expected / max(shared, alone), values / each)
        if clustered or rows.weight is not None:
            trials = np.fmin(trials, ratio(expected, shared))
    trials = np.where(np.isnan(values), np.nan, trials)
    errors = np.where(np.isnan(values), np.nan, np.sqrt(each))
    return Measured(values, errors, trials, units, freedom, common, metric.card.bounded)
