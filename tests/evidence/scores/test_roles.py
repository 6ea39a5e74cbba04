"""Nothing that could change the verdict is guessed."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer_names
from sklearn.model_selection import HalvingGridSearchCV, RandomizedSearchCV, cross_validate
from sklearn.tree import DecisionTreeClassifier

import holdsup
from holdsup import InputError, cards, mcda
from tests.advice import followed
from tests.helpers import codes, tidy, wide

GOOD, POOR = np.linspace(0.85, 0.95, 8).round(3), np.linspace(0.6, 0.5, 8).round(3)


def rank(source, metrics=None, **options):
    return holdsup.compare(source, metrics, quick=True, **options)


def leader(source, metrics=None, **options):
    return rank(source, metrics, **options).verdict.leader


def asked(source, words, **options):
    """The result of each choice that a refusal offers."""
    with pytest.raises(InputError, match=words) as refused:
        rank(source, **options)
    return [followed("compare", source, options, fix) for fix in refused.value.fixes]


def leaders(results):
    return [result.verdict.leader for result in results]


def test_cross_validate_is_ranked_on_its_scores():
    X, y = load_iris(return_X_y=True)
    models = {"logistic": LogisticRegression(max_iter=500), "dummy": DummyClassifier()}
    for scoring in None, ["accuracy", "neg_log_loss"]:
        frames = [
            pd.DataFrame(cross_validate(m, X, y, scoring=scoring, return_train_score=True)).assign(
                model=name
            )
            for name, m in models.items()
        ]
        result = rank(pd.concat(frames))
        assert result.verdict.leader == "logistic"
        assert all(card["id"].startswith("test_") for card in result.settings["metrics"])
        assert result.settings["roles"]["fit_time"] == "cost"
        assert "5 folds" in result.read_as


def test_searches_by_halving_and_at_random():
    X, y = load_iris(return_X_y=True)
    tree = DecisionTreeClassifier(random_state=0)
    search = HalvingGridSearchCV(tree, {"max_depth": range(1, 10)}, random_state=0).fit(X, y)
    result = rank(search.cv_results_)
    assert len(result.ranking) == search.n_candidates_[-1]
    assert result.table.values.max() == pytest.approx(search.best_score_)
    from scipy.stats import randint

    search = RandomizedSearchCV(tree, {"max_depth": randint(1, 4)}, random_state=0).fit(X, y)
    assert len(rank(search.cv_results_).ranking) == 3


def test_costs_rank_only_if_asked_for_or_alone():
    frame = tidy(big=GOOD, small=POOR).assign(
        latency=np.repeat([9, 1], 8), price=np.repeat([5, 1], 8)
    )
    result = rank(frame)
    assert result.verdict.winner == "big"
    assert "Not ranked on: 'latency' and 'price' (cost)" in result.read_as
    assert leader(frame.drop(columns="accuracy")) == "small"
    together = rank(frame, ["accuracy", "latency", "price"])
    assert together.verdict.leader == "small"
    assert "On quality alone, without latency and price, big would be first" in str(together)
    unknown = frame.rename(columns={"accuracy": "charm"})
    assert leaders(asked(unknown, "which way 'charm' points")) == ["big", "small", "small"]


def test_a_narrow_range_is_not_stretched():
    frame = tidy(accurate=GOOD, coin=POOR)
    frame = frame.assign(runtime=np.repeat([100.1, 100], 8), memory=np.repeat([501, 500], 8))
    assert leader(frame, ["accuracy", "runtime", "memory"]) == "accurate"
    polarity = cards.polarities_for(["accuracy", "runtime", "memory"])
    assert mcda.run([[0.9, 100.1, 501], [0.5, 100, 500]], polarity).ranks.tolist() == [2, 1]
    close = tidy(a=GOOD + 0.001, b=GOOD).assign(f1=np.r_[POOR, GOOD])
    assert rank(close).table.normalized[:, 0, 0] == pytest.approx([0.45, 0.55])


def test_a_cost_of_zero_is_no_measurement():
    frame = tidy("runtime", a=np.r_[0, np.full(7, 5.0)], b=np.full(8, 2.0), c=np.full(8, 3.0))
    result = rank(frame)
    assert (result.verdict.exceptions, "zero_cost" in codes(result)) == ((), True)


def test_held_out_metrics_come_first():
    frame = tidy("val/acc", A=POOR, B=GOOD)
    frame["train/acc"] = frame["train/f1"] = np.r_[GOOD, POOR]
    assert leader(frame) == "B"
    assert leader(frame.assign(test_acc=np.r_[GOOD, POOR])) == "A"
    assert leader(frame.rename(columns={"val/acc": "acc_test"}), "test/acc") == "B"
    with pytest.raises(InputError, match="no metric 'test/acc'"):
        rank(frame, "test/acc")
    rows = pd.concat(
        [tidy(A=GOOD, B=POOR).assign(split="train"), tidy(A=POOR, B=GOOD).assign(split="test")]
    )
    assert leader(rows) == "B"


def test_a_metric_of_no_stated_split_beside_a_validated_one():
    frame = tidy("val_accuracy", A=POOR, B=GOOD).assign(accuracy=np.r_[GOOD, POOR])
    assert leaders(asked(frame, "training or of the test split")) == ["B", "A"]
    assert "readings_agree" in codes(rank(frame.assign(accuracy=frame.val_accuracy + 0.01)))


@pytest.mark.parametrize(
    ("name", "column"), [("ndcg@10", "ndcg@5"), ("f1_macro", "f1_micro"), ("auc", "teacher_auc")]
)
def test_a_name_matches_only_the_same_metric(name, column):
    with pytest.raises(InputError):
        rank(tidy(column, A=GOOD, B=POOR), name)


@pytest.mark.parametrize("heading", ["Size (B)", "#Samples", "classes", "n_features", "Params"])
def test_a_description_is_not_a_method_or_dataset(heading):
    frame = wide(A=POOR, B=GOOD).assign(**{heading: np.arange(2, 10)})
    assert rank(frame, "accuracy").table.methods == ("B", "A")
    board = {"model": ["A", "B"], heading: [70, 7], "MMLU": [50.5, 60.5], "ARC": [40.5, 50.5]}
    assert rank(board, "accuracy").table.datasets == ("ARC", "MMLU")


def test_values_that_do_not_fit_are_asked_about():
    frame = wide(A=POOR, B=GOOD, widgets=np.arange(100, 900, 100))
    assert leaders(asked(frame, "do not fit", metrics="points:higher")) == ["widgets", "B"]
    assert leader(frame, "accuracy", ignore="widgets") == "B"


def test_units_are_converted_or_refused(tmp_path):
    for name, time, unit in ("old", 900, "us"), ("new", 2, "ms"):
        runs = [{"name": f"b{i}", "real_time": time + i / 10, "time_unit": unit} for i in range(8)]
        (tmp_path / f"{name}.json").write_text(json.dumps({"context": {}, "benchmarks": runs}))
    options = {"method_from_filename": True, "dataset_col": "name"}
    assert rank(tmp_path, "real_time:lower", **options).verdict.winner == "old"
    frame = tidy("time", a=GOOD, b=POOR).assign(time_unit=np.repeat(["s", "cycles"], 8))
    with pytest.raises(InputError, match="cannot be converted"):
        rank(frame)


def test_a_summary_is_known_by_its_values():
    frame = wide(A=POOR, B=POOR + 0.1)
    assert leader(frame.assign(Average=GOOD), "accuracy") == "Average"
    assert rank(frame.assign(Average=POOR + 0.05), "accuracy").table.methods == ("B", "A")
    close = wide(A=POOR, B=GOOD, Average=GOOD - 0.02)[:6]
    between = asked(close, "may be a method", metrics="accuracy")
    assert [len(result.ranking) for result in between] == [2, 3]
    named = wide(A=POOR, B=GOOD).replace({"d0": "ALL"})
    assert "ALL" in rank(named, "accuracy").table.datasets


@pytest.mark.parametrize("status", ["KILLED", "TrialState.PRUNED", "timeout", "Failed", "crashed"])
def test_a_run_that_did_not_finish_failed(status):
    frame = tidy("loss", A=GOOD, B=POOR).assign(status=np.repeat(["FINISHED", status], 8))
    assert rank(frame).verdict.winner == "A"


def test_running_and_unknown_statuses():
    frame = tidy(A=POOR, B=GOOD, C=POOR - 0.1).assign(
        status=np.repeat(["done", "running", "done"], 8)
    )
    assert rank(frame).table.methods == ("A", "C")
    assert leaders(asked(frame.replace("running", "frozen"), "'frozen'")) == ["A", "B"]


def test_a_parent_run_is_skipped():
    frame = pd.DataFrame(
        {
            "run_id": ["p", "x", "y"],
            "params.model": ["best", "a", "b"],
            "metrics.accuracy": [0.99, 0.9, 0.8],
            "tags.mlflow.parentRunId": [None, "p", "p"],
        }
    )
    assert rank(frame).table.methods == ("a", "b")


def test_a_tracker_with_a_second_try_and_a_score_for_each_estimator():
    frame = pd.DataFrame(
        {
            "status": ["KILLED", "FINISHED", "FINISHED"],
            "tags.estimator_name": ["Forest", "Forest", "Tree"],
            "metrics.training_accuracy_score": [0.5, 0.95, 1.0],
            "metrics.Forest_score_held": [None, 0.9, None],
            "metrics.Tree_score_held": [None, None, 0.8],
        }
    )
    assert leaders(asked(frame, "which way 'metrics.score_held'")) == ["Forest", "Tree"]


def test_a_row_for_each_metric(tmp_path):
    across = {
        "Metric": ["Accuracy", "Log loss", "Time (s)"],
        "A": [0.8, 0.5, 1],
        "B": [0.9, 0.3, 9],
    }
    assert (leader(across), leader(pd.DataFrame(across).set_index("Metric").rename_axis(None))) == (
        "B",
        "B",
    )
    series = pd.concat(
        wide(A=POOR * k, B=GOOD * k).assign(metric=m) for k, m in [(1, "mae"), (9, "rmse")]
    )
    assert rank(series.rename(columns={"dataset": "unique_id"})).table.values.shape == (2, 8, 2)
    for name, accuracy in ("a", 0.8), ("b", 0.9):
        logged = {
            "epoch": 3,
            "eval_accuracy": accuracy,
            "eval_loss": 1 - accuracy,
            "steps": 1 / accuracy,
        }
        (tmp_path / f"{name}.json").write_text(json.dumps(logged))
    (result,) = asked(tmp_path, "which method")
    assert (result.verdict.leader, result.table.datasets) == ("b", ("all",))
    tidymodels = {
        "model": ["a", "b"],
        ".metric": "accuracy",
        "mean": [0.8, 0.9],
        "std_err": [0.2, 0.1],
    }
    assert leader(tidymodels) == "b"


def test_a_file_of_epochs_for_each_method(tmp_path):
    for name, curve in ("fast", [0.7, 0.8, 0.8]), ("slow", [0.1, 0.5, 0.9]):
        pd.DataFrame({"epoch": range(3), "val_acc": curve}).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    assert leaders(asked(tmp_path, "which method")) == ["slow"]


def test_an_unusual_heading_over_the_methods():
    frame = (
        tidy("charm", A=POOR, B=GOOD).rename(columns={"method": "contender"}).assign(nr=range(16))
    )
    assert leaders(asked(frame, "no column names the method")) == ["B", "A"]


@pytest.mark.parametrize("name", ["Improv.", "Δ", "vs. best"])
def test_a_row_or_column_of_changes_does_not_rank(name):
    rows = {"model": ["a", "b", "c", name], "recall": [".04", ".06", ".07", "+16.7%"]}
    if name == "vs. best":
        assert leaders(asked(rows, "written like a change")) == ["c", name]
        return
    assert leader(rows) == "c"
    assert leader(wide(A=POOR, B=GOOD).assign(**{name: "+12.5"}), "accuracy") == "B"


def test_arrows_give_directions():
    table = {"method": ["a", "b"], "AbsRel ↓": [0.2, 0.1], "δ<1.25 ↑": [0.8, 0.9]}
    assert rank(table).read_as.endswith("AbsRel ↓, lower is better; δ<1.25 ↑, higher is better.")


def test_words_and_units_in_cells():
    result = rank(wide(A=["OOM", *GOOD[1:]], B=POOR), "accuracy")
    assert result.table.failed[0, :, 0].tolist() == [True] + [False] * 7
    times = {"model": ["a", "b", "c"], "latency": ["850 ms", "1.2 s", "400 ms"]}
    assert rank(times).table.values.ravel().tolist() == [400, 850, 1200]


def test_more_than_a_thousand_methods_keep_the_pairs_that_are_used():
    rng = np.random.default_rng(0)
    values = np.linspace(0.9, 0.1, 1100)[:, None] + rng.normal(0, 0.01, (1100, 30))
    result = rank(holdsup.Scores.from_array(values, ["accuracy"]), test="sign")
    assert len(result.pairs) < 2200 and "pairs_not_stored" in codes(result)
    last = result.ranking[-1]
    assert last.rank_set[0] > 900
    assert result.objections(last.method)[0].startswith(f"{last.method} is beaten by method")


def test_a_message_of_error_marks_a_failed_run():
    frame = tidy("mae", A=POOR, B=0 * POOR).assign(error=np.repeat(["", "CUDA out of memory"], 8))
    assert leader(frame) == "A"


def test_a_second_label_among_the_scores():
    frame = pd.concat(wide(A=POOR * h, B=GOOD * h).assign(Horizon=96 * h) for h in (1, 2))
    results = asked(frame, "'Horizon' tells the rows", metrics="mse")
    assert [result.table.values.shape[:2] for result in results] == [(2, 16), (2, 8)]


def test_margins_over_unequal_counts_of_runs():
    runs = pd.concat([tidy(A=GOOD, B=POOR), tidy(A=GOOD)[:3]])
    table = runs.pivot_table("accuracy", "dataset", "method", margins=True)
    assert rank(table, "accuracy").table.values.shape[:2] == (2, 8)


def test_folds_must_be_shared_and_seeds_need_not():
    theirs = pd.concat(tidy(theirs=v).assign(fold=k) for k, v in enumerate([GOOD, POOR, POOR]))
    frame = pd.concat([theirs, tidy(mine=GOOD - 0.02).assign(fold=0)])
    assert rank(frame).verdict.winner == "theirs"
    assert leader(frame.rename(columns={"fold": "seed"})) == "mine"


def test_training_steps_are_not_repeats():
    curves = {"fast": [0.7, 0.8, 0.81, 0.82], "slow": [0.2, 0.4, 0.7, 0.9]}
    frame = pd.concat(
        tidy(**{name: np.full(8, value)}).assign(iteration=step)
        for name, values in curves.items()
        for step, value in enumerate(values)
    )
    assert leaders(asked(frame, "training steps")) == ["slow", "fast"]
    assert leaders(asked(frame.rename(columns={"iteration": "epoch"}), "same run")) == ["slow"]


def test_repeats_are_seldom_taken_for_steps():
    rng, refused = np.random.default_rng(0), 0
    index = pd.MultiIndex.from_product(
        [list("ab"), list("xyz"), range(5)], names=["method", "dataset", "iteration"]
    )
    for _ in range(100):
        try:
            holdsup.read_scores(index.to_frame(index=False).assign(accuracy=rng.random(30)))
        except InputError:
            refused += 1
    assert refused <= 3


def test_a_method_on_few_datasets_is_provisional():
    result = rank(wide(A=GOOD, B=POOR, once=np.r_[0.99, np.full(7, np.nan)]), "accuracy")
    assert [(r.method, r.provisional) for r in result.ranking] == [
        ("A", False),
        ("B", False),
        ("once", True),
    ]
    assert "provisional" in result.verdict.paragraphs[0]
    assert leader(wide(A=GOOD, B=POOR, half=np.r_[[0.99] * 4, [np.nan] * 4]), "accuracy") == "half"


def test_rows_and_files_that_nothing_tells_apart(tmp_path):
    frame = pd.concat([tidy(A=GOOD, B=POOR), tidy(A=GOOD + 0.01, B=POOR)])
    (seeds,) = asked(frame, "same run")
    assert "2 seeds" in seeds.read_as
    for name, rows in tidy(A=GOOD, B=POOR).groupby("dataset"):
        rows.drop(columns="dataset").to_csv(tmp_path / f"{name}.csv", index=False)
    assert asked(tmp_path, "same run")[0].ranking == rank(tidy(A=GOOD, B=POOR)).ranking


def test_all_that_is_missing_is_asked_for_at_once():
    frame = wide(A=GOOD, B=POOR).rename(columns={"dataset": "thing"})
    results = asked(frame, "which method or dataset")
    assert leaders(results)[:2] == ["A", "B"]


@pytest.mark.parametrize(
    ("heading", "polarity"),
    [
        *(
            (name, "lower")
            for name in (
                "loss",
                "nll",
                "FID",
                "cer",
                "wape",
                "top5_error",
                "Time (s)",
                "RMSE ↓",
                "price",
                "Percent_incorrect",
                "Root_mean_squared_error",
            )
        ),
        *(
            (name, "higher")
            for name in (
                "psnr",
                "ssim",
                "pass@10",
                "acc_norm",
                "resolved",
                "win_rate",
                "mAP50",
                "recall@20",
                "ndcg_at_10",
                "c_index",
                "top5_accuracy",
                "Percent_correct",
                "Area_under_ROC",
            )
        ),
    ],
)
def test_usual_headings_have_a_card(heading, polarity):
    assert cards.get_card(heading).polarity == f"{polarity}_is_better"


def test_every_scorer_of_scikit_learn_has_a_card():
    assert {cards.get_card(name).polarity for name in get_scorer_names()} == {"higher_is_better"}


def test_names_that_are_not_what_they_seem():
    frame = tidy(A=GOOD, B=POOR).assign(precision=np.repeat([16, 32], 8), SE=np.r_[POOR, GOOD])
    assert rank(frame).table.metrics[0].id == "accuracy" and len(rank(frame).table.metrics) == 1
    assert leaders(asked(frame, "sensitivity or a squared error", metrics="SE")) == ["B", "A"]
