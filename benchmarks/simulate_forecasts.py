"""Error rates and coverage of forecast comparisons, on autocorrelated forecasts and few dates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

import holdsup
from benchmarks.harness import Row
from benchmarks.simulate_sites import agreement, tau_and_ceiling
from holdsup.arrays import ratio
from holdsup.evidence.forecasts.reading import Batch, Forecasts
from holdsup.evidence.forecasts.scoring import score_cases
from holdsup.resampling.dates import date_counts

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
RUNS, DRAWS = 500, 500


@dataclass(frozen=True)
class World:
    """Models of equal skill, but that the last one's bias is `handicap` times the others'.

    The truth sums a shock for each step ahead. Each model's bias drifts as an AR(1) series with
    this `persistence`. Half of the variance of both is common to all sites. `waves` is the sd of a
    slow drift in the logarithm of the scale, and `gaps` the share of dates that a model skips at
    a site. Each site's series is `growth` times as large as the one before.
    """

    dates: int = 12
    horizon: int = 3
    persistence: float = 0.5
    sites: int = 4
    models: int = 4
    waves: float = 0.0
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


def simulate(world: World, rng: np.random.Generator) -> Forecasts:
    steps = np.arange(1, world.horizon + 1)
    walk = _drift(rng, world, (world.sites, world.dates + world.horizon), 0).cumsum(axis=1)
    dates = np.arange(world.dates)[:, None]
    scale = np.exp(world.waves * _drift(rng, world, (world.sites, world.dates), 0.8))[..., None]
    scale *= world.growth ** np.arange(world.sites)[:, None, None]
    truth = (walk[:, dates + steps] - walk[:, dates]) * scale
    bias = 1 + 0.7 * _drift(rng, world, (world.models, world.sites, world.dates), world.persistence)
    bias[-1] *= world.handicap
    spread = np.sqrt(steps) * scale
    quantiles = (bias[..., None, None] + 1.3 * ndtri(LEVELS)) * spread[..., None]
    made = np.repeat(rng.random(bias.shape) >= world.gaps, world.horizon).reshape(world.models, -1)
    site, date, _ = np.indices(truth.shape).reshape(3, -1)
    return Forecasts(
        tuple(f"model {m}" for m in range(world.models)),
        tuple(f"site {s}" for s in range(world.sites)),
        site,
        date,
        truth.ravel(),
        LEVELS,
        (Batch(*np.nonzero(made), quantiles.reshape(world.models, -1, len(LEVELS))[made]),),
        world.horizon,
    )


def compared(forecasts: Forecasts, **options) -> holdsup.Comparison:
    """As a user would, from a long table."""
    (batch,), size = forecasts.batches, len(LEVELS)
    case = np.repeat(batch.case, size)
    table = {
        "model": np.array(forecasts.methods)[np.repeat(batch.method, size)],
        "site": np.array(forecasts.sites)[forecasts.site[case]],
        "date": forecasts.date[case],
        "horizon": case % forecasts.horizon + 1,
        "level": np.resize(LEVELS, len(case)),
        "value": batch.values.ravel(),
        "y": forecasts.truth[case],
    }
    columns = {"truth": "y", "site": "site", "model_col": "model", "predictions": "value"}
    columns |= {"time_col": "date", "case_col": "horizon", "quantile_col": "level"}
    return holdsup.compare_forecasts(table, **columns, n_draws=DRAWS, quick=True, **options)


def _plain_blocks_cover(forecasts: Forecasts, gap: float, seed: int) -> bool:
    """Whether an uncorrected percentile interval holds the first and last models' difference."""
    scores = score_cases(forecasts).scores[..., 0]
    difference = scores[0] - scores[-1]
    sums = [
        np.bincount(forecasts.date, x) for x in (np.nan_to_num(difference), ~np.isnan(difference))
    ]
    totals, counts = sums @ date_counts(len(sums[0]), forecasts.horizon, DRAWS, seed)
    low, high = np.nanquantile(ratio(totals, counts)[1:], [0.025, 0.975])
    return bool(low <= gap <= high)


