"""Tests from seeds, folds and stated errors, against SciPy and the formulas written out."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import holdsup
from benchmarks import simulate_claims as simulated
from holdsup import InputError
from holdsup.inference import bayesian_correlated_t
from tests.helpers import codes, repeated


def compare(frame, metrics="accuracy", **options):
    return holdsup.compare(frame, metrics, quick=True, **options)


def two_methods(datasets=3, repeats=5, lead=0.02):
    noise = np.random.default_rng(0).normal(size=(2, datasets, repeats))
    return 0.8 + np.reshape([lead, 0], (2, 1, 1)) + noise * np.reshape([0.01, 0.02], (2, 1, 1))


def test_seeds_are_pooled_with_satterthwaites_freedom():
    runs = two_methods()
    v = runs.var(axis=-1, ddof=1) / 5
    gap, freedom = (runs[0] - runs[1]).mean(axis=-1).sum(), v.sum() ** 2 / (v**2 / 4).sum()
    result = compare(repeated(runs))
    found, error = result.pairs[0].here, np.sqrt(v.sum())
    assert (result.verdict.scope, result.pairs[0].beyond) == ("here", None)
    assert found.p == pytest.approx(2 * stats.t.sf(gap / error, freedom))
    ends = stats.t.interval(0.95, freedom, gap / 3, error / 3)
    assert (found.low, found.high) == pytest.approx(ends)


def test_one_dataset_has_welchs_statistic_on_the_freedom_of_one_method():
    runs = two_methods(1)
    statistic = stats.ttest_ind(*runs[:, 0], equal_var=False).statistic
    assert compare(repeated(runs)).pairs[0].p == pytest.approx(2 * stats.t.sf(statistic, 4))


def test_seeds_that_never_vary_prove_nothing():
    result = compare(repeated(np.reshape([0.9] * 5 + [0.8] * 5, (2, 1, 5))))
    assert (result.pairs[0].p, result.verdict.winner) == (1, None)
    assert "cannot be tested, since neither varies" in result.verdict.text
    assert result.objections("m1")


def test_folds_are_paired_and_corrected():
    runs = two_methods(1, 10) + np.linspace(-0.1, 0.1, 10)
    gaps = (runs[0] - runs[1])[0]
    posterior = stats.t(9, gaps.mean(), np.sqrt(gaps.var(ddof=1) * (1 / 10 + 1 / 9)))
    assert compare(repeated(runs, "fold")).pairs[0].p == pytest.approx(2 * posterior.cdf(0))
    above, _, below = bayesian_correlated_t(gaps, 0.01, folds=10)
    assert (above, below) == pytest.approx((posterior.sf(0.01), posterior.cdf(-0.01)))


def test_a_stated_error_is_tested_and_a_bare_plus_minus_is_not():
    frame = pd.DataFrame({"model": ["a", "b"], "task": "t", "accuracy": [0.8, 0.7]})
    for stated in (
        compare(frame.assign(accuracy_stderr=[0.03, 0.04])),
        compare(frame.assign(e=[0.03, 0.04]), error_col="e"),
    ):
        assert stated.pairs[0].p == pytest.approx(2 * stats.norm.sf(2))
        assert stated.verdict.winner == "a"
    assert compare(frame.assign(accuracy=["0.8 ± 0.001", "0.7 ± 0.001"])).claims.here.untested
    with pytest.raises(InputError, match="must be 0 or more"):
        compare(frame.assign(e=[0.03, -1]), error_col="e")


def test_the_scale_of_one_dataset_does_not_decide():
    runs = two_methods(lead=0.08)
    found = (
        compare(repeated(runs * [[1], [1], [scale]], metric="loss"), "loss:lower").pairs[0].p
        for scale in (1, 1e6)
    )
    assert next(found) == pytest.approx(next(found), rel=1e-6)


def test_a_seed_that_all_datasets_share_counts_once():
    rng = np.random.default_rng(0)

    def run():
        return 0.7 + rng.normal(size=(2, 1, 5)) / 50 + rng.normal(size=(2, 5, 5)) / 200

    results = [compare(repeated(run())) for _ in range(100)]
    assert np.mean([result.pairs[0].significant for result in results]) <= 0.1
    assert "seeds_in_common" in codes(results[0])


def test_an_exception_is_confirmed_with_its_size():
    runs = two_methods(4, lead=0.15)
    runs[1, 2] += 0.25
    result = compare(repeated(runs))
    assert [(u.dataset, u.confirmed) for u in result.verdict.exceptions] == [("d2", ("m1",))]
    assert result.reversals[0].b_better_at == ("d2",)
    assert result.verdict.paragraphs[1].startswith("Exceptions: m1 beats it on d2, by ")
    assert result.objections("m0") == []
    by_dataset = result.to_frame("differences").dropna(subset="dataset")
    np.testing.assert_allclose(by_dataset.difference, (runs[0] - runs[1]).mean(axis=-1))
    own = result.to_frame("estimates").iloc[0]
    ends = stats.ttest_1samp(runs[0, 0], 0).confidence_interval()
    assert (own.low, own.high) == pytest.approx(tuple(ends))


def test_tables_for_a_paper_show_the_spread(tmp_path):
    runs = two_methods()
    result = compare(repeated(runs))
    np.testing.assert_allclose(result.table.sd[..., 0], runs.std(axis=-1, ddof=1))
    result.export(tmp_path)
    assert (tmp_path / "tables" / "scores.tex").read_text().count(r"$\pm$") >= 6


@pytest.mark.parametrize("null", ["equal", "skewed"])
@pytest.mark.parametrize("kind", [partial(simulated.over_seeds, seeds=3), simulated.over_folds])
def test_level_and_power(kind, null):
    def rates(means, runs):
        make = partial(kind, means=means, spreads=np.ones(5), skewed=null == "skewed")
        return pd.DataFrame(simulated.outcome(make, means, seed) for seed in range(runs)).mean()

    assert rates(np.zeros(5), 150)[list(simulated.LEVEL[:4])].max() <= 0.1
    assert rates(np.r_[2.5, np.zeros(4)], 30)["winner"] >= 0.7


def test_seeds_that_pick_the_split_are_paired():
    runs = two_methods(1, 10) + np.linspace(-0.15, 0.1, 10)
    found = compare(repeated(runs)).pairs[0]
    assert found.test == "paired t-test"
    assert found.p == pytest.approx(stats.ttest_rel(*runs[:, 0]).pvalue)


def test_a_single_run_may_be_noisier_than_its_rivals():
    rng = np.random.default_rng(0)

    def result(lead):
        runs = 0.5 + rng.normal(size=(2, 3, 5)) * np.reshape([0.03, 0.01], (2, 1, 1))
        runs[0] += lead
        return compare(repeated(runs).query("method == 'm1' or seed == 0"))

    assert np.mean([result(0).pairs[0].significant for _ in range(100)]) <= 0.1
    assert (plain := result(0.3)).verdict.winner == "m0"
    assert "noise_assumed" in codes(plain)


def test_an_error_of_zero_is_not_taken_as_exact():
    frame = pd.DataFrame({"model": ["a", "b"], "task": "t", "accuracy": [1, 0.93]})
    assert compare(frame.assign(accuracy_stderr=[0, 0.02])).verdict.winner is None
    assert compare(frame.assign(accuracy_stderr=0)).objections("b")


def test_errors_that_seem_to_be_in_another_unit_are_asked_about():
    frame = pd.DataFrame({"model": ["a", "b"], "task": "t", "acc": [53, 52.5], "acc_stderr": 0.015})
    with pytest.raises(InputError, match="in percent"):
        compare(frame, "acc")
    assert compare(frame, "acc", error_col="acc_stderr").verdict.winner == "a"
    assert "errors_unused" in codes(compare(frame.rename(columns={"acc_stderr": "se"}), "acc"))


def test_rounds_that_are_numbered_through():
    frame = repeated(two_methods(1, 10), "fold")
    rounds = frame.assign(repeat=frame.fold // 2, fold=frame.fold % 2)
    assert compare(frame, folds=2).pairs[0].p == pytest.approx(compare(rounds).pairs[0].p)
    assert compare(frame).pairs[0].p < compare(rounds).pairs[0].p


def test_a_lead_in_proportion_has_the_size_of_the_plain_means():
    runs = (np.reshape([1, 1.1], (2, 1, 1)) + two_methods() / 1000) * [[0.1], [5], [30_000]]
    result = compare(repeated(runs, metric="rmse"), "rmse")
    assert result.pairs[0].here.difference == pytest.approx((runs[0] - runs[1]).mean(), rel=1e-2)
