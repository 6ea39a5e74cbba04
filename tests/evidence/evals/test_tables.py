"""Scores by question in the layouts that people keep them in."""

import json

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup import InputError
from tests.helpers import codes

RIGHT = (np.random.default_rng(0).random((3, 60)) < [[0.85], [0.55], [0.4]]) * 1
MODELS, ITEMS = ["a", "b", "c"], [f"q{i}" for i in range(60)]
WIDE = pd.DataFrame(RIGHT, pd.Index(MODELS, name="model"), pd.Index(ITEMS, name="question_id"))
LONG = WIDE.stack().rename("score").reset_index()


def evals(source, **options):
    return holdsup.compare_evals(source, quick=True, **options)


def figures(result):
    return [(r.method, round(r.score, 9)) for r in result.ranking], [
        round(p.p, 9) for p in result.pairs
    ]


def nested(leaf):
    return {m: {q: leaf(int(WIDE.loc[m, q])) for q in ITEMS} for m in MODELS}


FRAMES = {
    "models across": WIDE.T.reset_index().assign(difficulty=np.arange(60) % 5, text="why?"),
    "models across, with suffixes": WIDE.T.add_suffix("_correct").reset_index(),
    "questions across": WIDE.reset_index(),
    "words": LONG.assign(score=LONG.score.map({0: "Incorrect", 1: "correct"})),
    "task_id is the question": LONG.rename(columns={"question_id": "task_id", "score": "passed"}),
    "task is the question": LONG.rename(columns={"question_id": "task"}),
    "attempts": pd.concat([LONG.assign(epoch=1), LONG.assign(epoch=2)]),
    "attempts with no column": pd.concat([LONG.assign(reply=range(n, n + 180)) for n in (0, 180)]),
    "an id that numbers the rows": LONG.rename(columns={"question_id": "question"}).assign(
        id=LONG.index
    ),
    "a flag beside the models": WIDE.T.reset_index().assign(has_image=1),
    "costs beside the models": WIDE.T.reset_index().assign(a_latency=0.3, b_latency=0.99),
    "runs are the models": LONG.rename(columns={"model": "run"}),
    "metrics in rows": pd.concat(
        [LONG.assign(metric="latency", score=3), LONG.assign(metric="acc")]
    ),
    "blank for wrong": LONG.assign(score=LONG.score.where(LONG.score > 0)),
    "a cost first": LONG.assign(latency=2.5)[["model", "latency", "question_id", "score"]],
}
DOCUMENTS = {
    "model, question": nested(int),
    "question, model": WIDE.to_dict(),
    "records at the leaves": nested(lambda x: {"correct": bool(x), "answer_text": "B"}),
    "attempts in lists": nested(lambda x: [x, x]),
    "model, task, question": {m: {"t": own} for m, own in nested(int).items()},
    "lists of records": {
        m: own.drop(columns="model").to_dict("records") for m, own in LONG.groupby("model")
    },
    "plain lists": dict(zip(MODELS, RIGHT.tolist(), strict=True)),
}


@pytest.mark.parametrize("layout", FRAMES)
def test_frames(layout):
    ranking, p = figures(evals(FRAMES[layout]))
    assert ([(m[0], score) for m, score in ranking], p) == figures(evals(LONG))


@pytest.mark.parametrize("layout", DOCUMENTS)
def test_nested_json(layout, tmp_path):
    (tmp_path / "scores.json").write_text(json.dumps(DOCUMENTS[layout]))
    assert figures(evals(tmp_path / "scores.json")) == figures(evals(LONG))


def test_a_file_for_each_model(tmp_path):
    for model, own in LONG.groupby("model"):
        own.drop(columns="model").to_json(tmp_path / f"{model}.jsonl", orient="records", lines=True)
    assert figures(evals(tmp_path)) == figures(evals(LONG))


def test_tasks_count_once_and_subjects_by_their_questions():
    part = np.where(LONG.index % 60 < 10, "small", "large")
    by_task = LONG.groupby(["model", part]).score.mean()["a"].mean()
    assert evals(LONG.assign(task=part)).ranking[0].score == pytest.approx(by_task)
    for result in evals(LONG.assign(task=part), weigh="items"), evals(LONG.assign(subject=part)):
        assert result.ranking[0].score == pytest.approx(RIGHT[0].mean())
        assert result.table.datasets == ("large", "small")


def test_rows_that_a_model_lacks_are_asked_about_if_they_matter():
    skipped = LONG[(LONG.model != "c") | (LONG.score == 1) | (LONG.index % 9 == 0)]
    with pytest.raises(InputError, match="no score for c") as refused:
        evals(skipped)
    assert len(refused.value.fixes) == 2
    assert figures(evals(skipped, missing="wrong")) == figures(evals(LONG))
    assert "unanswered" in codes(evals(LONG.drop(LONG.index[LONG.score == 0][-1])))


def test_easy_questions_gain_a_model_nothing():
    easy = LONG[(LONG.model == "a") & (LONG.score == 1)].assign(model="lucky")
    result = evals(pd.concat([LONG[:60], easy]), missing="absent")
    assert result.pairs[0].here.difference == 0 and "not_asked" in codes(result)


