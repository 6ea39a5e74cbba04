"""A small table for each kind of comparison, and how to compare it."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

import holdsup

METHODS = ["alpha", "beta", "gamma"]


def scores_table(seed=0):
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product(
        [METHODS, [f"d{i}" for i in range(12)], [0, 1]], names=["method", "dataset", "fold"]
    )
    frame = index.to_frame(index=False)
    frame["accuracy"] = (0.3 * rng.random(72) + np.repeat([0.6, 0.5, 0.3], 24)).round(2)
    frame["runtime"] = rng.lognormal(size=72).round(2)
    frame.loc[rng.integers(72), "accuracy"] = np.nan
    return frame.drop([70, 71])


def sites_table(seed=0):
    """alpha is clearly best in the north and clearly worst in the south."""
    rng = np.random.default_rng(seed)
    site, truth = np.repeat(["east", "north", "south"], [100, 400, 150]), rng.integers(0, 2, 650)
    skills = [np.where(site == "south", 0, 2.5), 1.2, 0.8]
    frames = [
        pd.DataFrame(
            {
                "method": name,
                "case": range(650),
                "site": site,
                "y": truth,
                "p": expit(skill * (2 * truth - 1) / 2 + rng.normal(size=650)).round(4),
            }
        )
        for name, skill in zip(METHODS, skills, strict=True)
    ]
    return pd.concat(frames, ignore_index=True)


def evals_table(seed=0):
    """alpha is clearly best at two tasks and clearly worst at the third."""
    index = pd.MultiIndex.from_product(
        [METHODS, ["east", "north", "south"], range(120)], names=["method", "task", "item"]
    )
    frame = index.to_frame(index=False)
    chance = np.repeat([0.9, 0.95, 0.2, 0.5, 0.5, 0.6, 0.3, 0.3, 0.5], 120)
    return frame.assign(score=(np.random.default_rng(seed).random(len(frame)) < chance) * 1)


def battles_table(seed=0):
    """alpha is clearly best in the north and clearly worst in the south."""
    rng, names = np.random.default_rng(seed), np.array(METHODS)
    prompt, a = rng.integers(150, size=900), rng.integers(3, size=900)
    b, south = (a + rng.integers(1, 3, size=900)) % 3, (prompt < 40) * 1
    skill = np.array([[2, 0.5, 0], [-1.5, 0.5, 0]])
    lead = skill[south, a] - skill[south, b] + rng.logistic(size=900)
    return pd.DataFrame(
        {
            "model_a": names[a],
            "model_b": names[b],
            "winner": np.select([lead > 0.3, lead < -0.3], ["model_a", "model_b"], "tie"),
            "prompt": prompt,
            "site": np.where(south, "south", "north"),
        }
    )


def forecasts_table(seed=0):
    rng, levels = np.random.default_rng(seed), [0.05, 0.25, 0.5, 0.75, 0.95]
    dates = pd.date_range("2024-01-01", periods=20, freq="7D").strftime("%Y-%m-%d")
    cases = pd.MultiIndex.from_product(
        [["north", "south"], dates], names=["site", "date"]
    ).to_frame(index=False)
    frame = cases.assign(y=rng.normal(10, 1, 40).round(3)).merge(
        pd.DataFrame({"method": METHODS, "centre": [10, 10.5, 13]}), "cross"
    )
    frame = frame.merge(pd.DataFrame({"level": levels}), "cross")
    return frame.assign(value=(frame.pop("centre") + ndtri(frame.level)).round(3))


def shift_table(seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, 1200)
    return pd.DataFrame(
        {"y": truth, "p": expit(1.5 * (rng.normal(size=1200) + 1.5 * (truth - 0.5))).round(4)}
    )


KINDS = {
    "scores": (scores_table, holdsup.compare, {}),
    "sites": (
        sites_table,
        holdsup.compare_predictions,
        {
            "truth": "y",
            "site": "site",
            "predictions": "p",
            "model_col": "method",
            "case_col": "case",
            "metrics": ["auc", "brier"],
            "n_draws": 500,
        },
    ),
    "evals": (evals_table, holdsup.compare_evals, {}),
    "battles": (battles_table, holdsup.compare_battles, {"site": "site"}),
    "forecasts": (
        forecasts_table,
        holdsup.compare_forecasts,
        {
            "truth": "y",
            "site": "site",
            "predictions": "value",
            "model_col": "method",
            "time_col": "date",
            "quantile_col": "level",
            "n_draws": 500,
        },
    ),
    "shift": (
        shift_table,
        holdsup.compare_quantifiers,
        {
            "truth": "y",
            "predictions": "p",
            "quantifiers": ["CC", "PACC", "EMQ"],
            "n_samples": 200,
            "n_bands": 4,
            "n_resamples": 10,
        },
    ),
}


def compared(kind, table=None, **options):
    make, compare, usual = KINDS[kind]
    return compare(make() if table is None else table, **usual | options)
