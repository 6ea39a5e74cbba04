"""Sums of cases' scores within groups, such as dates or series, at each site."""

import numpy as np

from holdsup import limits
from holdsup.arrays import Floats, Ints, ratio


class Grouping:
    """`group` and `site` number the cases from 0. Without `site`, all are at one.

    `noun` is what the groups are called if there are too many.
    """

    def __init__(self, group: Ints, site: Ints | None = None, noun: str = "groups") -> None:
        from scipy import sparse

        self._shape = sites, size = 1 if site is None else int(site.max()) + 1, int(group.max()) + 1
        limits.check_size(f"Sites × {noun}", sites * size, limits.CELLS // 10, "Keep fewer rows.")
        cell, cases = group if site is None else site * size + group, len(group)
        self._sums = sparse.csc_array(
            (np.ones(cases), cell, np.arange(cases + 1)), shape=(sites * size, cases)
        )

    def sums(self, scores: Floats) -> tuple[Floats, Floats]:
        """Of ... × case with NaN for a gap: the totals and the counts, by ... × site × group."""
        flat = scores.reshape(-1, scores.shape[-1])
        there, shape = ~np.isnan(flat), (*scores.shape[:-1], *self._shape)
        if there.all():
            counts = np.broadcast_to(self._sums.sum(axis=1).reshape(self._shape), shape)
            return (self._sums @ flat.T).T.reshape(shape), counts
        totals, counts = (self._sums @ each.T for each in (np.where(there, flat, 0.0), there * 1.0))
        return totals.T.reshape(shape), counts.T.reshape(shape)


def means_by(group: Ints, scores: Floats, otherwise: float = np.nan) -> Floats:
    """From ... × case to ... × group."""
    return ratio(*Grouping(group).sums(scores), otherwise)[..., 0, :]
