import numpy as np
import pytest
from pymcdm import methods, normalizations, weights
from pymcdm.methods.comet_tools import MethodExpert
from scipy import special, stats

from holdsup import cards, mcda
from holdsup.mcda.aggregate import AGGREGATIONS
from holdsup.mcda.weights import MEREC_FLOOR, WEIGHTINGS

UP, DOWN = "higher_is_better", "lower_is_better"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def problem(seed):
    rng = np.random.default_rng(seed)
    return rng.uniform(1, 9, (7, 4)), rng.dirichlet(np.ones(4)), np.array([1, -1, 1, -1])


@pytest.mark.parametrize("seed", range(5))
def test_aggregations_equal_pymcdm(seed):
    x, w, types = problem(seed)
    peers = {
        "saw": methods.WSM(normalizations.minmax_normalization)(x, w, types, validation=False),
        "topsis": methods.TOPSIS()(x, w, types),
        "vikor": -methods.VIKOR()(x, w, types),
        "promethee_ii": methods.PROMETHEE_II("usual")(x, w, types),
        "comet": methods.COMET(
            np.column_stack([x.min(0), x.max(0)]),
            MethodExpert(
                methods.WSM(normalizations.minmax_normalization),
                w,
                types,
            ),
        )(x),
    }
    for name, expected in peers.items():
        np.testing.assert_allclose(
            mcda.run(x, [UP, DOWN] * 2, w, name).composite, expected, atol=1e-12, err_msg=name
        )


@pytest.mark.parametrize("seed", range(5))
def test_weights_equal_pymcdm(seed):
    x = problem(seed)[0]
    z = mcda.run(x, [UP] * 4, bounds=[(0, 10)] * 4).normalized
    assert z.min() > MEREC_FLOOR
    peers = {
        "entropy": weights.entropy_weights(z),
        "std": weights.standard_deviation_weights(z),
        "merec": weights.merec_weights(z, np.ones(4)),
    }
    for name, expected in peers.items():
        np.testing.assert_allclose(
            mcda.run(x, [UP] * 4, name, bounds=[(0, 10)] * 4).weights, expected
        )
    np.testing.assert_allclose(mcda.run(x, [UP] * 4, "critic").weights, weights.critic_weights(x))


def test_normalizations_follow_their_formulas():
    x = np.array([1.0, 2, 2, 8])

    def scaled(name, polarity=UP, values=x, **context):
        return mcda.run(
            np.array(values)[:, None], polarity, normalization=[name], **context
        ).normalized[:, 0]

    np.testing.assert_allclose(scaled("min_max", DOWN, bounds=[(0, 10)]), 1 - x / 10)
    np.testing.assert_allclose(scaled("log_min_max"), np.log2(x) / 3)
    np.testing.assert_allclose(scaled("log_min_max", DOWN, [0, 1, 2]), [1, 0.5, 0])
    np.testing.assert_allclose(scaled("rank"), (stats.rankdata(x) - 1) / 3)
    np.testing.assert_allclose(scaled("zscore", DOWN), special.expit(-stats.zscore(x)))
    np.testing.assert_allclose(
        scaled("baseline_relative", baselines=[1.5]), np.clip((x - 1.5) / 6.5, 0, 1)
    )
    np.testing.assert_allclose(scaled("baseline_relative", baselines=[9]), 0)
    np.testing.assert_allclose(scaled(None, "target_value", targets=[2]), 1 - abs(x - 2) / 6)
    for name in "min_max", "log_min_max", "rank", "zscore":
        assert scaled(name, values=[0.1, 0.1, 0.1]).tolist() == [0.5] * 3


def test_rounding_does_not_break_a_tie():
    assert mcda.run(
        [[0.1, 0.2, 0.3], [0.3, 0.2, 0.1]], [UP] * 3, bounds=[(0, 1)] * 3
    ).ranks.tolist() == [1, 1]


