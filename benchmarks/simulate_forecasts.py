"""Error rates, power and coverage of forecast comparisons, in each scope under its own null."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.signal import lfilter
from scipy.special import ndtri

import holdsup
from benchmarks.harness import Row
from benchmarks.simulate_sites import agreement, tau_and_ceiling

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
RUNS = 1000


@dataclass(frozen=True)
class World:
    """The truth sums a shock for each step ahead, and half of all variance is common to the sites.

    Each model's bias drifts as an AR(1) series with this `persistence`, so that they are equally
    good in the long run; the last one's is `handicap` times the others'. Or they are equally good
    on every date, being `alike`: "mirrored" in their bias, or of "other width" and equal expected
    score. If "calibrated", all forecast the true distribution.

    With `tails`, each date's shocks are Student's with that freedom. `waves` is the sd of a slow
    drift in the logarithm of the scale, which in an `epidemic` follows the shocks. `gaps` is the
    share of dates that a model skips at a site, and `growth` the factor from site to site.
    """

    dates: int = 12
    horizon: int = 3
    persistence: float = 0.5
    sites: int = 4
    models: int = 4
    alike: str = ""
    tails: int = 0
    waves: float = 0.0
    epidemic: bool = False
    gaps: float = 0.0
    handicap: float = 1.0
    common: float = 0.5
    growth: float = 1.0


def _drift(rng, world, shape, persistence):
    """AR(1) series of unit variance along the last axis, by site along the one before."""
    own = rng.normal(size=shape)
    shared = rng.normal(size=(*shape[:-2], 1, shape[-1]))
    shocks = np.sqrt(1 - world.common) * own + np.sqrt(world.common) * shared
    shocks[..., 1:] *= np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], shocks)


def _outcomes(world, rng):
    """Site × date × step: the truth in standard deviations; and by site × date, the walk so far."""
    steps, dates = np.arange(1, world.horizon + 1), np.arange(world.dates)[:, None]
    shocks = _drift(rng, world, (world.sites, world.dates + world.horizon), 0)
    if world.tails:
        shocks /= np.sqrt(rng.chisquare(world.tails, shocks.shape[1]) / (world.tails - 2))
    walk = shocks.cumsum(axis=1)
    return (walk[:, dates + steps] - walk[:, dates]) / np.sqrt(steps), walk[:, : world.dates]


@cache
def _loss_curves(horizon, tails):
    """For each step, many outcomes in order, and their running sum."""
    world = World(dates=400_000, horizon=horizon, sites=1, tails=tails)
    outcomes = np.sort(_outcomes(world, np.random.default_rng(0))[0][0].T)
    outcomes = np.sort(np.hstack([outcomes, -outcomes]))
    return outcomes, outcomes.cumsum(axis=1)


def _expected_wis(quantiles, world, step):
    outcomes, sums = (each[step] for each in _loss_curves(world.horizon, world.tails))
    below = np.searchsorted(outcomes, quantiles).clip(1)
    shortfall = (below * quantiles - sums[below - 1]) / len(outcomes)
    return 2 * (shortfall - LEVELS * quantiles).mean(axis=-1)


@cache
def _widths(horizon, tails):
    """2 × step: a model at 0.6 of the truth's sd, and the wide one that scores the same."""

    def wide(step):
        def wis(width):
            return _expected_wis(width * ndtri(LEVELS), World(horizon=horizon, tails=tails), step)

        return brentq(lambda width: wis(width) - wis(0.6), 0.85, 5)

    return np.array([np.full(horizon, 0.6), [*map(wide, range(horizon))]])


