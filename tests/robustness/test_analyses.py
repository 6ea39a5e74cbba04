import itertools

import numpy as np
import pytest
from scipy import stats

from holdsup import Scores, compare, mcda, robustness
from holdsup.mcda import Recipe, Standings
from holdsup.mcda.aggregate import AGGREGATIONS
from holdsup.mcda.pooling import POOLS
from tests.helpers import random_scores

TWO = ["accuracy", "auc"]


def one_dataset(rows):
    return Scores.from_array(np.array(rows)[:, None], TWO, methods="ABCD"[: len(rows)])


def test_a_rival_that_decides_the_leader_is_flagged():
    scores = one_dataset([[0.9, 0.7], [0.8, 0.75], [0.85, 0.5], [0.1, 0.6]])
    result = compare(scores)
    assert (result.verdict.leader, result.robustness.leave_one_out.rivals["D"]) == ("B", ("A",))
    assert "Leaving out the rival" in result.verdict.text
    assert robustness.leave_one_out(Standings(scores, Recipe(scale="declared"))).rivals == {}


@pytest.mark.parametrize("seed", range(8))
def test_fewest_datasets_equals_brute_force(seed):
    values = random_scores(4, 8, ["accuracy"], seed).values[..., 0, 0]
    ranks = stats.rankdata(-values, axis=0)
    leader = ranks.sum(1).argmin()
    kept = (
        list(keep) for size in range(7, 0, -1) for keep in itertools.combinations(range(8), size)
    )
    fewest = next(
        (8 - len(keep) for keep in kept if ranks[:, keep].sum(1).min() < ranks[leader, keep].sum()),
        0,
    )
    found = robustness.leave_one_out(Scores.from_array(values, ["accuracy"]))
    assert (len(found.fewest_datasets), found.exact) == (fewest, True)


@pytest.mark.parametrize("aggregation", AGGREGATIONS)
@pytest.mark.parametrize(("datasets", "gaps"), [(1, 0), (5, 0.15)])
def test_smaa_equals_ranking_under_each_draw(aggregation, datasets, gaps):
    standings = Standings(
        random_scores(4, datasets, failed=gaps, absent=gaps), Recipe(aggregation=aggregation)
    )
    expected = np.zeros((4, 4))
    for weights in np.random.default_rng(0).dirichlet(np.ones(3), 30):
        places = standings.varied(weights=dict(zip(standings.metrics, weights, strict=True))).place
        for method, place in enumerate(places):
            tied = (places == place).sum()
            expected[method, place - 1 : place - 1 + tied] += 1 / tied / 30
    np.testing.assert_allclose(
        robustness.smaa(standings, n_draws=30).acceptability, expected[standings.order], atol=1e-9
    )


def test_weights_at_which_the_leader_changes():
    # Scaled, A is (1, 0.5) and B (0.75, 1): A leads once the first weight passes 2/3.
    scores = one_dataset([[1, 0.5], [0.75, 1], [0, 0]])
    change, smaa = robustness.smallest_weight_change(scores), robustness.smaa(scores)
    np.testing.assert_allclose(change.needed, [2 / 3, 1 / 3], atol=1e-4)
    assert change.then_first == (("A",), ("A",))
    np.testing.assert_allclose(smaa.acceptability[:, 0], [2 / 3, 1 / 3, 0], atol=0.02)
    np.testing.assert_allclose(smaa.central_weights[:, 0], [1 / 3, 5 / 6, np.nan], atol=0.02)
    influence = robustness.metric_influence(scores)
    assert influence.pareto_front == ("B", "A")
    np.testing.assert_allclose(influence.tau, [1 / 3, 1])


def test_agreement_equals_mcda_and_lists_what_cannot_run():
    scores = random_scores(6, 1)
    found = robustness.aggregation_agreement(scores)
    order = Standings(scores).order
    for setting, ranks in zip(found.settings, found.ranks, strict=True):
        np.testing.assert_array_equal(
            ranks,
            mcda.run(scores.values[:, 0, :, 0], ["higher_is_better"] * 3, method=setting).ranks[
                order
            ],
        )
    assert list(found.skipped) == ["comet"]
    assert (
        "only with saw"
        in robustness.aggregation_agreement(Standings(scores, Recipe(missing="available"))).skipped[
            "topsis"
        ]
    )


def test_each_setting_of_the_curve_is_a_real_comparison():
    scores = random_scores(4, 6, failed=0.1, absent=0.1)
    curve = robustness.specification_curve(scores, budget=60_000_000)
    assert 20 <= len(curve.settings) < curve.n_possible
    assert curve.lead_share.sum() == pytest.approx(1)
    for setting, ranks in zip(curve.settings, curve.ranks, strict=True):
        declared = (
            {"normalization": None, "scale": "declared"}
            if setting["normalization"] == "declared"
            else {}
        )
        places = {
            line.method: line.rank
            for line in compare(scores, quick=True, **setting | declared).ranking
        }
        assert [places[method] for method in curve.methods] == list(ranks)


def test_poolings_equal_their_definitions():
    scores = random_scores(5, 8, ["accuracy"])
    x = scores.values[..., 0, 0]
    z = (x - x.min(0)) / np.ptp(x, axis=0)
    found = {pool: Standings(scores, Recipe(pool=pool)).score for pool in POOLS}
    expected = {
        "mean": z.mean(1),
        "median": np.median(z, 1),
        "iqm": stats.trim_mean(z, 0.25, 1),
        "raw_mean": x.mean(1),
        "mean_rank": stats.rankdata(-x, axis=0).mean(1),
    }
    for pool, values in expected.items():
        np.testing.assert_allclose(found[pool], values, err_msg=pool)
    odds = 10 ** (np.ptp(found["elo"]) / 400)
    assert odds == pytest.approx(np.exp(np.ptp(found["bradley_terry"])))


def test_a_cycle_has_no_condorcet_winner():
    found = robustness.transitivity(
        Scores.from_array([[3, 1, 2], [2, 3, 1], [1, 2, 3]], ["r2"], methods="ABC")
    )
    assert (found.condorcet_winner, found.n_cycles, found.cycles) == (None, 1, (("A", "B", "C"),))
    assert (
        robustness.transitivity(
            Scores.from_array([[1, 1], [2, 2]], ["r2"], methods="AB")
        ).condorcet_winner
        == "B"
    )


def test_variance_split_recovers_planted_shares():
    rng, shares = np.random.default_rng(0), [0.1, 0.4, 0.3, 0.2]
    shapes = [(60, 1, 1, 1), (1, 80, 1, 1), (60, 80, 1, 1), (60, 80, 1, 3)]
    values = sum(
        np.sqrt(share) * stats.zscore(rng.normal(size=shape), axis=None)
        for share, shape in zip(shares, shapes, strict=True)
    )
    np.testing.assert_allclose(
        robustness.variance_split(Scores.from_array(values, ["r2"])).shares[0], shares, atol=0.02
    )


def test_work_beyond_the_budget_is_refused_and_quick_skips_all():
    scores = random_scores(4, 6)
    with pytest.raises(ValueError, match="budget"):
        robustness.smaa(scores, budget=10)
    assert compare(scores, quick=True).robustness is None
    found = compare(scores).robustness
    assert all(
        len(part.to_frame().columns) for name, part in vars(found).items() if name != "skipped"
    )
