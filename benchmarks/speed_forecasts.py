"""Many series against utilsforecast on polars, and a hub's folder against reading its files."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet
from scipy.special import ndtri
from utilsforecast import losses
from utilsforecast.evaluation import evaluate

import holdsup
from benchmarks.harness import Row, speedup, timed
from benchmarks.speed_commands import measure
from holdsup.evidence.forecasts.distributions import HUB_LEVELS
from holdsup.evidence.forecasts.reading import read_forecasts
from holdsup.evidence.forecasts.scoring import score_cases
from holdsup.options import ForecastOptions

METRICS = [losses.mae, losses.rmse, losses.bias, losses.nd]


def cross_validation(series, models=5, cutoffs=3, steps=28):
    rng, (which, cutoff, step) = (
        np.random.default_rng(0),
        np.indices((series, cutoffs, steps)).reshape(3, -1),
    )
    level, made = rng.lognormal(3, 1, series)[which], np.datetime64("2024-01-07") + steps * cutoff
    table = {
        "unique_id": np.char.add("item_", which.astype(str)),
        "ds": (made + step + 1).astype("datetime64[us]"),
        "cutoff": made.astype("datetime64[us]"),
        "y": rng.poisson(level) * 1.0,
    }
    errors = (np.exp(rng.normal(0, 0.2 + m / 100, len(level))) for m in range(models))
    return pl.DataFrame(table | {f"model{m}": level * error for m, error in enumerate(errors)})


def many_series(series):
    table, case = cross_validation(series), f"{series:,} series × 5 models × 3 cutoffs × 28 steps"
    peer, theirs = timed(lambda: evaluate(table, METRICS), 7)
    reading, forecasts = timed(lambda: read_forecasts(table, ForecastOptions()), 7)
    scoring, scored = timed(lambda: score_cases(forecasts), 7)
    whole, _ = timed(lambda: holdsup.compare_forecasts(table), 7)
    for name in "mae", "rmse", "bias":
        own = theirs.filter(pl.col("metric") == name).select(forecasts.methods).to_numpy().T
        np.testing.assert_allclose(np.sort(scored.scores[name]), np.sort(own), atol=1e-9)
    yield Row(f"{case}: the scores alone", speedup(scoring, peer), "1×")
    yield Row("reading, checking and scoring", speedup(reading + scoring, peer), "1×")
    yield Row("the whole comparison", f"{whole / peer:.1f} times as long ({whole:.3g} s)", "≤ 3")


def write_hub(folder, suffix, models=30, dates=30, locations=52):
    rng, weeks = np.random.default_rng(0), np.datetime64("2023-10-14") + 7 * np.arange(dates + 4)
    size = rng.lognormal(4, 1, (locations, 1)) * np.exp(2 * np.sin(np.arange(len(weeks)) / 11))
    names = np.array([f"{n:02}" for n in range(1, locations + 1)])
    (folder / "target-data").mkdir(parents=True)
    truth = {"date": np.tile(weeks, locations), "location": names.repeat(len(weeks))}
    truth["observation"] = rng.poisson(size * np.exp(rng.normal(0, 0.2, size.shape))).ravel()
    pd.DataFrame(truth).to_csv(folder / "target-data/time-series.csv", index=False)
    place, step, level = np.indices((locations, 4, len(HUB_LEVELS))).reshape(3, -1)
    for model, date in np.ndindex(models, dates):
        off = rng.normal(0, 0.1 + model / 100, (locations, 4))[place, step]
        rows = {
            "reference_date": np.full(len(place), weeks[date]),
            "target": ["wk inc flu hosp"] * len(place),
            "horizon": step,
            "location": names[place],
            "target_end_date": weeks[date + step],
            "output_type": ["quantile"] * len(place),
            "output_type_id": HUB_LEVELS.astype(str)[level],
            "value": size[place, date + step] * np.exp(off + 0.25 * ndtri(HUB_LEVELS)[level]),
        }
        path = folder / f"model-output/team-{model}/{weeks[date]}-team-{model}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        write = pyarrow.csv.write_csv if suffix == "csv" else pyarrow.parquet.write_table
        write(pa.table(rows), path)


def hub(suffix):
    with tempfile.TemporaryDirectory() as name:
        write_hub(folder := Path(name), suffix)
        files = sorted(map(str, folder.glob("model-output/*/*")))
        read = pyarrow.csv.read_csv if suffix == "csv" else pyarrow.parquet.read_table
        each, _ = timed(lambda: [*map(read, files)])
        at_once, _ = timed(lambda: pyarrow.dataset.dataset(files, format=suffix).to_table())
        ours, _ = timed(lambda: holdsup.compare_forecasts(folder))
        whole, peak = measure(["forecasts", name], name)
    case = f"hub of 30 models × 30 dates × 52 locations × 4 horizons × 23 levels, as {suffix}"
    times = f"{ours / each:.1f} times pyarrow file by file, {ours / at_once:.1f} times its dataset"
    yield Row(case, f"{ours:.2f} s: {times}", "≤ 3")
    yield Row("the command", f"{whole:.1f} s of CPU, {peak:.2f} GB", "≤ 2 GB")


def run():
    for series in 100, 10_000, 50_000:
        yield from many_series(series)
    for suffix in "csv", "parquet":
        yield from hub(suffix)