def simulate(world: World, rng: np.random.Generator) -> pd.DataFrame:
    """A long table. `expected` is each forecast's mean WIS, given what was known."""
    truth, walk = _outcomes(world, rng)
    drift = 0.3 * walk if world.epidemic else world.waves * _drift(rng, world, walk.shape, 0.8)
    scale = np.exp(drift) * world.growth ** np.arange(world.sites)[:, None]
    spread = scale[..., None] * np.sqrt(np.arange(1, world.horizon + 1))
    shape, width = (world.models, *walk.shape), np.full((world.models, world.horizon), 1.3)
    bias = 1 + 0.7 * _drift(rng, world, shape, world.persistence)
    if world.alike == "mirrored":
        bias = bias[0] * (-1) ** np.arange(world.models)[:, None, None]
    elif world.alike == "other width":
        bias, width = 0 * bias, _widths(world.horizon, world.tails)[np.arange(world.models) % 2]
    elif world.alike == "calibrated":
        bias, width = 0 * bias, width / 1.3
    bias[-1] *= world.handicap
    quantiles = bias[..., None, None] + width[:, None, None, :, None] * ndtri(LEVELS)
    steps = range(world.horizon)
    expected = np.stack([_expected_wis(quantiles[..., h, :], world, h) for h in steps], axis=-1)
    model, site, date, step, level = np.indices(quantiles.shape).reshape(5, -1)
    table = {
        "model": pd.Categorical.from_codes(model, [f"model {m}" for m in range(world.models)]),
        "location": pd.Categorical.from_codes(site, [f"site {s}" for s in range(world.sites)]),
        "forecast_date": date,
        "horizon": step + 1,
        "quantile": LEVELS[level],
        "value": (quantiles * spread[..., None]).ravel(),
        "observed": (truth * spread)[site, date, step],
        "expected": (expected * spread)[model, site, date, step],
    }
    return pd.DataFrame(table)[(rng.random(shape) >= world.gaps)[model, site, date]]


def _runs(world, runs, **options):
    for seed in range(runs):
        table = simulate(world, np.random.default_rng([1, seed]))
        yield table, holdsup.compare_forecasts(table, quick=True, **options)


def _means(outcomes):
    return pd.DataFrame(outcomes).mean().to_dict()


def errors(world: World, scope: str, runs: int = RUNS, **options) -> dict[str, float]:
    """Among equal models, how often each question is answered wrongly."""
    return _means(
        {
            "false beats": any(pair.significant for pair in found.pairs),
            "a given model ruled out": "model 1" not in found.verdict.could_be_best,
            "false winner": found.verdict.winner is not None,
            "false at a site": any(d.significant for d in found.evidence.differences if d.site),
        }
        for _, found in _runs(world, runs, scope=scope, **options)
    )


def power(world: World, runs: int = RUNS) -> dict[str, float]:
    """How often a given rival is shown to beat the last model, with the correction for pairs."""
    last = f"model {world.models - 1}"
    return _means(
        {scope: pair.lead(scope).better not in (None, last) for scope in ("here", "beyond")}
        for _, found in _runs(world, runs)
        for pair in found.pairs
        if last in (pair.a, pair.b)
    )


def coverage(world: World, runs: int = RUNS, **options) -> dict[str, float]:
    """How often intervals hold the mean of the expected scores in this period."""
    outcomes = []
    for table, found in _runs(world, runs, **options):
        overall = table.groupby("model", observed=True).expected.mean()
        local = table.groupby(["model", "location"], observed=True).expected.mean()
        own, leads = [e for e in found.estimates if e.low == e.low], []
        for pair in found.pairs if not world.gaps else ():
            leads.append(pair.here.low <= overall[pair.a] - overall[pair.b] <= pair.here.high)
        held = [
            (e.site, e.low <= (local[e.method, e.site] if e.site else overall[e.method]) <= e.high)
            for e in own
        ]
        outcomes.append(
            {
                "mean score": np.mean([inside for site, inside in held if not site]),
                "score at a site": np.mean([inside for site, inside in held if site] or np.nan),
                "difference": np.mean(leads or np.nan),
            }
        )
    return _means(outcomes)


def calibration(world: World, runs: int = RUNS) -> dict[str, float]:
    """For one model that forecasts the true distribution."""
    return _means(
        {
            "called too wide or narrow": any(found.coverage.faults),
            "coverage held": found.coverage.low[0, -1] <= 0.9 <= found.coverage.high[0, -1],
        }
        for _, found in _runs(replace(world, models=1, alike="calibrated", tails=0), runs)
    )


