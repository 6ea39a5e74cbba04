"""Logs that the harnesses wrote, and those logs changed to what else they can write."""

import json
import shutil
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import holdsup
from holdsup import InputError
from holdsup.streaming import Streams
from tests.helpers import codes

LOGS = Path(__file__).parents[2] / "fixtures" / "logs"
INSPECT = LOGS / "inspect"
TIME = "2025-01-0{}T10-00-00.5"


def evals(source, **options):
    return holdsup.compare_evals(source, quick=True, **options)


def scores(result):
    return {line.method: pytest.approx(line.score) for line in result.ranking}


def values(result):
    return {(e.method, e.site): e.value for e in result.estimates}


def saved(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def lm_eval(folder, model, tasks, day=1, arguments="", hashes=None, **more):
    """Results and samples, from each task's scores by question."""
    results = {}
    folder.mkdir(exist_ok=True)
    for task, own in tasks.items():
        error = np.std(own, ddof=1) / np.sqrt(len(own))
        results[task] = {"acc,none": np.mean(own), "acc_stderr,none": error}
        rows = (
            {"doc_id": at, "doc": {"text": "SECRET", "story": at // 5}, "resps": [], "acc": score}
            | {"doc_hash": hashes[at] if hashes else f"{task}{at}", "filter": "none"}
            for at, score in enumerate(own)
        )
        name = f"samples_{task}_{TIME.format(day)}.jsonl"
        (folder / name).write_text("\n".join(map(json.dumps, rows)))
    document = {"results": results, "config": {"model_args": f"pretrained={model}{arguments}"}}
    return saved(folder / f"results_{TIME.format(day)}.json", document | more)


def inspect_log(path, change):
    change(log := json.loads((INSPECT / "weak.json").read_text()))
    log["eval"]["eval_id"] = path.stem
    return saved(path, log)


@pytest.mark.parametrize(
    ("options", "task", "key"),
    [
        ({}, "pick", "acc,none"),
        ({}, "say", "exact_match,strict"),
        ({"filter": "upper"}, "say", "exact_match,upper"),
        ({"metrics": "f1"}, "pick_b", "f1,none"),
        ({"metrics": ["acc_norm"]}, "pick_a", "acc_norm,none"),
        ({"metrics": "word_perplexity"}, "text", "word_perplexity,none"),
    ],
)
def test_values_are_those_that_lm_eval_states(options, task, key):
    found = values(evals(LOGS / "lm-eval", **options))
    for file in LOGS.glob("lm-eval/*/results*"):
        stated = json.loads(file.read_text())
        assert found[stated["model_name"], task] == pytest.approx(stated["results"][task][key])


def test_a_group_counts_once_and_a_perplexity_not_at_all():
    result = evals(LOGS / "lm-eval")
    counted = [(t.name, t.subtasks, t.weight) for t in result.tasks.counted]
    assert counted == [("pick", 2, 0.5), ("say", 1, 0.5)]
    assert {each.task for each in result.tasks.aside} == {"text"}
    assert "exact_match (strict) on say" in result.read_as
    assert result.claims.here.test == "paired t-test"
    assert scores(evals(LOGS / "lm-eval", weigh="items"))["demo/large"] == (6 + 4) / 19
    assert evals(LOGS / "lm-eval", metrics="word_perplexity").verdict.leader == "demo/small"


@pytest.mark.parametrize("pattern", ["results*", "samples*", "*"])
def test_any_of_a_runs_files_brings_the_others(pattern):
    assert evals(sorted(LOGS.glob(f"lm-eval/*/{pattern}"))) == evals(LOGS / "lm-eval")


def test_samples_without_results_are_named_by_their_folder(tmp_path):
    shutil.copytree(LOGS / "lm-eval", tmp_path / "logs", ignore=shutil.ignore_patterns("results*"))
    assert values(evals(tmp_path / "logs"))["demo/small", "pick_b"] == 3 / 8


def test_samples_that_are_cut_give_way_to_the_total(tmp_path):
    for day, (model, right) in enumerate({"a": 30, "b": 20}.items(), 1):
        lm_eval(tmp_path, model, {"t": [1] * right + [0] * (40 - right)}, day)
    (file,) = tmp_path.glob("samples*01T*")
    file.write_text("\n".join(file.read_text().splitlines()[:3]))
    result = evals(tmp_path)
    assert scores(result) == {"a": 0.75, "b": 0.5}
    assert {"samples_incomplete", "totals_only"} <= codes(result)
    error = np.sqrt((0.75 * 0.25 + 0.25) / 39)
    assert result.pairs[0].here.high - 0.25 == pytest.approx(2.02 * error, rel=0.03)


def test_questions_are_paired_by_their_hash(tmp_path):
    own, hashes = [1, 0] * 20, [f"h{i}" for i in range(40)]
    lm_eval(tmp_path, "a", {"t": own}, 1, hashes=hashes)
    lm_eval(tmp_path, "b", {"t": own[::-1]}, 2, hashes=hashes[::-1])
    assert evals(tmp_path).pairs[0].here.high < 0.11
    lm_eval(tmp_path, "b", {"t": own}, 2, hashes=[f"other{i}" for i in range(40)])
    with pytest.raises(InputError, match="different questions under the id"):
        evals(tmp_path)


def test_runs_of_one_model_are_named_by_what_differs_and_no_text_leaks(tmp_path):
    tasks, logs = {"t": [1, 0] * 5}, tmp_path / "logs"
    lm_eval(logs, "/home/ann/m", tasks, 1, ",revision=a,api_key=SECRET1")
    lm_eval(logs, "/home/ann/m", tasks, 2, ",revision=b,api_key=SECRET2")
    lm_eval(logs, "n", tasks, 3, system_instruction="SECRET")
    lm_eval(logs, "n", tasks, 4)
    for day in 5, 6:
        lm_eval(logs, "o", tasks, day)
    result = evals(logs)
    plain = {name for name in scores(result) if "#" not in name}
    assert plain == {
        "m (revision=a)",
        "m (revision=b)",
        "n (system_instruction=none)",
        "o (run 1)",
        "o (run 2)",
    }
    assert not any(word in result.to_json() for word in ("SECRET", "ann/", str(tmp_path)))


def test_a_file_for_each_task_is_one_model(tmp_path):
    for day, (model, task) in enumerate([("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")], 1):
        lm_eval(tmp_path, model, {task: [1, 0, model == "a"] * 4}, day, **{"n-shot": {task: day}})
    assert scores(evals(tmp_path)) == {"a": 2 / 3, "b": 1 / 3}


def test_old_results_have_mmlu_as_one_task(tmp_path):
    for model, (subject, other) in {"a": (0.3, 0.8), "b": (0.4, 0.5)}.items():
        results = {f"hendrycksTest-s{i}": {"acc": subject, "acc_stderr": 0.05} for i in range(9)}
        results["piqa"] = {"ppl": 3, "acc": other, "acc_stderr": 0.01}
        saved(tmp_path / f"{model}.json", {"results": results, "versions": {}})
    result = evals(tmp_path)
    assert scores(result) == {"a": 0.55, "b": 0.45} and result.verdict.winner == "a"
    assert result.table.datasets == ("mmlu", "piqa")


def test_a_model_that_lacks_a_task(tmp_path):
    easy, hard = [1] * 18 + [0] * 2, [1] * 2 + [0] * 18
    lm_eval(tmp_path, "a", {"x": easy, "y": easy, "z": hard}, 1)
    lm_eval(tmp_path, "c", {"x": hard, "y": hard}, 3)
    lm_eval(tmp_path, "d", {"x": [1] * 20}, 4)
    lm_eval(tmp_path, "b", {"x": hard, "y": easy, "z": hard}, 2)
    result = evals(tmp_path)
    assert scores(result) == {"a": 0.9, "b": 0.5, "c": 0.1}
    assert {"tasks_not_shared", "models_unranked"} <= codes(result)
    assert "no result on some tasks" in result.objections("c", 0.99)[-1]
    lm_eval(tmp_path, "b", {"x": easy, "y": [0, *easy[1:]], "z": easy}, 2)
    with pytest.raises(InputError, match="With that, b is ahead") as refused:
        evals(tmp_path)
    assert len(refused.value.fixes) == 2


def test_a_field_of_the_documents_groups_questions(tmp_path):
    stories = np.random.default_rng(0).integers(0, 2, (2, 20)).repeat(5, axis=1)
    for day, model in enumerate("ab", 1):
        lm_eval(tmp_path, model, {"t": stories[day - 1].tolist()}, day)
    apart, grouped = (evals(tmp_path, cluster=c).pairs[0].here for c in ("none", "story"))
    assert grouped.high - grouped.low > 2 * (apart.high - apart.low)
    with pytest.raises(InputError, match="No sample has the field"):
        evals(tmp_path, cluster="chapter")


def test_inspect_in_both_formats():
    result = evals([INSPECT / "strong.eval", INSPECT / "weak.json"])
    stated = json.loads((INSPECT / "weak.json").read_text())["results"]["scores"]
    assert scores(result)["mockllm/weak"] == stated[0]["metrics"]["accuracy"]["value"]
    assert (result.tasks.attempts, result.tasks.counted[0].questions) == (2, 6)
    assert result.costs.cheapest == ("mockllm/weak",)
    close = evals(INSPECT / "weak.json", metrics="close")
    assert close.ranking[0].score == pytest.approx(stated[1]["metrics"]["mean"]["value"])
    with pytest.raises(InputError, match="a higher or a lower 'digits'"):
        evals(INSPECT / "weak.json", metrics="digits")


def test_inspect_errors_reducers_and_unfinished_logs():
    result = evals(INSPECT)
    # Inspect states 0.7 on the ten attempts that did not fail, and a pass@2 of 0.89.
    assert scores(result)["mockllm/flaky"] == 7 / 12
    assert scores(result)["mockllm/strong (epochs=3, temperature=none)"] == 10 / 18
    assert "mockllm/broken on sums (error)" in result.verdict.text
    assert {"unanswered", "totals_only"} <= codes(result)
    with pytest.raises(InputError, match="No run finished"):
        evals(INSPECT / "failed.eval")


def test_a_deflated_log_that_is_there_twice_counts_once(tmp_path):
    log = json.loads((INSPECT / "weak.json").read_text())
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("summaries.json", json.dumps(log.pop("samples")))
        archive.writestr("header.json", json.dumps(log))
    assert list(scores(evals([tmp_path, INSPECT / "weak.json"]))) == ["mockllm/weak"]


def test_a_reworded_prompt_is_paired_and_other_questions_are_not(tmp_path):
    def reworded(log, target=""):
        log["eval"]["model"] = "other"
        for sample in log["samples"]:
            sample["input"], sample["target"] = (
                f"Please {sample['input']}",
                sample["target"] + target,
            )

    logs = [INSPECT / "weak.json", inspect_log(tmp_path / "b.json", reworded)]
    assert evals(logs).tasks.counted[0].questions == 6
    inspect_log(tmp_path / "b.json", lambda log: reworded(log, "0"))
    with pytest.raises(InputError, match="different questions"):
        evals(logs)


def helm(folder, model, subject, right):
    def entry(instance, score, trial=0, split="test", **more):
        stat = {"name": {"name": "exact_match", "split": split}, "sum_squared": 0, "mean": score}
        return {"instance_id": instance, "train_trial_index": trial, "stats": [stat], **more}

    rows = [entry(f"id{i}", i < right + t, t) for i in range(10) for t in (0, 1)]
    rows += [entry("id0", 0, perturbation={"name": "typos"}), entry("id99", 1, split="valid")]
    name = f"mmlu:subject={subject},model={model}"
    spec = {"name": name, "scenario_spec": {"args": {"subject": subject}}}
    saved(folder / f"{model}{subject}" / "run_spec.json", spec | {"adapter_spec": {"model": model}})
    saved(folder / f"{model}{subject}" / "per_instance_stats.json", rows)


def test_helm_splits_trials_and_perturbations(tmp_path):
    for model, subject, right in ("a", "law", 7), ("a", "art", 5), ("b", "law", 1), ("b", "art", 3):
        helm(tmp_path, model, subject, right)
    result = evals(tmp_path)
    assert scores(result) == {"a": 0.65, "b": 0.25}
    assert result.table.datasets == ("mmlu:art", "mmlu:law")


def mteb(folder, model, revision, task, **subsets):
    test = [{"hf_subset": name, "main_score": score} for name, score in subsets.items()]
    scores = {"validation": [{"hf_subset": "en", "main_score": 0.0}], "test": test}
    document = {"dataset_revision": "x", "task_name": task, "scores": scores}
    saved(folder / f"org__{model}" / revision / f"{task}.json", document)


def test_mteb_subsets_and_revisions(tmp_path):
    for task in range(7):
        mteb(tmp_path, "a", "r1", f"T{task}", en=0.9, de=0.5 + task / 100)
        mteb(tmp_path, "b", "r1", f"T{task}", en=0.5, de=0.5)
    mteb(tmp_path, "b", "no_revision_available", "T0", en=0.5, de=0.5)
    result = evals(tmp_path)
    assert scores(result) == {"org/a": 0.715, "org/b": 0.5}
    assert (result.verdict.scope, result.verdict.winner) == ("beyond", "org/a")
    for task in range(7):
        mteb(tmp_path, "a", "r2", f"T{task}", en=0.1, de=0.1)
    assert scores(evals(tmp_path))["org/a (revision=r2)"] == 0.1


@pytest.mark.parametrize("path", [LOGS / "lm-eval", INSPECT / "weak.json", INSPECT / "hot.eval"])
def test_other_commands_name_this_one(path):
    with pytest.raises(InputError, match="holdsup evals"):
        holdsup.compare(path)
    with pytest.raises(InputError, match="holdsup evals"):
        holdsup.compare_predictions(path, predictions="acc")


@pytest.mark.parametrize("name", ["weak.json", "hot.eval"])
def test_a_log_that_is_cut_is_refused(name, tmp_path):
    whole = (INSPECT / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="saved whole"):
        evals(tmp_path)


@pytest.mark.parametrize("piece", [7, 64, 1000])
def test_streamed_json_is_that_of_the_standard_library(piece, monkeypatch):
    monkeypatch.setattr("holdsup.streaming._PIECE", piece)
    whole = json.loads((INSPECT / "weak.json").read_text())
    listed = [(k, x) for k, v in whole.items() for x in (v if isinstance(v, list) else [v])]
    assert list(Streams(lambda _: None).members(str(INSPECT / "weak.json"))) == listed


def test_a_large_log_is_not_held_in_memory(tmp_path):
    def padded(log):
        log["samples"] = [s | {"events": "x" * 50_000} for s in log["samples"]] * 60

    path = inspect_log(tmp_path / "large.json", padded)
    evals(INSPECT / "weak.json")
    tracemalloc.start()
    evals(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4


def test_the_folder_of_a_local_checkpoint_is_read(tmp_path):
    lm_eval(tmp_path / "__data__new", "/data/new", {"t": [1, 1, 0]})
    lm_eval(tmp_path / "org__old", "org/old", {"t": [1, 0, 0]})
    assert list(scores(evals(tmp_path))) == ["new", "org/old"]


@pytest.mark.parametrize(("first", "questions"), [(range(1, 4), 3), (range(1, 7), 6)])
def test_runs_that_differ_in_their_limit_are_shards_or_trials(first, questions, tmp_path):
    def cut_to(ids):
        def cut(log):
            log["samples"] = [sample for sample in log["samples"] if sample["id"] in ids]
            log["eval"]["config"]["limit"] = [ids.start, ids.stop]
            log["results"]["total_samples"] = 2 * len(ids)

        return cut

    inspect_log(tmp_path / "a.json", cut_to(first))
    inspect_log(tmp_path / "b.json", cut_to(range(4, 7)))
    result = evals(tmp_path)
    assert scores(result) == scores(evals(INSPECT / "weak.json"))
    assert ("logs_passed_over" in codes(result)) == (questions == 6)


def test_unequal_shots_are_told(tmp_path):
    for day, model in enumerate("ab", 1):
        lm_eval(tmp_path, model, {"t": [1, 0]}, day, **{"n-shot": {"t": 5 * (day - 1)}})
    assert "with 0 and 5 shots on t" in evals(tmp_path).verdict.text


def test_marks_out_of_ten_are_no_percentages(tmp_path):
    def marked(log):
        log["results"]["scores"] = log["results"]["scores"][:1]
        for sample in log["samples"]:
            sample["scores"] = {"match": {"value": 7}}

    assert evals(inspect_log(tmp_path / "a.json", marked)).ranking[0].score == 7


def test_a_scorer_that_fails_is_no_wrong_answer(tmp_path):
    def unscored(log):
        log["eval"]["model"] = "other"
        for sample in (sample for sample in log["samples"] if sample["id"] == 1):
            sample["scores"]["match"]["value"] = float("nan")

    result = evals(
        [INSPECT / "weak.json", inspect_log(tmp_path / "b.json", unscored)], missing="absent"
    )
    assert result.ranking[1].rank == 1 and "unanswered" not in codes(result)


def test_the_manifest_of_a_set_of_logs_is_passed_over(tmp_path):
    shutil.copy(INSPECT / "weak.json", tmp_path)
    saved(tmp_path / "logs.json", {"weak.json": json.loads((INSPECT / "weak.json").read_text())})
    assert list(scores(evals(tmp_path))) == ["mockllm/weak"]
