"""Error rates of the tests over datasets."""

import numpy as np
from scipy.special import ndtr

from benchmarks.harness import Row
from holdsup import inference, mcda
from holdsup.rankings import competition_ranks, dense_ranks, to_mid


def rank_set_coverage(datasets, test, runs):
    """Ten methods, each 0.02 standard deviations above the next: do all rank sets hold?"""
    rng, true = np.random.default_rng(datasets), np.arange(1, 11)
    covered = 0
    for _ in range(runs):
        x = rng.normal(size=(datasets, 10)) - 0.02 * true
        places = competition_ranks(-to_mid(dense_ranks(x)).mean(axis=0))
        low, high = inference.rank_sets(inference.compare_pairs(x, test).beats, places).T
        covered += ((low <= true) & (true <= high)).all()
    return covered / runs


def false_claim_rate(datasets, test, runs):
    rng = np.random.default_rng(datasets)
    return np.mean(
        [
            inference.compare_pairs(rng.normal(size=(datasets, 5)), test).beats.any()
            for _ in range(runs)
        ]
    )


def omnibus_rate(datasets, absent, runs):
    x = np.random.default_rng(datasets).normal(size=(runs, datasets, 5))
    x[np.random.default_rng(0).random(x.shape) < absent] = np.nan
    test = inference.skillings_mack if absent else inference.friedman
    return np.mean([test(ranks).p <= 0.05 for ranks in dense_ranks(x)])


def concordance_rates(datasets, runs):
    """False alarms on unrelated orders, and coverage of the mean tau on related ones."""
    rng, means = np.random.default_rng(datasets), 0.5 * np.arange(6)
    gaps = (means[:, None] - means)[np.triu_indices(6, 1)]
    true_tau = np.mean((2 * ndtr(gaps / np.sqrt(2)) - 1) ** 2)

    def test(centres, n_draws):
        tensor = centres[:, None, None] + rng.normal(size=(6, datasets, 1))
        return mcda.concordance_test(
            mcda.dataset_concordance(tensor, "higher_is_better"),
            seed=int(rng.integers(2**31)),
            n_draws=n_draws,
        )

    alarms = np.mean([test(0 * means, 99).p <= 0.05 for _ in range(runs)])
    return alarms, np.mean(
        [(found := test(means, 1)).low <= true_tau <= found.high for _ in range(runs)]
    )


def run(runs=2000):
    def row(case, rate, target):
        return Row(
            f"{case}; 5, 12 and 30 datasets",
            ", ".join(f"{rate(d):.1%}" for d in (5, 12, 30)),
            target,
        )

    for test in inference.pairs.TESTS:
        yield row(
            f"Rank sets cover all ten ranks, {test}",
            lambda d, t=test: rank_set_coverage(d, t, runs),
            "≥ 93%",
        )
    for test in inference.pairs.TESTS:
        yield row(
            f"Any false claim among five equal methods, {test}",
            lambda d, t=test: false_claim_rate(d, t, runs),
            "≤ 5%",
        )
    yield row("Friedman rejects", lambda d: omnibus_rate(d, 0, runs), "≤ 5%")
    yield row("Skillings-Mack rejects, 20% absent", lambda d: omnibus_rate(d, 0.2, runs), "≤ 5%")
    rates = {d: concordance_rates(d, runs) for d in (5, 12, 30)}
    yield row("Concordance test rejects unrelated orders", lambda d: rates[d][0], "≤ 5%")
    yield row("Interval covers the mean tau", lambda d: rates[d][1], "≥ 95%")