def many_series(series: int, seed: int, handicap: float = 1.0, common: float = 0.0) -> pd.DataFrame:
    """Counts whose sizes span four orders, from three cutoffs. Each model misjudges each series'
    level, the last one `handicap` times as much; a share of that is `common` to all series."""
    rng, shape = np.random.default_rng([2, seed]), (series, 3, 7)
    level, (which, cutoff, step) = (
        rng.lognormal(2, 2, (series, 1, 1)),
        np.indices(shape).reshape(3, -1),
    )
    table = {"unique_id": which, "cutoff": 7 * cutoff, "ds": 7 * cutoff + step + 1}
    table["y"] = rng.poisson(level * rng.gamma(10, 0.1, shape)).ravel()
    for name, size in ("a", 0.3), ("b", 0.3), ("c", 0.3 * handicap):
        off = (
            np.sqrt(1 - common) * rng.standard_t(4, (series, 1, 1)) + np.sqrt(common) * rng.normal()
        )
        table[name] = np.broadcast_to(level * np.exp(size * off), shape).ravel()
    return pd.DataFrame(table)


def intermittent(series: int, seed: int, cutoffs: int = 3) -> pd.DataFrame:
    """A sale on one day in ten. Forecasts of 0 and of 0.2 have the same expected squared error,
    though the first is the better on more series."""
    which, cutoff, step = np.indices((series, cutoffs, 7)).reshape(3, -1)
    table = {"unique_id": which, "cutoff": 7 * cutoff, "ds": 7 * cutoff + step + 1}
    sold = np.random.default_rng([3, seed]).random(len(which)) < 0.1
    return pd.DataFrame(table).assign(y=sold * 1.0, none=0.0, some=0.2)


def peaked(dates: int, seed: int) -> pd.DataFrame:
    """One model is off in quiet weeks and the other at the peak, for the same expected mean."""
    world, rng = World(dates=dates, horizon=1, sites=10), np.random.default_rng([4, seed])
    size = 1 + 30 * np.exp(-((10 * np.arange(dates) / dates - 5) ** 2))

    def cost(bias):
        return size @ _expected_wis(bias[:, None] + ndtri(LEVELS), world, 0)

    quiet, peak = (size <= 15) * 1.0, (size > 15) * 1.0
    bias = np.array([quiet, peak * brentq(lambda b: cost(b * peak) - cost(quiet), 0, 9)])
    model, site, date, level = np.indices((2, world.sites, dates, len(LEVELS))).reshape(4, -1)
    table = {"model": model, "location": site, "forecast_date": date, "quantile": LEVELS[level]}
    table["value"] = (bias[model, date] + ndtri(LEVELS)[level]) * size[date]
    return pd.DataFrame(table).assign(
        horizon=1, y=(_outcomes(world, rng)[0][..., 0] * size)[site, date]
    )


def separated(make, size: int, runs: int = RUNS, metrics=None, **world) -> float:
    """How often any pair is, in the scope that decides."""
    tables = (make(size, seed, **world) for seed in range(runs))
    results = (holdsup.compare_forecasts(table, metrics=metrics, quick=True) for table in tables)
    return float(np.mean([any(pair.significant for pair in found.pairs) for found in results]))


def alike_sites(seed: int, persistence: float = 0.5) -> tuple[float, float, bool]:
    """Sites that differ in scale and by noise alone: the mean tau, and its noise ceiling."""
    world = World(persistence=persistence, handicap=1.7, growth=3)
    table = simulate(world, np.random.default_rng([1, seed]))
    return tau_and_ceiling(holdsup.compare_forecasts(table, seed=seed, quick=True).evidence)


