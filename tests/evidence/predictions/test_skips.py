"""Skipping the cases that it would get wrong gains a model nothing."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

import holdsup
from tests.helpers import codes

RNG = np.random.default_rng(0)
Y, THREE, AMOUNT = RNG.integers(0, 2, 600), RNG.integers(0, 3, 600), RNG.normal(10, 3, 600)
STRONG, WEAK = expit(np.outer([2, 0.6], Y - 0.5) + RNG.normal(size=(2, 600)))
RIGHT = (WEAK > 0.5) == Y
ERRORS = RNG.normal(size=(2, 600)) * [[1], [2]]
GUESSED = np.where(RNG.random((2, 600)) < [[0.8], [0.4]], THREE, (THREE + 1) % 3)
CASES = {
    "auc": (Y, STRONG, WEAK, RIGHT),
    "log_loss": (Y, STRONG, WEAK, np.abs(WEAK - Y) < 0.3),
    "f1": (Y, (STRONG > 0.5) * 1, (WEAK > 0.5) * 1, RIGHT),
    "accuracy": (THREE, *GUESSED, GUESSED[1] == THREE),
    "rmse": (AMOUNT, *(AMOUNT + ERRORS), np.abs(ERRORS[1]) < 1),
    "error:lower": (None, *np.abs(ERRORS), np.abs(ERRORS[1]) < 1),
}


def compare(metric, truth, **models):
    frame = pd.DataFrame(models if truth is None else {"y": truth, **models})
    return holdsup.compare_predictions(
        frame,
        truth=None if truth is None else "y",
        predictions=list(models),
        metrics=metric,
        n_draws=400,
    )


@pytest.mark.parametrize("metric", CASES)
def test_a_model_that_skips_its_errors_neither_leads_nor_beats(metric):
    truth, complete, skips, kept = CASES[metric]
    result = compare(metric, truth, complete=complete, skips=np.where(kept, skips, np.nan))
    assert (result.verdict.leader, result.pairs[0].better) == ("complete", None)
    assert "counts missing predictions as errors" in result.verdict.paragraphs[0]


@pytest.mark.parametrize("metric", CASES)
def test_a_few_gaps_do_not_cost_a_clear_win(metric):
    truth, better, worse, _ = CASES[metric]
    result = compare(
        metric, truth, better=np.where(np.arange(600) < 3, np.nan, better), worse=worse
    )
    assert (result.verdict.winner, "skips_decide" in codes(result)) == ("better", False)


def test_the_charged_figure_is_that_of_the_worst_predictions():
    result = compare("auc", Y, complete=STRONG, skips=np.where(RIGHT, WEAK, np.nan))
    worst = np.where(Y, WEAK[RIGHT].min(), WEAK[RIGHT].max())
    assert result.ranking[1].score == pytest.approx(roc_auc_score(Y, np.where(RIGHT, WEAK, worst)))


def test_probabilities_of_several_classes():
    strong, weak = softmax(
        np.multiply.outer([2, 0.5], np.eye(3)[THREE]) + RNG.normal(size=(2, 600, 3)), -1
    )
    weak[weak.argmax(axis=1) != THREE] = np.nan
    columns = {
        f"{m}_{k}": p[:, k] for m, p in {"all": strong, "some": weak}.items() for k in range(3)
    }
    result = holdsup.compare_predictions(
        {"y": THREE, **columns},
        truth="y",
        predictions=["all_*", "some_*"],
        metrics=["auc", "accuracy"],
        n_draws=200,
    )
    assert (result.verdict.leader, result.pairs[0].better) == ("all", None)


@pytest.mark.parametrize("metric", ["rmse", "mae", "bias"])
def test_the_gaps_of_a_rival_excuse_nothing(metric):
    rng, wins = np.random.default_rng(1), 0
    for _ in range(30):
        errors = rng.normal(-0.5, 1, (2, 600))
        errors[0, np.argsort(errors[0])[:30]] = errors[1, rng.random(600) < 0.08] = np.nan
        wins += (
            compare(metric, AMOUNT, a=AMOUNT + errors[0], b=AMOUNT + errors[1]).verdict.winner
            == "a"
        )
    assert wins <= 2


def test_the_blunder_of_a_third_model_is_not_charged():
    a, b, c = AMOUNT + RNG.normal(size=(3, 600)) * [[0.7], [1], [1]]
    a[0], c[1] = np.nan, 1000
    result = compare("rmse", AMOUNT, a=a, b=b, c=c)
    assert (result.verdict.leader, result.pairs[0].better) == ("a", "a")
