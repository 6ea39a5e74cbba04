import json

import pandas as pd
import pytest

import holdsup
from holdsup import compare
from tests.helpers import mean_ranks


@pytest.fixture
def data(shared):
    return shared / "data"


def test_aeon(data):
    result = compare(
        sorted(data.glob("aeon/*.csv")), "accuracy", method_from_filename=True, rows="datasets"
    )
    assert list(mean_ranks(result).values()) == [1.7589, 2.5089, 2.6384, 3.0938]
    assert [(p.a, p.b) for p in result.pairs if not p.significant] == [
        ("InceptionTime_accuracy", "WEASEL-2.0_accuracy")
    ]
    assert (round(result.omnibus.statistic, 2), round(result.concordance.mean_pairwise_tau, 3)) == (
        63.30,
        0.154,
    )
    assert "30 datasets with fewer than two" in result.verdict.text


def test_amlb(data):
    result = compare(data / "amlb/all_results.csv", "score:higher")
    assert list(mean_ranks(result).values()) == [
        1.6571,
        2.7143,
        3.5143,
        3.5429,
        3.9143,
        6.0,
        6.6571,
    ]
    assert "34 failed runs" in result.verdict.text


def test_demsar(data):
    result = compare(data / "demsar2006/auc.csv", "auc")
    assert mean_ranks(result) == {
        "C4.5": 3.1429,
        "C4.5+m": 2.0,
        "C4.5+cf": 2.9286,
        "C4.5+m+cf": 1.9286,
    }
    assert (round(result.omnibus.statistic, 3), round(result.critical_difference, 2)) == (
        10.952,
        1.25,
    )
    assert not any(pair.significant for pair in result.pairs)


def test_atari_and_its_pivot(data, tmp_path):
    path = data / "atari/baselines.json"
    pd.DataFrame(json.loads(path.read_text())).T.to_csv(tmp_path / "wide.csv")
    nested, pivoted = (
        compare(source, "score:higher", rows="datasets") for source in (path, tmp_path / "wide.csv")
    )
    assert (mean_ranks(nested)["human_record"], mean_ranks(nested)["random"]) == (1.3015, 14.757)
    assert (nested.verdict, nested.pairs) == (pivoted.verdict, pivoted.pairs)


def test_open_problems(data):
    controls = ["embed_*", "no_integration*", "shuffle_*"]
    result = compare(
        data / "openproblems/results.json", "metric_values.*:higher", exclude=controls, quick=True
    )
    assert len(result.ranking) == 19
    assert "metric_values.hvg_overlap" not in [card.id for card in result.table.metrics]
    assert result.verdict.winner is None


def test_heart(data):
    models = ["forest", "logistic", "boosting", "knn", "naive_bayes"]
    result = holdsup.compare_predictions(
        data / "heart/predictions.csv",
        truth="disease",
        site="hospital",
        predictions=models,
        metrics=["auc"],
    )
    pooled = {e.method: round(e.value, 4) for e in result.estimates if e.site is None}
    assert [pooled[model] for model in models] == [0.8086, 0.8014, 0.7783, 0.7703, 0.7306]
    assert result.omnibus is None


def test_forecast_hub(data):
    result = holdsup.compare_forecasts(
        data / "forecasts/example_quantile.csv",
        where={"target_type": "Cases"},
        truth="observed",
        site="location",
        model_col="model",
        time_col="forecast_date",
        case_col="horizon",
        predictions="predicted",
        quantile_col="quantile_level",
    )
    assert [round(line.score, 1) for line in result.ranking] == [17943.8, 20831.6, 28483.6]
    assert "forecast dates" in result.verdict.text


def test_demsars_table_leaves_two(data):
    verdict = compare(data / "demsar2006/auc.csv", "auc", quick=True).verdict
    assert set(verdict.could_be_best) == {"C4.5+m", "C4.5+m+cf"}


@pytest.mark.parametrize("seed", range(4))
def test_heart_leaves_two_whatever_the_seed(data, seed):
    options = {"truth": "disease", "site": "hospital", "predictions": "*", "quick": True}
    result = holdsup.compare_predictions(data / "heart/predictions.csv", seed=seed, **options)
    assert set(result.verdict.could_be_best) == {"forest", "logistic"}


