import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import TypeAdapter

from benchmarks.simulate_tree import METHODS, benchmark, first_splits, share_helping
from holdsup import rankings as rk
from holdsup.arrays import plain
from holdsup.errors import InputError
from holdsup.io.features import read_new_features
from holdsup.learn import (
    Explanation,
    Feature,
    Features,
    bradley_terry_tree,
    explain_rankings,
    recommend,
)
from holdsup.learn.rank_predictor import RankPredictor
from holdsup.plots.tree import BradleyTerryTreeDisplay


def explained(y, features, methods=METHODS):
    return explain_rankings(y, methods, features.datasets, features)


def described(values, levels=None):
    column = Feature("x", np.asarray(values, dtype=float), levels)
    return Features(tuple(map(str, range(len(values)))), (column,))


def two_orders(first):
    return np.where(np.asarray(first)[:, None], [1, 2, 3], [3, 2, 1])


@pytest.fixture(scope="module")
def reversal():
    y, features = benchmark(0, 60, "reversal")
    return y, features, explained(y, features)


@pytest.mark.parametrize(
    ("datasets", "truth"),
    [(12, "one order"), (40, "equal methods"), (40, "two run on small datasets only")],
)
def test_the_tree_rarely_splits_noise(datasets, truth):
    assert np.mean([name is not None for name in first_splits(datasets, truth, 200)]) <= 0.07


@pytest.mark.parametrize(
    ("truth", "name"), [("reversal", "size"), ("reversal by category", "kind")]
)
def test_the_tree_finds_a_planted_reversal(truth, name):
    assert np.mean([found == name for found in first_splits(40, truth, 50)]) >= 0.9


def test_leaves_hold_the_datasets_and_worths_that_their_conditions_say(reversal):
    y, features, result = reversal
    root = result.tree.nodes[0]
    small = features.columns[0].values <= root.split.threshold
    for child, side in zip(root.children, (small, ~small), strict=True):
        node = result.tree.nodes[child]
        assert set(node.datasets) == set(np.array(features.datasets)[side])
        assert_allclose(node.scores, rk.bradley_terry(y[side]).scores, atol=1e-9)
    assert_allclose(result.to_frame().groupby("leaf").worth.sum(), 1)


def test_a_clean_split_has_a_round_threshold_and_a_note_on_unbeaten_methods():
    x = np.r_[np.arange(10) + 403.7, np.arange(10) + 611.3]
    tree = bradley_terry_tree(two_orders(x < 500), "ABC", described(x))
    assert [leaf.conditions for leaf in tree.leaves] == [("x ≤ 500",), ("x > 500",)]
    assert [note.code for note in tree.notes] == ["tree_regularized"]
    assert all((leaf.high > leaf.low).all() for leaf in tree.leaves)


@pytest.mark.parametrize("levels", [4, 14])
def test_levels_are_grouped_whatever_their_order(levels):
    x, names = np.arange(56) % levels, tuple("abcdefghijklmn")[:levels]
    split = bradley_terry_tree(two_orders(x % 2), "ABC", described(x, names)).nodes[0].split
    assert {split.left_levels, split.right_levels} == {names[::2], names[1::2]}


def test_no_leaf_is_smaller_than_five_and_a_cut_short_tree_says_so():
    x = np.arange(40)
    tree = bradley_terry_tree(two_orders(x < 4), "ABC", described(x))
    assert min(len(leaf.datasets) for leaf in tree.leaves) == 5
    tree = bradley_terry_tree(two_orders(abs(x - 20) < 8), "ABC", described(x), max_depth=1)
    assert "tree_depth" in [note.code for note in tree.notes]


def test_too_few_datasets_claim_nothing():
    x = np.arange(9)
    result = explained(two_orders(x < 4), described(x), "ABC")
    assert len(result.tree.nodes) == 1 and result.notes[0].code == "tree_untested"
    assert not result.prediction.helps and "It takes 10 datasets" in result.prediction.text


@pytest.mark.parametrize("row", [[1, 2, 3], [1, 1, 1], [1, np.nan, 2]])
def test_datasets_that_all_agree_need_no_features(row):
    result = explained([row] * 20, described(np.arange(20)), "ABC")
    assert len(result.tree.nodes) == 1 and not result.prediction.helps


@pytest.mark.parametrize("truth", ["reversal", "ties and gaps"])
def test_order_and_names_change_nothing(truth):
    y, features = benchmark(1, 40, truth)
    features = replace(
        features, columns=features.columns[1::2] if "ties" in truth else features.columns
    )
    rows, columns = (np.random.default_rng(0).permutation(size) for size in y.shape)
    first = explained(y, features)
    second = explained(
        y[rows][:, columns], replace(features.take(rows), datasets=features.datasets)
    )
    assert first.prediction == second.prediction
    assert_array_equal([n.p for n in first.tree.nodes], [n.p for n in second.tree.nodes])


