"""Who beats whom over datasets."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from holdsup.arrays import Bools, Floats, Ints, ratio
from holdsup.errors import InputError, Setting, check_choice, instead
from holdsup.inference.multiple import holm
from holdsup.inference.paired import critical_difference, nemenyi, sign_test, wilcoxon
from holdsup.inference.shifts import hodges_lehmann, median_difference
from holdsup.rankings import dense_ranks, to_mid
from holdsup.rankings.consensus import count_wins


@dataclass(frozen=True)
class PairTests:
    """Methods × methods matrices, from the side of the row. NaN is a pair that was not tested.

    `effect` is the rank-biserial correlation for Wilcoxon's test, and otherwise
    (wins - losses) / shared datasets. `withheld` marks claims that pass the test but that the
    datasets which both methods finished would reverse. The row `leads` where all but the adjusted p
    speaks for a claim.
    """

    test: str
    wins: Ints
    ties: Ints
    p: Floats
    p_adjusted: Floats
    effect: Floats
    beats: Bools
    withheld: Bools
    leads: Bools


def differences(merit: Floats, ranks: Floats, a: int | Ints, rivals: Ints) -> tuple[Floats, Floats]:
    """Rivals × datasets leads of `a`, or of each of them, signed by the ranks; and their scale."""
    own, other = merit.T[a], merit.T[rivals]
    with np.errstate(invalid="ignore"):
        size = np.nan_to_num(np.abs(own - other), nan=0.0, posinf=np.inf)
    # A tie that was broken against a failure is the smallest of leads.
    signs = np.sign(ranks.T[rivals] - ranks.T[a])
    lead = signs * np.where(signs == 0, 0, np.maximum(size, np.finfo(float).tiny))
    return lead, np.nan_to_num(np.maximum(np.abs(own), np.abs(other)), posinf=0.0)


Outcome = tuple[Floats, Floats | None, Floats | None]
"""Methods × methods: p; the effect and which way the test leans, if not by wins less losses."""


@dataclass(frozen=True)
class PairTest:
    """A test of pairs over datasets.

    `run` takes the merits, the ranks, the counts of wins and the pairs to test. `needed` gives the
    fewest datasets that can part a pair, from the numbers of methods and of pairs and from alpha.
    `size` gives the differences' centre and its interval. The texts are for the verdict, the
    methods paragraph and the table of pairs.
    """

    run: Callable[[Floats, Floats, Floats, Bools], Outcome]
    label: str
    described: str
    size: Callable[[Floats, float], Floats] = median_difference
    effect: str = "wins less losses, as a share"
    holm: bool = True
    needed: Callable[[int, int, float], int] = lambda _, pairs, alpha: datasets_needed(pairs, alpha)


def _by_wilcoxon(merit: Floats, ranks: Floats, wins: Floats, family: Bools) -> Outcome:
    p, effect = np.full((2, *wins.shape), np.nan)
    for a in np.flatnonzero(family.any(axis=1)).tolist():
        rivals = np.flatnonzero(family[a])
        lead, scale = differences(merit, ranks, a, rivals)
        p[a, rivals], effect[a, rivals] = wilcoxon(lead, scale=scale)
        effect[rivals, a] = -effect[a, rivals]
    return p, effect, effect


def _by_signs(merit: Floats, ranks: Floats, wins: Floats, family: Bools) -> Outcome:
    p = np.full(wins.shape, np.nan)
    p[family] = sign_test(wins[family], wins.T[family])
    return p, None, None


def _by_nemenyi(merit: Floats, ranks: Floats, wins: Floats, family: Bools) -> Outcome:
    if np.isnan(ranks).any():
        raise InputError(
            "Nemenyi's test needs every method on every dataset. Choose ",
            instead(test="wilcoxon"),
            " or ",
            instead(test="sign"),
            ".",
        )
    mean_ranks, p = to_mid(ranks).mean(axis=0), np.full(wins.shape, np.nan)
    gaps = mean_ranks - mean_ranks[:, None]
    p[family] = nemenyi(gaps[family], len(wins), len(ranks))
    return p, None, gaps


def _needed_by_nemenyi(methods: int, pairs: int, alpha: float) -> int:
    return math.ceil((critical_difference(methods, 1, alpha) / (methods - 1)) ** 2)


TESTS = {
    "wilcoxon": PairTest(
        _by_wilcoxon,
        "Wilcoxon's test",
        "the two-sided Wilcoxon signed-rank test (Wilcoxon, 1945), dropping zero differences; a "
        "lead was sized by the Hodges-Lehmann shift (Hodges and Lehmann, 1963)",
        hodges_lehmann,
        effect="the rank-biserial correlation",
    ),
    "sign": PairTest(
        _by_signs,
        "sign test",
        "the two-sided sign test (Demšar, 2006), dropping ties; a lead was sized by the median "
        "difference",
    ),
    "nemenyi": PairTest(
        _by_nemenyi,
        "Nemenyi's test",
        "Nemenyi's test on mean ranks (Demšar, 2006)",
        holm=False,
        needed=_needed_by_nemenyi,
    ),
}


def compare_pairs(
    merit: ArrayLike,
    test: str = "wilcoxon",
    *,
    alpha: float = 0.05,
    baseline: int | None = None,
    ranks: Floats | None = None,
    finished: Bools | None = None,
    weights: Floats | None = None,
) -> PairTests:
    """Test which method beats which over datasets.

    A method beats another if the adjusted p is at most `alpha`, the test leans its way, and it has
    more wins than losses.

    Args:
        merit: Datasets × methods values, larger better. NaN is absent and -inf a failure.
        test: wilcoxon or sign, with Holm's correction; or nemenyi.
        alpha: The chance of any false claim.
        baseline: The index of a method, to test only the pairs with it.
        ranks: The order within each dataset, where it breaks ties in `merit`.
        finished: Where none of a method's runs failed. A claim that those datasets reverse is
            withheld.
        weights: Of the datasets. A claim needs more wins than losses by these too.

    Example:
        >>> from holdsup.inference import compare_pairs
        >>> compare_pairs([[0.9, 0.5]] * 8, "sign").beats.tolist()
        [[False, True], [False, False]]
    """
    check_choice(Setting("test"), test, TESTS)
    merit = np.asarray(merit, dtype=float)
    ranks = dense_ranks(merit) if ranks is None else ranks
    datasets, methods = ranks.shape
    wins, shared = count_wins(ranks)
    family = np.triu(shared > 0, 1) & (datasets > 1)
    if baseline is not None:
        family &= (np.arange(methods) == baseline) | (np.arange(methods) == baseline)[:, None]
    # For two methods Nemenyi's test only approximates the sign test, and badly on few datasets.
    test = "sign" if test == "nemenyi" and methods == 2 else test
    chosen, by_wins = TESTS[test], ratio(wins - wins.T, shared)
    p, own_effect, leaning = chosen.run(merit, ranks, wins, family)
    effect = by_wins if own_effect is None else np.where(family | family.T, own_effect, by_wins)
    adjusted = p.copy()
    if chosen.holm:
        adjusted[family] = holm(p[family])
    p, adjusted = np.fmin(p, p.T), np.fmin(adjusted, adjusted.T)
    leads = (wins > wins.T) & (True if leaning is None else leaning > 0)
    if weights is not None:
        weighted = count_wins(ranks, weights)[0]
        leads &= weighted > weighted.T
    withheld = np.zeros_like(leads)
    if finished is not None and (finished != ~np.isnan(ranks)).any():
        clean_ranks, likely = np.where(finished, ranks, np.nan), leads & (p <= 2 * alpha)
        clean = count_wins(clean_ranks)[0]
        withheld = likely & (clean < clean.T)
        if own_effect is not None:
            withheld |= likely & (np.asarray(chosen.run(merit, clean_ranks, clean, likely)[1]) < 0)
    leads, passes = leads & ~withheld, adjusted <= alpha
    counts = wins.astype(int), (shared - wins - wins.T).astype(int)
    return PairTests(test, *counts, p, adjusted, effect, leads & passes, withheld & passes, leads)


def datasets_needed(tests: int, alpha: float = 0.05) -> int:
    """The fewest datasets on which a clean sweep survives Holm's correction.

    Args:
        tests: How many pairs are tested.
        alpha: The chance of any false claim.

    Example:
        >>> from holdsup.inference import datasets_needed
        >>> datasets_needed(1), datasets_needed(10)
        (6, 9)
    """
    return math.ceil(math.log2(2 * max(tests, 1) / alpha) - 1e-12)