@pytest.mark.parametrize(("dataset", "p"), [("anneal", 0.000654), ("cmc", 0.3385)])
def test_baycomps_corrected_p_values(data, dataset, p):
    frame = pd.read_csv(data / "baycomp/accuracies.csv").query("method in ('nbc', 'aode')")
    for result in compare(frame[frame.dataset == dataset], quick=True), compare(frame, quick=True):
        found = result.to_frame("differences").set_index("dataset")
        assert found.p[dataset] == pytest.approx(p, rel=1e-3)


def test_chance_does_not_pass_the_gate(shared):
    result = compare(shared / "cases/seeds.csv")
    assert (result.verdict.winner, result.verdict.scope) == ("good", "here")
    assert result.objections("chance")


def test_a_narrow_majority_is_told_with_its_shift(shared):
    first = compare(shared / "cases/skew_51_49.csv", quick=True).verdict.paragraphs[0]
    assert "51 wins, 0 ties and 49 losses" in first
    assert "typically" in first


def test_the_seed_moves_a_p_only_by_the_error_of_the_draws(shared):
    options = {"site": "task", "predictions": list("abcd"), "metrics": "accuracy:higher"}
    results = (
        holdsup.compare_predictions(shared / "cases/flip.csv", seed=seed, quick=True, **options)
        for seed in range(10)
    )
    p = pd.DataFrame([pair.p_adjusted for pair in result.pairs] for result in results)
    assert (p.std() <= 2 * (p.mean() * (1 - p.mean()) / 2000) ** 0.5 + 1e-3).all()


def own_values(result, site=None):
    return [round(e.value, 6) for e in result.estimates if e.site == site]


def test_pythia(data):
    result = holdsup.compare_evals(data / "evals/lm-eval-pythia")
    scores = {line.method.split("-")[-1]: round(line.score, 4) for line in result.ranking}
    assert [scores[size] for size in ("12b", "6.9b", "410m")] == [0.5630, 0.5355, 0.4787]
    assert result.verdict.winner.endswith("12b")
    assert {0.704638, 0.516204} <= set(own_values(result, "lambada_openai"))


@pytest.mark.parametrize(
    ("folder", "site", "expected"),
    [
        ("lm-eval-gsm8k", None, [0.77, 0.75]),
        ("inspect", None, [1, 0.333333]),
        ("inspect/popularity.eval", None, [0.8]),
        ("helm", None, [0.111111]),
        ("mteb", "Banking77Classification", [0.800422, 0.527305]),
    ],
)
def test_logs(data, folder, site, expected):
    assert own_values(holdsup.compare_evals(data / "evals" / folder), site) == expected


def test_gpqa(data):
    result = holdsup.compare_evals(data / "gpqa/scores.csv")
    assert "0.6758, 5.9 points (0.4 to 11.3)" in result.verdict.text
    assert (round(result.ranking[1].score, 4), round(result.pairs[0].p, 4)) == (0.6172, 0.0363)


def test_llmfao(data):
    result = holdsup.compare_battles(data / "llmfao/battles.csv", anchor="GPT 4")
    assert [round(line.elo - 1000, 1) for line in result.ranking[:3]] == [0, -59.7, -62.0]
    assert result.settings["roles"]["prompt"] == "cluster" and result.verdict.winner is None


def test_tabarena(data):
    file, options = (
        data / "tabarena/results_per_split.csv",
        {"anchor": "RF (default)", "quick": True},
    )
    ours = compare(file, "metric_error", **options).to_frame().set_index("method")
    published = pd.read_csv(data / "tabarena/leaderboard.csv", index_col="method").loc[ours.index]
    columns = {"mean_rank": "rank", "win_rate": "winrate", "improvability": "improvability"}
    ratios = ours[list(columns)].to_numpy() / published[list(columns.values())].to_numpy()
    # Further down, some scores tie here that differ there in the last digit.
    assert ratios[0] == pytest.approx(1) and ratios == pytest.approx(1, abs=0.005)
    # The published fit stopped short of the maximum.
    assert ours["elo"].tolist() == pytest.approx(published["elo"].tolist(), abs=6)


def test_dmc(data):
    result = compare(data / "dmc/returns.csv", pool="iqm", quick=True)
    assert [round(line.iqm, 2) for line in result.ranking[:3]] == [845.26, 821.55, 791.83]