def test_a_held_out_forecast_never_uses_the_datasets_own_votes():
    # Each dataset alone ranks its pair, so nothing can be known of it from the others.
    y = np.full((12, 24), np.nan)
    y[np.arange(24) // 2, np.arange(24)] = [1, 2] * 12
    forecast, pooled, with_all = RankPredictor(y, described(np.arange(12)), 0).held_out_taus()
    assert_array_equal(pooled, 0)
    assert_array_equal(forecast, 0)
    assert_array_equal(with_all, 1)


def test_the_pooled_tau_equals_a_plain_leave_one_out(reversal):
    y, _, result = reversal
    pooled = [np.delete(y, row, axis=0).sum(axis=0) for row in range(len(y))]
    signs = [np.sign(r[:, :, None] - r[:, None]) for r in (y, np.array(pooled))]
    assert result.prediction.tau_pooled == pytest.approx((signs[0] * signs[1]).sum() / 60 / 30)
    assert result.prediction.helps


def test_noise_does_not_help_even_when_leaving_out_tips_the_pooled_order():
    assert share_helping(20, "two equal methods", 15) <= 0.07
    tipped = explained(
        two_orders(np.random.default_rng(0).permutation(30) < 15), described(range(30)), "ABC"
    )
    assert tipped.prediction.tau_pooled == -1 and not tipped.prediction.helps


def test_recommend_follows_the_features_after_a_trip_through_json(reversal):
    y, features, result = reversal
    stored = TypeAdapter(Explanation).validate_python(
        json.loads(json.dumps(plain(result), allow_nan=False))
    )
    assert plain(stored) == plain(result)
    table = features.to_frame()[:2].assign(size=[20, 1e12])
    advice = recommend(stored, y, read_new_features(table, stored.features), np.arange(6))
    assert advice.from_features and [note.code for note in advice.notes] == ["feature_out_of_range"]
    assert (rk.tau_between(advice.rankings, [range(6), range(6, 0, -1)]) > 0.5).all()
    assert advice.to_frame()["rank"].tolist() == [1, 2, 3, 4, 5, 6] * 2


def test_recommend_falls_back_to_the_pooled_order_and_says_so():
    y, features = benchmark(0, 30, "one order")
    advice = recommend(explained(y, features), y, features.take([0, 1]), [2.5, 1, 2.5, 4, 5, 6])
    assert not advice.from_features and "pooled order, the same for every" in advice.text
    assert_array_equal(advice.rankings, [[2, 1, 2, 3, 4, 5]] * 2)


def test_a_new_level_is_averaged_over_the_known_ones():
    x = np.arange(40) % 4 == 0
    y = two_orders(x)
    result = explained(y, described(x, ("common", "rare")), "ABC")
    advice = recommend(result, y, described([0, 1], ("rare", "unheard of")), [3, 2, 1])
    assert_allclose(advice.mean_ranks, [[1, 2, 3], y.mean(axis=0)], atol=0.05)
    assert advice.notes[0].code == "feature_new_level"


def test_mismatched_input_is_refused(reversal):
    y, features, result = reversal
    with pytest.raises(InputError, match="no features for 1 dataset: 'new'"):
        explain_rankings(y[:1], METHODS, ["new"], features)
    with pytest.raises(InputError, match="a row for each of 60 datasets"):
        bradley_terry_tree(y[1:], METHODS, features)
    with pytest.raises(InputError, match="alpha must"):
        bradley_terry_tree(y, METHODS, features, alpha=5)
    with pytest.raises(InputError, match="numeric feature 'size'"):
        recommend(result, y, described([1]), np.arange(6))


def test_stored_results_load_without_scikit_learn():
    code = (
        "import sys; from holdsup.learn import Explanation, Recommendation;"
        "print({'scipy', 'sklearn', 'numba', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_display_shows_each_split_and_each_leafs_worths(reversal):
    tree = reversal[2].tree
    display = BradleyTerryTreeDisplay(tree).plot()
    texts = [text.get_text() for text in display.ax_.texts]
    assert set(tree.nodes[0].split.sides) <= set(texts) and any("size" in t for t in texts)
    for ax, leaf in zip(display.leaf_axes_, tree.leaves, strict=True):
        drawn = np.concatenate([line.get_xdata() for line in ax.lines[1:]])
        assert_allclose(np.sort(drawn), np.sort(leaf.scores))


def test_the_display_keeps_many_long_names_inside_the_figure():
    x = np.arange(20)
    y = np.where(x[:, None] < 10, np.arange(1, 41), np.arange(40, 0, -1))
    names = [f"_a rather long $name$ for method {index}" for index in range(40)]
    display = BradleyTerryTreeDisplay.from_rankings(y, names, described(x))
    display.figure_.canvas.draw()
    labels = display.leaf_axes_[0].get_yticklabels()
    boxes = [label.get_window_extent() for label in labels]
    assert {names[0], names[-1]} <= {label.get_text().replace("\\", "") for label in labels}
    assert len(boxes) == 25 and all(box.x0 >= 0 and box.count_overlaps(boxes) == 1 for box in boxes)