def test_constant_metrics_and_zero_over_zero():
    assert mcda.run([[1, 0], [2, 0], [3, 0]], [UP] * 2, method="topsis").composite.tolist() == [
        0,
        0.5,
        1,
    ]
    np.testing.assert_allclose(
        mcda.run([[1, 5, 3], [2, 5, 1], [3, 5, 2]], [UP] * 3, "critic").weights, [0.5, 0, 0.5]
    )
    assert mcda.run([[1, 0, 0], [0, 1, 1]], [UP] * 3, method="vikor").composite.tolist() == [
        -0.5,
        0,
    ]
    for name in WEIGHTINGS:
        assert mcda.run(np.ones((3, 2)), [UP] * 2, name).weights.tolist() == [0.5, 0.5]


def test_missing_policies():
    x = [[1, np.nan], [0, 1], [0.5, 0]]
    first = {
        policy: mcda.run(x, [UP] * 2, missing=policy).composite[0]
        for policy in ("worst", "impute", "available")
    }
    assert first == {"worst": 0.5, "impute": 0.75, "available": 1}
    with pytest.raises(ValueError, match="missing"):
        mcda.run(x, [UP] * 2)
    with pytest.raises(ValueError, match="only with saw"):
        mcda.run(x, [UP] * 2, method="topsis", missing="available")


@pytest.mark.parametrize("method", AGGREGATIONS)
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_a_stack_equals_its_matrices(method, weighting):
    stack = np.random.default_rng(1).integers(0, 5, (2, 3, 6, 3))
    together = mcda.run(stack, [UP, DOWN, UP], weighting, method)
    for index in np.ndindex(2, 3):
        np.testing.assert_allclose(
            together.composite[index],
            mcda.run(stack[index], [UP, DOWN, UP], weighting, method).composite,
            atol=1e-12,
        )
    assert len(together.to_frame()) == 36


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": [(0, 1)]}, "outside its bounds"),
        ({"weights": [-1]}, "negative"),
        ({"weights": {"b": 1}, "metric_ids": ["a"]}, "must name each"),
        ({"method": "topsys"}, "one of"),
        ({"normalization": ["rank", "rank"]}, "1 entries"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        mcda.run([[1], [2]], UP, **options)


def test_ahp_recovers_consistent_weights():
    true = np.array([0.5, 0.3, 0.2])
    found = mcda.ahp_weights(true[:, None] / true)
    np.testing.assert_allclose(mcda.run(np.eye(3), [UP] * 3, found).weights, true)
    assert found.consistency_ratio == pytest.approx(0, abs=1e-9)
    assert mcda.ahp_weights([[1, 5, 1 / 5], [1 / 5, 1, 5], [5, 1 / 5, 1]]).consistency_ratio > 1


def test_declared_bounds_do_not_depend_on_the_rivals():
    x, ids = np.array([[0.9, 0.7], [0.8, 0.75], [0.85, 0.5], [0.1, 0.6]]), ["acc", "AUROC"]

    def first_two(rows, scale):
        return mcda.run(
            x[:rows], cards.polarities_for(ids), **mcda.registry_context(ids, scale=scale)
        ).composite[:2]

    assert first_two(3, "observed").argmax() != first_two(4, "observed").argmax()
    np.testing.assert_allclose(
        [first_two(3, "declared"), first_two(4, "declared")], [[0.8, 0.775]] * 2
    )


def test_cards(tmp_path):
    assert cards.polarities_for(["Log Loss", "val/acc", "neg_mean_squared_error"]) == [DOWN, UP, UP]
    assert [cards.find_card(name) for name in ("score", "value", "train_step", "std_test_auc")] == [
        None
    ] * 4
    assert all(
        cards.find_card(name) == card
        for card in cards.all_cards()
        for name in (card.id, *card.aliases)
    )
    path = tmp_path / "cards.yaml"
    path.write_text("- {id: accuracy, polarity: lower_is_better, range: [0, null]}")
    assert cards.polarities_for(["accuracy"], cards.load_cards(path)) == [DOWN]
    path.write_text("- {id: x, polarity: lower_is_better, rnage: [0, 1]}")
    with pytest.raises(ValueError, match="rnage"):
        cards.load_cards(path)
