"""One draw of each metric against a loop over its oracle, and how that grows with the rows.

dcurves and scikit-survival are in the `benchmarks` extra.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn import metrics as sk

import holdsup
from benchmarks.harness import Row, speedup, timed
from holdsup.arrays import LANES
from holdsup.items import Truth
from holdsup.metrics.choice import meaning_of
from holdsup.metrics.encoding import encode_output, encode_truth
from holdsup.metrics.formula import Scorer
from holdsup.metrics.registry import formula_for
from holdsup.metrics.sums import Rows
from holdsup.resampling.counts import block_counts

ROWS, DRAWS = 100_000, 2_000


def frame_of(rows):
    rng = np.random.default_rng(0)
    risk = rng.normal(-1, 1.2, rows)
    time, left = rng.exponential(np.exp(-risk)), rng.exponential(3, rows)
    amount = rng.lognormal(3, 1, rows)
    return pd.DataFrame(
        {
            "y": (rng.random(rows) < expit(risk)) * 1,
            "p": expit(1.1 * risk + rng.normal(0, 0.3, rows)),
            "time": np.minimum(time, left),
            "event": time < left,
            "amount": amount,
            "guess": amount * rng.lognormal(0, 0.3, rows),
        }
    )


def logistic(slope, rows):
    import statsmodels.api as sm

    x = logit(rows.p.to_numpy())
    design, offset = (sm.add_constant(x), None) if slope else (np.ones(len(x)), x)
    return sm.Logit(rows.y.to_numpy(), design, offset=offset).fit(disp=0).params[-1]


def net_benefit(rows):
    from dcurves import dca

    curves = dca(data=rows[["y", "p"]], outcome="y", modelnames=["p"], thresholds=[0.2])
    return curves.set_index("model").net_benefit["p"]


def concordance(rows):
    from sksurv.metrics import concordance_index_censored

    return concordance_index_censored(rows.event.to_numpy(), rows.time, rows.p, tied_tol=0)[0]


def best_at(sensitivity, rows):
    false, true, _ = sk.roc_curve(rows.y, rows.p, drop_intermediate=False)
    wanted, other = (true, 1 - false) if sensitivity else (1 - false, true)
    return wanted[other >= 0.9 - 1e-12].max()


def of_amounts(function):
    return lambda rows: function(rows.amount, rows.guess)


def of_calls(function):
    return lambda rows: function(rows.y, (rows.p >= 0.5) * 1)


def oe_ratio(rows):
    return rows.y.sum() / rows.p.sum()


def smape(y, p):
    return np.mean(2 * np.abs(p - y) / (np.abs(p) + np.abs(y)))


ORACLES = {
    "calibration_slope": ("statsmodels", partial(logistic, True)),
    "calibration_intercept": ("statsmodels", partial(logistic, False)),
    "oe_ratio": ("pandas", oe_ratio),
    "net_benefit@0.2": ("dcurves", net_benefit),
    "sensitivity@specificity=0.9": ("scikit-learn", partial(best_at, True)),
    "specificity@sensitivity=0.9": ("scikit-learn", partial(best_at, False)),
    "c_index": ("scikit-survival", concordance),
    "kappa": ("scikit-learn", of_calls(sk.cohen_kappa_score)),
    "mape": ("scikit-learn", of_amounts(sk.mean_absolute_percentage_error)),
    "smape": ("pandas", of_amounts(smape)),
    "medae": ("scikit-learn", of_amounts(sk.median_absolute_error)),
    "max_error": ("scikit-learn", of_amounts(sk.max_error)),
    "explained_variance": ("scikit-learn", of_amounts(sk.explained_variance_score)),
}
OF_AMOUNTS = "mape", "smape", "medae", "max_error", "explained_variance"


def columns_for(metric):
    if metric == "c_index":
        return {"truth": "time", "event_col": "event", "predictions": "p"}
    truth, predictions = ("amount", "guess") if metric in OF_AMOUNTS else ("y", "p")
    return {"truth": truth, "predictions": predictions}


def a_draw(frame, metric):
    """The whole study, from the frame to the verdict, over its draws."""
    named = columns_for(metric)
    study = partial(holdsup.compare_predictions, frame[[*named.values()]], metrics=metric, **named)
    return timed(partial(study, n_draws=DRAWS, n_jobs=1), 2)[0] / DRAWS


def kernel_of(frame, metric):
    named, size = columns_for(metric), len(frame)
    truth = encode_truth(frame[named["truth"]].to_numpy())
    if metric == "c_index":
        truth = Truth(None, frame.event.to_numpy(np.int16), (0, 1), times=frame.time.to_numpy())
    output = encode_output("m", frame[named["predictions"]].to_numpy(), truth, None)
    rows = Rows(truth, output, None, np.arange(size, dtype=np.int32), np.array([0, size]))
    scorer = Scorer(rows, [formula_for(meaning_of(metric), truth)])

    def block():
        """Draws the rows and scores them. Gives the first value, and the rows of that resample."""
        counts = block_counts(rows.bounds, 0, 0)
        return scorer(counts)[0, 0, 0], counts[:, 0]

    return block


def run():
    frame, larger, rng = frame_of(ROWS), frame_of(4 * ROWS), np.random.default_rng(0)
    for metric, (peer, oracle) in ORACLES.items():
        own = frame[[*columns_for(metric).values()]]
        block, (value, counts) = timed(kernel_of(frame, metric), 5)
        drawn = np.repeat(np.arange(ROWS), counts)

        def in_a_loop(own=own, drawn=drawn, oracle=oracle):
            rng.integers(0, ROWS, ROWS)  # What it takes to draw the rows.
            return oracle(own.take(drawn).reset_index(drop=True))

        theirs, expected = timed(in_a_loop, 1 if metric == "c_index" else 5)
        np.testing.assert_allclose(value, expected, rtol=1e-7)
        growth = timed(kernel_of(larger, metric), 5)[0] / block
        yield Row(
            f"A draw of {metric}, against {peer}",
            f"{speedup(block / LANES, theirs)}; {theirs / a_draw(frame, metric):,.0f}× over a "
            f"whole study; {growth:.1f}× as long on 4× the rows",
            "20×",
        )
