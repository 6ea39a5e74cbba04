"""What clusters of unequal size say about the variance of a weighted mean.

The sandwich estimate is the sum of each cluster's squared residual, so where one cluster holds half
of the weight it rests on little more than that one number. Clusters of one kind vary as
`squares + pull × weight²`, so each can be put on one scale, and then all tell alike.
"""

from typing import Any, NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints, ratio

_ROUNDING = 1e-12
_PULLS = np.geomspace(1e-4, 100, 16)
_ONE_ERROR = 0.5
"""The fall in log-likelihood at one standard error."""


def hidden_by_mean(share: Floats, squares: Floats) -> Floats:
    """The factor by which a unit's variance exceeds that of its residual from a weighted mean.

    The unit has this `share` of the weight, and all shares have this sum of `squares`. For n equal
    units it is n / (n - 1). A lone unit has no residual, and gets NaN.
    """
    left = 1 - 2 * share + squares
    return ratio(1.0, np.where(left > _ROUNDING, left, 0.0))


class Clusters(NamedTuple):
    """An entry for each cluster of each `owner`, a method: its `weight`, and what its variance
    would be in proportion to if its members were independent."""

    owner: Ints
    weight: Floats
    squares: Floats

    def total(self, terms: Floats | None = None) -> Any:
        """By owner."""
        return np.bincount(self.owner, terms) * 1.0

    def _fitted(self, sums: Floats, pull: float) -> tuple[Floats, Floats, Floats]:
        """The variances, and each cluster's precision and residual in the best weighted mean."""
        variance = self.squares + pull * self.weight**2
        precision = self.weight**2 / variance
        mean = ratio(self.total(sums * self.weight / variance), self.total(precision), 0.0)
        return variance, precision, sums - self.weight * mean[self.owner]

    def pull(self, sums: Floats) -> float:
        """The most that the clusters' sums of residuals allow, by their restricted likelihood."""
        freedom, fits = self.total() - 1, []
        for pull in _PULLS:
            variance, precision, residual = self._fitted(sums, pull)
            spread = self.total(residual**2 / variance)
            known = (freedom > 0) & (spread > 0)
            terms = self.total(np.log(variance))[known] + np.log(self.total(precision)[known])
            fits.append(-(terms + freedom[known] * np.log(spread[known])).sum() / 2)
        # Residuals sum to 0 over the methods, so two methods bring the evidence of one.
        return float(_PULLS[np.array(fits) >= max(fits) - 2 * _ONE_ERROR][-1])

    def scale(self, sums: Floats, pull: float) -> float:
        """The factor, common to all owners, that turns the proportions into variances."""
        variance, _, residual = self._fitted(sums, pull)
        return float((residual**2 / variance).sum() / max(len(sums) - len(self.total()), 1))

    def evened(self, sums: Floats, pull: float) -> Floats:
        """Residuals that all vary alike, and whose squares add up to the variance."""
        variance, precision, residual = self._fitted(sums, pull)
        left = variance * (1 - precision / self.total(precision)[self.owner])
        usual = ratio(self.total(variance), self.total())[self.owner]
        return residual * np.sqrt(ratio(usual, np.where(left > _ROUNDING * variance, left, 0), 0.0))
