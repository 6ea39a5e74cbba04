"""Error rates, coverage and power of random effects, gaps, calibration and claims along time."""

import os
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter
from scipy.special import expit, logit, ndtr, ndtri

import holdsup
from benchmarks.harness import Row

RUNS = int(os.environ.get("HOLDSUP_RUNS", 1_000))


def compared(frame, seed, **options):
    models = [name for name in "abc" if name in frame]
    usual = {"truth": "y", "n_draws": 400, "seed": seed, "quick": True, "n_jobs": 1}
    return holdsup.compare_predictions(frame, predictions=models, **usual | options)


def rates(one):
    """The mean over the runs of each thing that `one` tells of a run."""
    runs = Parallel(-1)(delayed(one)(np.random.default_rng(s), s) for s in range(RUNS))
    return "; ".join(f"{name} {share:.1%}" for name, share in pd.DataFrame(runs).mean().items())


def sizes_of(shape, sites):
    if shape == "one large":
        return np.r_[4000, np.full(sites - 1, 120)]
    return np.geomspace(*{"small": (15, 60), "unequal": (50, 2000)}[shape], sites).astype(int)


def at_sites(rng, sizes, aucs, prevalence=0.3):
    """`aucs` are model × site. The models' errors correlate at 0.5."""
    site = np.repeat(np.arange(len(sizes)), sizes)
    y = (rng.random(len(site)) < prevalence) * 1
    noise = (rng.normal(size=(len(aucs), len(y))) + rng.normal(size=len(y))) / np.sqrt(2)
    scores = np.sqrt(2) * ndtri(aucs)[:, site] * (y - 0.5) + noise
    return pd.DataFrame({"site": site, "y": y} | dict(zip("abc", scores, strict=False)))


def beyond(rng, seed, sizes, tau, lead=0.0, metric="auc"):
    level, gap = rng.uniform(0.68, 0.82, len(sizes)), rng.normal(lead, tau, len(sizes))
    frame = at_sites(rng, sizes, np.clip(level + np.outer([0.5, -0.5], gap), 0.02, 0.98))
    cut = {"threshold": 0} if metric != "auc" else {}
    result = compared(frame, seed, site="site", metrics=metric, **cut)
    return {name: getattr(result.claims, name).winner is not None for name in ("beyond", "here")}


def by_size(rng, seed, sizes):
    """Fixed gaps that sum to 0, and favour one model at the large sites."""
    gap = np.linspace(-0.06, 0.06, len(sizes))
    result = compared(at_sites(rng, sizes, 0.75 + np.outer([0.5, -0.5], gap)), seed, site="site")
    return {"beyond": bool(result.claims.beyond.winner)}


def skewed_beyond(rng, seed, sizes):
    """Equal mean squared errors, of which one has heavy tails."""
    site = np.repeat(np.arange(len(sizes)), sizes)
    y = rng.normal(size=len(site))
    errors = {"a": rng.normal(size=len(y)), "b": rng.standard_t(5, len(y)) * np.sqrt(0.6)}
    frame = pd.DataFrame({"site": site, "y": y} | {k: y + e for k, e in errors.items()})
    return {"beyond": bool(compared(frame, seed, site="site", metrics="mse").claims.beyond.winner)}


def summary(rng, seed, sizes, tau, metric):
    true = expit(rng.normal(logit(0.85), tau, len(sizes) + 1))
    aucs = true if metric == "auc" else ndtr(np.sqrt(2) * ndtri(true))
    cut = {"threshold": 0} if metric != "auc" else {}
    result = compared(
        at_sites(rng, sizes, aucs[None, :-1]), seed, site="site", metrics=metric, **cut
    )
    found = result.random_effects[0]
    return {
        "mean": found.low <= 0.85 <= found.high,
        "new": found.new_low <= true[-1] <= found.new_high,
    }


def calibrated(rng, sizes, centre=-1.0, shift=0.0, slope=1.0):
    """The `shift` and the `slope` are of the last site alone."""
    site = np.repeat(np.arange(len(sizes)), sizes)
    risk, last = rng.normal(centre, 1.2, len(site)), site == len(sizes) - 1
    true = np.where(last, centre + shift + slope * (risk - centre), risk)
    return pd.DataFrame(
        {"site": site, "y": (rng.random(len(site)) < expit(true)) * 1, "a": expit(risk)}
    )


def calibration(rng, seed, **design):
    found = compared(calibrated(rng, **design), seed, site="site").validation
    table = pd.DataFrame(map(vars, found.estimates)).dropna(subset=["site", "low"])
    covered = ((table.low <= 1) & (table.high >= 1)).groupby(table.metric).mean()
    return {
        "named": any(record.site for record in found.miscalibrated),
        "O:E": covered.oe_ratio,
        "slope": covered.calibration_slope,
    }