_TWO = World(models=2, dates=26)
_MIRRORED, _WIDTHS = replace(_TWO, alike="mirrored"), replace(_TWO, alike="other width")
EQUAL_HERE = {
    "mirrored": _MIRRORED,
    "mirrored, horizon 1, persistence 0.8": replace(_MIRRORED, horizon=1, persistence=0.8),
    "mirrored, 5 dates, horizon 1": replace(_MIRRORED, dates=5, horizon=1),
    "mirrored, waves, heavy tails": replace(_MIRRORED, waves=1, tails=3),
    "mirrored, epidemic, 52 dates": replace(_MIRRORED, epidemic=True, dates=52),
    "mirrored, 40% missing": replace(_MIRRORED, gaps=0.4),
    "other width": _WIDTHS,
    "other width, one site, 12 dates, horizon 1": replace(_WIDTHS, sites=1, dates=12, horizon=1),
    "other width, 50 sites": replace(_WIDTHS, sites=50),
    "other width, epidemic": replace(_WIDTHS, epidemic=True),
    "other width, waves, heavy tails": replace(_WIDTHS, waves=1, tails=3),
    "other width, heavy tails, 20 sites, 12 dates, horizon 2": replace(
        _WIDTHS, tails=3, sites=20, dates=12, horizon=2
    ),
}
EQUAL_BEYOND = {
    "persistence 0.5": _TWO,
    "persistence 0.8": replace(_TWO, persistence=0.8),
    "persistence 0.8, horizon 1": replace(_TWO, persistence=0.8, horizon=1),
    "persistence 0.8, horizon 1, 52 dates": replace(_TWO, persistence=0.8, horizon=1, dates=52),
    "persistence 0.8, 12 dates, one site": replace(_TWO, persistence=0.8, dates=12, sites=1),
    "persistence 0.8, waves, heavy tails": replace(_TWO, persistence=0.8, waves=1, tails=3),
    "persistence 0.8, four models": replace(_TWO, persistence=0.8, models=4),
    "other width, waves, heavy tails": replace(_WIDTHS, waves=1, tails=3),
    "persistence 0.95": replace(_TWO, persistence=0.95),
}
SCORED = {
    "12 dates": World(),
    "persistence 0.8, horizon 1": World(persistence=0.8, horizon=1),
    "waves": World(waves=1),
    "epidemic, 26 dates": World(epidemic=True, dates=26),
    "heavy tails, waves": World(tails=3, waves=1),
    "one site, horizon 1, no drift": World(sites=1, horizon=1, alike="other width"),
}


def _shown(found: dict[str, float]) -> str:
    return "; ".join(f"{name} {share:.1%}" for name, share in found.items())


def run() -> Iterator[Row]:
    for scope, worlds in ("here", EQUAL_HERE), ("beyond", EQUAL_BEYOND):
        for name, world in worlds.items():
            yield Row(f"{scope}: {name}", _shown(errors(world, scope)), "≤ 6%")
    for dates, target in (12, ""), (26, "43%; 23%"), (52, "88%; 83%"):
        found = power(World(dates=dates, handicap=2.5, waves=1))
        yield Row(f"2.5 times the bias, waves, {dates} dates", _shown(found), target)
    for name, world in SCORED.items():
        yield Row(f"intervals: {name}", _shown(coverage(world) | calibration(world)), "95%")
    for cases in 3, 30:
        world = World(dates=cases, horizon=1, alike="mirrored", models=2, common=0)
        found = coverage(world, RUNS // 2, independent=True, n_draws=500)
        yield Row(f"intervals: {cases} independent cases a site", _shown(found), "95%")
    for series in 6, 30, 300:
        found = {
            "equal": separated(many_series, series),
            "one at twice the error": separated(many_series, series, handicap=2),
            "equal, moving together": separated(many_series, series, common=0.3),
        }
        yield Row(f"any pair separated, {series} series", _shown(found))
    for cutoffs in 1, 3, 8:
        share = separated(intermittent, 100, metrics="mse", cutoffs=cutoffs)
        yield Row(f"100 intermittent series, equal means, cutoffs: {cutoffs}", f"{share:.1%}")
    yield Row("equal means, one off at the peak", f"{separated(peaked, 52):.1%}", "≤ 6%")
    for persistence in (0, 0.5, 0.8):
        results = [alike_sites(seed, persistence) for seed in range(RUNS // 2)]
        yield Row(f"sites alike but for scale, persistence {persistence}", agreement(results))
