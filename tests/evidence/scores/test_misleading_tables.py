"""Tables that would give a confident wrong answer if they were taken at face value."""

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup import InputError, compare, read_scores
from tests.helpers import codes, tidy, wide

GOOD, POOR = [0.21, 0.35, 0.18, 0.4], [0.33, 0.38, 0.3, 0.52]


def test_a_negated_loss_needs_its_direction():
    table = tidy("test_rmse", good=np.negative(GOOD), poor=np.negative(POOR))
    with pytest.raises(InputError, match="metrics='test_rmse:higher'"):
        compare(table)
    assert "negated" in codes(compare(table, "test_rmse:lower"))
    assert compare(table, "test_rmse:higher").verdict.leader == "good"
    assert compare(table.rename(columns={"test_rmse": "neg_rmse"})).verdict.leader == "good"
    with pytest.raises(InputError, match="metrics='neg_rmse:lower'"):
        compare(tidy("neg_rmse", good=GOOD, poor=POOR))


def test_an_impossibly_good_value_is_refused_and_an_impossibly_bad_one_noted():
    with pytest.raises(InputError, match="row 5: rmse -1 for 'poor' on 'd0' is better than"):
        compare(tidy("rmse", good=GOOD, poor=[-1, *POOR[1:]]))
    assert "out_of_range" in codes(compare(tidy(a=GOOD, b=[-1, *POOR[1:]])))


def test_a_run_marked_as_failed_gains_nothing_from_its_value():
    table = tidy("rmse", good=GOOD, poor=[0] * 4).assign(Status=["ok"] * 4 + ["FAILED"] * 4)
    result = compare(table)
    assert (result.verdict.leader, result.ranking[0].firsts) == ("good", 4)


def test_a_fraction_among_percentages():
    with pytest.raises(InputError, match=r"0.962 for 'b' on 'd0' looks like a fraction"):
        compare(wide(a=[94.1, 80], b=[0.962, 85]), "accuracy")
    assert compare(wide(a=[94.1, 80], chance=[0.1, 10]), "accuracy").verdict.leader == "a"


def test_rows_need_no_names():
    table = pd.DataFrame({"svm": POOR, "tree": GOOD, "knn": GOOD})
    assert read_scores(table, "auc", rows="datasets").values.shape[:2] == (3, 4)
    years = table.assign(svm=range(2020, 2024)).rename(columns={"svm": "year"})
    assert read_scores(years, "auc", rows="datasets").datasets[0] == "2020"
    with pytest.raises(InputError, match="'svm' may name the datasets"):
        read_scores((100 * table).astype(int), "auc", rows="datasets")


@pytest.mark.parametrize(
    "name",
    ["Avg. Acc", "Avg ⬆️", "Geomean", "Wins", "# Best", "Friedman rank", "Mean ± std", "p-value"],
)
def test_summary_rows(name):
    table = wide(a=GOOD, b=POOR).replace({"d3": name})
    assert read_scores(table, "auc").datasets == ("d0", "d1", "d2")


def test_values_decide_whether_a_name_with_mean_in_it_is_a_summary():
    table = wide(a=[1, 2, 6, 3], b=[2, 3, 7, 4], TIES=[5, 5, 2, 4])
    assert len(read_scores(table.replace({"d3": "UCR mean"}), "rmse").datasets) == 3
    real = table.replace({"d0": "Total-Text", "d1": "meanings"}).rename(
        columns={"a": "Mean Teacher"}
    )
    assert read_scores(real, "rmse").values.shape[:2] == (3, 4)


@pytest.mark.parametrize("heading", ["WER ↓", "FID (lower is better)", "WikiText PPL"])
def test_a_leaderboard_column_that_points_the_other_way(heading):
    table = {"model": ["a", "b"], "MMLU": [70, 60], "GSM8K": [50, 40], heading: [3, 9]}
    with pytest.raises(InputError, match=r"other way.*ignore="):
        read_scores(table, "accuracy")
    assert read_scores(table, "accuracy", exclude=heading).datasets == ("GSM8K", "MMLU")


def test_spreads_are_not_methods():
    table = wide(**{"A": GOOD, "A std": [0.01] * 4, "B_mean": POOR, "B_sd": [0.02] * 4})
    assert read_scores(table, "rmse").methods == ("A", "B_mean")


def test_a_markdown_table(tmp_path):
    path = tmp_path / "table.md"
    path.write_text("| dataset | a | b |\n|:---|---:|---:|\n| x | 1 | 2 |\n| y | 3 | 4 |\n")
    assert read_scores(path, "rmse").values.ravel().tolist() == [1, 3, 2, 4]


def test_tiny_scores_do_not_pass_for_the_mean_of_the_others():
    values = np.random.default_rng(0).uniform(1e-7, 2e-7, (4, 8))
    table = wide(**dict(zip(["a", "b", "c", "seed-avg net"], values, strict=True)))
    assert len(holdsup.compare(table, "rmse", quick=True).ranking) == 4