def test_a_column_of_set_ups_is_not_averaged_over():
    both = pd.concat([LONG.assign(style="terse"), LONG.assign(style="long", score=1 - LONG.score)])
    with pytest.raises(InputError, match="differ in 'style'"):
        evals(both)
    assert evals(both, model_col=["model", "style"]).verdict.leader == "a / terse"


def test_ids_that_start_alike_and_move_together_are_grouped():
    rng = np.random.default_rng(1)
    wide = {m: rng.integers(0, 2, 30).repeat(10) for m in "ab"}
    result = evals({"instance_id": [f"repo{i // 10}-{i}" for i in range(300)], **wide})
    assert "30 groups by the start of 'instance_id'" in str(result.notes)


def test_tables_of_other_kinds_are_sent_on():
    totals = pd.DataFrame({"model": [*"aabb"], "task": [*"xyxy"], "accuracy": [0.9, 0.8, 0.7, 0.6]})
    for table in (
        totals,
        totals.pivot(index="model", columns="task", values="accuracy").reset_index(),
    ):
        with pytest.raises(InputError, match="holdsup rank"):
            evals(table)
    with pytest.raises(InputError, match="holdsup sites"):
        evals(WIDE.T.reset_index().assign(label=1))


def test_a_loss_needs_no_direction_and_an_unknown_score_does():
    assert evals(LONG.rename(columns={"score": "loss"})).verdict.leader == "c"
    with pytest.raises(InputError, match="which metric to rank on"):
        evals(LONG.rename(columns={"score": "toxicity"}))


def test_the_gate_needs_enough_questions_even_for_equal_answers():
    def objections(size):
        same = np.arange(size) % 2
        return evals({"id": range(size), "new": same, "old": same}).objections("new", 0.01)

    assert objections(400) and not objections(420)


def by_task(ids_differ):
    second = LONG.assign(question_id=LONG.question_id + "x" * ids_differ)
    return pd.concat([LONG.assign(task="s"), second.assign(task="t")])


@pytest.mark.parametrize("axes", [["model", "task"], ["task", "model"]])
@pytest.mark.parametrize("ids_differ", [True, False])
def test_two_axes_without_names_are_told_by_the_questions_or_asked_about(
    axes, ids_differ, tmp_path
):
    document = {}
    for (outer, inner), own in by_task(ids_differ).groupby(axes):
        (tmp_path / "files" / outer).mkdir(parents=True, exist_ok=True)
        own[["question_id", "score"]].to_csv(
            tmp_path / "files" / outer / f"{inner}.csv", index=False
        )
        document.setdefault(outer, {})[inner] = own.set_index("question_id").score.to_dict()
    (tmp_path / "all.json").write_text(json.dumps(document))
    for source, keys in (
        ("files", ["(folder)", "(file)"]),
        ("all.json", ["(outer key)", "(inner key)"]),
    ):
        if not ids_differ:
            with pytest.raises(InputError, match="the models may be"):
                evals(tmp_path / source)
        result = evals(
            tmp_path / source, model_col=None if ids_differ else keys[axes.index("model")]
        )
        assert figures(result)[0] == figures(evals(LONG))[0] and result.table.datasets == ("s", "t")


def test_tasks_on_different_scales_are_refused():
    table = by_task(True)
    with pytest.raises(InputError, match="run to 10 on t and to 1 on s"):
        evals(table.assign(score=table.score * np.where(table.task == "t", 10, 1)))


def test_neither_questions_as_headings_nor_folders_of_models_are_saved():
    table = WIDE.add_prefix("SECRET ").rename("/home/SECRET/{}".format).reset_index()
    assert "SECRET" not in evals(table).to_json()


def test_rank_names_the_command_for_questions_and_votes():
    with pytest.raises(InputError, match="holdsup evals"):
        holdsup.compare(LONG)
    votes = {"model_a": ["x", "y"], "model_b": ["y", "x"], "winner": ["x", "x"]}
    for compare in holdsup.compare, holdsup.compare_evals:
        with pytest.raises(InputError, match="holdsup battles"):
            compare(votes)


def test_a_gap_in_the_fullest_model_leaves_the_others_paired():
    easy = LONG[(LONG.model == "a") & (LONG.score == 1)].assign(model="lucky")
    result = evals(pd.concat([LONG[:60].drop(easy.index[0]), easy]), missing="absent")
    assert result.pairs[0].here.difference == 0


def test_the_gate_allows_for_rare_failures_among_graded_scores():
    marks = np.random.default_rng(0).uniform(0.7, 0.9, 50)
    result = evals({"id": range(50), "new": marks, "old": marks})
    assert result.objections("new", 0.05) and not result.objections("new", 0.07)


def test_a_model_that_the_baseline_beats_is_not_best():
    result = evals({"a": [1] * 90, "b": [1, 1, 0] * 30, "c": [1, 0, 0] * 30}, baseline="b")
    assert result.verdict.could_be_best == ("a",) == (result.verdict.winner,)