def gaps(rng, seed, sizes, centre=-1.0):
    metrics = ["auc", "recall", "brier", "oe_ratio"]
    result = compared(
        calibrated(rng, sizes, centre), seed, site="site", metrics=metrics, threshold=0.3
    )
    return {gap.metric: gap.low == 0 and not gap.ratio_high < 1 for gap in result.gaps.records}


def skewed_gaps(rng, seed):
    site = np.repeat(range(6), [1500, 300, 60, 25, 12, 6])
    y = rng.normal(size=len(site))
    frame = pd.DataFrame({"site": site, "y": y, "a": y + rng.lognormal(size=len(y))})
    result = compared(frame, seed, site="site", metrics=["mae", "mse"])
    return {gap.metric: gap.low == 0 for gap in result.gaps.records}


def weighted(rng, seed):
    """Calibrated and alike everywhere, with 5% events."""
    frame = calibrated(rng, [300] * 8, -3.5).assign(w=rng.lognormal(size=2400))
    result = compared(frame, seed, site="site", sample_weight="w", threshold=0.05)
    shown = {f"gap in {gap.metric}": gap.low > 0 for gap in result.gaps.records}
    return {"named": any(r.site for r in result.validation.miscalibrated)} | shown


def unequal_groups(rng, seed, sizes, gap):
    aucs = np.linspace(0.85 - gap, 0.85, len(sizes))[None]
    found = compared(at_sites(rng, sizes, aucs), seed, site="site").gaps.records[0]
    return {"covered": found.low <= gap <= found.high, "shown": found.low > 0}


def drifting(rng, steps, persistence=0.9):
    shocks = rng.normal(size=(2, steps + 100)) + rng.normal(size=steps + 100)
    return lfilter([1], [1, -persistence], shocks)[:, 100:] * np.sqrt((1 - persistence**2) / 2)


def in_time(rng, seed, steps, step="D", rows=1, metric="mae", decay=0.0, every="month", **design):
    """Each of the `rows` of a moment has half its error's variance to itself."""
    errors = drifting(rng, steps, **design).repeat(rows, axis=1)
    if rows > 1:
        errors = (errors + rng.normal(size=errors.shape)) / np.sqrt(2)
    errors[0] *= 1 + decay * np.linspace(-1, 1, errors.shape[1])
    when = pd.date_range("2024-01-01", periods=steps, freq=step).repeat(rows)
    if metric == "auc":
        y = rng.integers(0, 2, len(when))
        a, b = (2 * y - 1) * (0.6 + errors)
    else:
        y = rng.normal(50, 5, len(when))
        a, b = y + errors
    frame = pd.DataFrame({"when": when, "y": y, "a": a, "b": b})
    return claims_along(compared(frame, seed, along="when", every=every, metrics=metric))


def faint(rng, seed, steps, rows, fall=0.0):
    """One model whose risks are right on average. A tenth of its noise is shared over time, or
    else its discrimination falls on one day."""
    size, when = steps * rows, pd.date_range("2024-01-01", periods=steps).repeat(rows)
    risk = rng.normal(-1, 1.2, size)
    true = risk * np.where(np.arange(size) > 0.6 * size, 1 - fall, 1)
    drift = (not fall) * 0.3 * drifting(rng, steps)[0].repeat(rows)
    y = (rng.random(size) < expit(true * 1.02 + drift)) * 1
    frame = pd.DataFrame({"when": when, "y": y, "a": expit(risk)})
    result = compared(frame, seed, along="when", metrics="brier")
    return {
        "trend": any(trend.significant for trend in result.along.trends),
        "gap": result.gaps.records[0].low > 0,
        "named": any(record.site for record in result.validation.miscalibrated),
    }


def fading(rng, seed, noise):
    """Independent rows. One model's risks get ever noisier, until it loses its lead."""
    day, risk = rng.integers(0, 365, 6000), rng.normal(-1.2, 1.3, 6000)
    a, b = expit(risk + rng.normal(size=(2, 6000)) * [noise * (day / 365) ** 2, np.full(6000, 0.9)])
    when, y = pd.Timestamp("2024") + pd.to_timedelta(day, "D"), rng.random(6000) < expit(risk)
    frame = pd.DataFrame({"when": when, "y": y * 1, "a": a, "b": b})
    return claims_along(compared(frame, seed, along="when"))


def claims_along(result):
    along = result.along
    told = {
        "trend": any(trend.significant for trend in along.trends),
        "change of lead": bool(along.overtakings),
        "lead at the end": bool(along.beaten),
    }
    further = {"winner": bool(result.verdict.winner), "gap": result.gaps.records[0].low > 0}
    return told | {"any of these": any(told.values())} | further


def by_age(rng, seed, rows, decay=0.0):
    age = rng.integers(18, 90, rows)
    frame = at_sites(rng, np.ones(rows, int), 0.78 - np.outer([decay, 0], (age - 54) / 72))
    return claims_along(compared(frame.drop(columns="site").assign(age=age), seed, along="age"))


