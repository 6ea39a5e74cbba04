import json

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import holdsup
from holdsup.plots import PairedDifferenceDisplay, SiteForestDisplay
from holdsup.plots.curves import CalibrationDisplay, PrevalenceSweepDisplay, RocDisplay
from tests.predictions import frame_of, study


def test_the_sweep_equals_scikit_learn_on_reweighted_rows():
    frame = frame_of(strengths=(1.5, 1.5))
    frame["a"], frame["b"] = frame.a**2, frame.b**0.5
    sweep = study(frame, ["accuracy", "average_precision"]).prevalence
    for percent in (1, 37, 99):
        values = []
        for _, rows in frame.groupby("site"):
            w = np.where(rows.y, percent / rows.y.sum(), (100 - percent) / (1 - rows.y).sum())
            accuracy = sk.accuracy_score(rows.y, rows.a >= 0.5, sample_weight=w)
            values.append([accuracy, sk.average_precision_score(rows.y, rows.a, sample_weight=w)])
        expected = np.average(values, axis=0, weights=[200, 120, 20])
        np.testing.assert_allclose(sweep.values[0, :, percent - 1], expected)
    (crossing,) = (c for c in sweep.crossings if c.metric == "accuracy")
    assert (crossing.below, crossing.above) == (("a",), ("b",))
    a, b = (np.interp(crossing.prevalence, sweep.prevalences, line) for line in sweep.values[:, 0])
    assert a == pytest.approx(b)
    np.testing.assert_allclose(sweep.site_prevalences, frame.groupby("site").y.mean())


def test_curves_equal_scikit_learn():
    frame = frame_of()
    curves, rows = study(frame).curves, frame[frame.site == "s1"]
    roc, calibration = (
        next(c for c in found if (c.method, c.site) == ("b", "s1"))
        for found in (curves.roc, curves.calibration)
    )
    fpr, tpr, _ = sk.roc_curve(rows.y, rows.b, drop_intermediate=False)
    np.testing.assert_allclose([roc.fpr, roc.tpr], [fpr, tpr], atol=1e-4)
    expected = calibration_curve(rows.y, rows.b, n_bins=10)
    np.testing.assert_allclose([calibration.observed, calibration.stated], expected)
    thinned = curves.roc[0]
    assert np.trapezoid(thinned.tpr, thinned.fpr) == pytest.approx(thinned.auc, abs=0.002)


def test_a_stored_study_draws_with_labels_as_typed():
    frame = frame_of().rename(columns={"a": "_a $x$"}).replace({"site": {"s0": "$\\bad$"}})
    found = study(frame, ["auc", "f1"], ["_a $x$", "b"])
    stored = holdsup.Comparison.from_dict(json.loads(found.to_json()))
    assert stored == found
    for display in (
        SiteForestDisplay.from_evidence(stored.evidence),
        RocDisplay.from_curves(stored.curves, site="$\\bad$"),
        CalibrationDisplay.from_curves(stored.curves),
        PrevalenceSweepDisplay.from_sweep(stored.prevalence),
    ):
        display.figure_.canvas.draw()
        assert display.ax_.get_legend().get_texts()[0].get_text().startswith(r"_a \$x\$")
    turned = PairedDifferenceDisplay.from_evidence(stored.evidence, pair=("b", "_a $x$"))
    turned.figure_.canvas.draw()
    gaps = found.evidence.values[1, :, 0] - found.evidence.values[0, :, 0]
    np.testing.assert_allclose(turned.differences[:-1], gaps)
    assert PairedDifferenceDisplay.from_evidence(stored.evidence).differences[0] > 0