def rates(world: World, runs: int = RUNS, *, independent: bool = False) -> dict[str, float]:
    """Shares of runs, against the means of a very long run of the same world."""
    long = score_cases(
        simulate(
            replace(world, dates=100_000 // world.sites, gaps=0, common=0), np.random.default_rng(0)
        )
    )
    means = long.scores[..., 0].mean(axis=1)
    equal = slice(None if world.handicap == 1 else -1)
    means[equal] = means[equal].mean()
    inside = long.covered[0, -1].mean()
    outcomes = []
    for seed in range(runs):
        forecasts = simulate(world, np.random.default_rng([1, seed]))
        found = compared(forecasts, independent=independent, seed=seed)
        evidence, coverage = found.evidence, found.coverage
        true = dict(zip(forecasts.methods, means, strict=True))
        claims = [d for d in evidence.differences if d.significant]

        def held(estimates, true=true):
            return np.mean(
                [not (e.low > true[e.method] or e.high < true[e.method]) for e in estimates]
            )

        outcomes.append(
            {
                "any false beats": any(true[d.better] >= max(true[d.a], true[d.b]) for d in claims),
                "all differences covered": not any(
                    d.low > true[d.a] - true[d.b] or d.high < true[d.a] - true[d.b]
                    for d in evidence.differences
                ),
                "overall score covered": held(evidence.headline_estimates),
                "site score covered": held(e for e in evidence.estimates if e.site),
                "coverage covered": coverage.low[0, -1] <= inside <= coverage.high[0, -1],
                "plain blocks cover one difference": _plain_blocks_cover(
                    forecasts, means[0] - means[-1], seed
                ),
                "worse model beaten": np.mean(
                    [d.significant for d in evidence.deciding if d.b == forecasts.methods[-1]]
                ),
            }
        )
    return {name: float(np.mean([each[name] for each in outcomes])) for name in outcomes[0]}


def alike_sites(seed: int, persistence: float = 0.5) -> tuple[float, float, bool]:
    """Sites that differ in scale and by noise alone: the mean tau, and its noise ceiling."""
    world = World(persistence=persistence, handicap=1.7, growth=3)
    forecasts = simulate(world, np.random.default_rng([1, seed]))
    return tau_and_ceiling(compared(forecasts, seed=seed).evidence)


EQUAL_MODELS = {
    "horizon 3, persistence 0": World(persistence=0),
    "horizon 3, persistence 0.5": World(),
    "horizon 3, persistence 0.8": World(persistence=0.8),
    "horizon 1, persistence 0.5": World(horizon=1),
    "horizon 1, persistence 0.8": World(horizon=1, persistence=0.8),
    "2 models at 1 site": World(models=2, sites=1),
    "20 unrelated sites": World(sites=20, common=0),
    "40% of forecasts missing": World(gaps=0.4),
    "waves in the scale": World(waves=1),
    "5 dates, horizon 1": World(dates=5, horizon=1),
    "52 dates": World(dates=52),
}
_SHOWN = (
    "any false beats",
    "overall score covered",
    "site score covered",
    "coverage covered",
    "plain blocks cover one difference",
)


def _shown(found: dict[str, float], names: tuple[str, ...]) -> str:
    return "; ".join(f"{name} {found[name]:.1%}" for name in names)


def run() -> Iterator[Row]:
    for name, world in EQUAL_MODELS.items():
        yield Row(
            name, _shown(rates(world), _SHOWN), "false beats ≤ 10%, for two questions; covered 95%"
        )
    yield Row(
        "dates wrongly declared independent", _shown(rates(World(), independent=True), _SHOWN[:2])
    )
    for cases in (3, 30, 100):
        found = rates(World(dates=cases, horizon=1, persistence=0, common=0), independent=True)
        name = f"{cases} independent cases a site"
        yield Row(name, _shown(found, _SHOWN[:4]), "false beats ≤ 10%, for two questions")
    for dates in (12, 26, 52):
        found = rates(World(dates=dates, handicap=2.5))
        names = ("worse model beaten", "all differences covered")
        yield Row(f"one model with 2.5 times the bias, {dates} dates", _shown(found, names))
    for persistence in (0, 0.5, 0.8):
        results = [alike_sites(seed, persistence) for seed in range(RUNS)]
        yield Row(f"sites alike but for scale, persistence {persistence}", agreement(results))