def delong(rng, seed, sizes):
    result = compared(
        at_sites(rng, sizes, np.full((2, len(sizes)), 0.8)), seed, site="site", test="delong"
    )
    at_a_site = any(d.significant for d in result.evidence.differences if d.site is not None)
    return {"winner": bool(result.verdict.winner), "at a site": at_a_site}


def cases():
    for sites in 4, 8, 20:
        for shape, tau in ("unequal", 0), ("unequal", 0.04), ("one large", 0.03):
            one = partial(beyond, sizes=sizes_of(shape, sites), tau=tau)
            yield f"Beyond, {sites} sites, {shape}, gaps of sd {tau}", one
        one = partial(beyond, sizes=sizes_of("unequal", sites), tau=0.02, lead=0.05)
        yield f"Beyond, {sites} sites, unequal, lead 0.05, sd 0.02", one
    one = partial(beyond, sizes=sizes_of("small", 20), tau=0.04, metric="accuracy")
    yield "Beyond, 20 small sites, accuracy", one
    yield (
        "Beyond, 20 unequal sites, skewed MSE",
        partial(skewed_beyond, sizes=sizes_of("unequal", 20)),
    )
    yield "Beyond, 20 unequal sites, gaps by size", partial(by_size, sizes=sizes_of("unequal", 20))
    for sites, shape in (4, "unequal"), (15, "unequal"), (20, "small"):
        for metric in "auc", "accuracy":
            one = partial(summary, sizes=sizes_of(shape, sites), tau=0.3, metric=metric)
            yield f"Random effects, {sites} {shape} sites, {metric}", one
    for sites, shape in (2, "unequal"), (8, "unequal"), (20, "unequal"), (8, "small"):
        yield (
            f"Gaps, {sites} {shape} groups, all alike",
            partial(gaps, sizes=sizes_of(shape, sites)),
        )
    yield (
        "Gaps, 8 unequal groups, 4% events",
        partial(gaps, sizes=sizes_of("unequal", 8), centre=-3.8),
    )
    yield "Gaps, 6 groups of 6 to 1,500, lognormal errors", skewed_gaps
    yield "Calibration and gaps, lognormal weights, 5% events", weighted
    for sites in 2, 8:
        yield (
            f"Gaps, {sites} groups of 500, 0.12 apart",
            partial(unequal_groups, sizes=[500] * sites, gap=0.12),
        )
    for name, design in {
        "15 unequal sites": {"sizes": sizes_of("unequal", 15)},
        "20 small sites": {"sizes": sizes_of("small", 20)},
        "4% events": {"sizes": sizes_of("unequal", 15), "centre": -3.8},
        "one of 8 has O:E 1.3": {"sizes": [600] * 8, "shift": 0.55},
        "one of 8 has slope 0.6": {"sizes": [600] * 8, "slope": 0.6},
    }.items():
        yield f"Calibration, {name}", partial(calibration, **design)
    for name, design in {
        "365 days": {"steps": 365},
        "365 days, by week": {"steps": 365, "every": "week"},
        "120 days": {"steps": 120},
        "730 days, by quarter": {"steps": 730, "every": "quarter"},
        "365 days × 20 rows": {"steps": 365, "rows": 20},
        "90 days × 20 rows, by day": {"steps": 90, "rows": 20, "every": "day"},
        "8,000 hours": {"steps": 8000, "step": "h"},
        "8,000 hours, AUC": {"steps": 8000, "step": "h", "metric": "auc"},
        "365 independent days": {"steps": 365, "persistence": 0},
        "8,000 hours, one decays": {"steps": 8000, "step": "h", "decay": 0.3},
        "365 days, one decays": {"steps": 365, "decay": 0.8},
        "365 independent days, one decays": {"steps": 365, "decay": 0.4, "persistence": 0},
    }.items():
        yield f"Time, {name}", partial(in_time, **design)
    for steps, rows in (365, 10), (60, 50):
        yield (
            f"Time, {steps} days × {rows} rows, faint drift",
            partial(faint, steps=steps, rows=rows),
        )
    yield "Time, 6,000 independent rows, one fades", partial(fading, noise=2)
    yield "Time, 365 days × 50 rows, one step", partial(faint, steps=365, rows=50, fall=0.6)
    yield "Age, 2,000 rows", partial(by_age, rows=2000)
    yield "Age, 2,000 rows, one decays", partial(by_age, rows=2000, decay=0.2)
    for name, sizes in ("100 rows", [100]), ("8 unequal sites", sizes_of("unequal", 8)):
        yield f"DeLong, {name}", partial(delong, sizes=sizes)


def run():
    only = os.environ.get("HOLDSUP_CASES", "")
    return (Row(name, rates(one)) for name, one in cases() if name.startswith(only))
