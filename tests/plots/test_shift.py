import json

import matplotlib.pyplot as plt
import numpy as np
import pytest
from quapy.method import aggregative
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from holdsup import shift
from holdsup.errors import InputError
from holdsup.plots import (
    BiasDisplay,
    DiagonalDisplay,
    ErrorByShiftDisplay,
    ShiftCurvesDisplay,
)
from tests.kinds import compared

TRUE, PREDICTED = [[0.5, 0.5], [0.2, 0.8]], [[0.4, 0.6], [0.3, 0.7]]


def legend(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


def test_golden_values(shared):
    golden = json.loads((shared / "golden" / "shift.json").read_text())["cases"]
    for case in [golden | case for case in golden["cases"]] + [golden["value_on_edge"]]:
        display = ErrorByShiftDisplay.from_predictions(
            case["true_prevalences"],
            case["predicted_prevalences"],
            **{k: case[k] for k in ("train_prevalence", "error_metric", "smoothing", "n_bins")},
        )
        x, y = display.line_.get_data()
        outline = display.fill_.get_paths()[0].vertices
        edges = [outline[outline[:, 0] == at, 1] for at in x]
        found = {
            "shift_": display.shift_,
            "error_": display.error_,
            "curve_x": x,
            "curve_y": y,
            "band_low": [edge.min() for edge in edges],
            "band_high": [edge.max() for edge in edges],
        }
        for key, values in found.items():
            np.testing.assert_allclose(values, case[key], atol=1e-12, err_msg=key)


@pytest.mark.parametrize("protocol", ["upp", "app", "even"])
def test_the_default_run_fills_every_bin(protocol):
    X, y = make_classification(n_samples=400, random_state=0)
    quantifier = shift.CC(LogisticRegression())
    display = ErrorByShiftDisplay.from_protocol(quantifier, X, y, protocol=protocol, random_state=0)
    assert len(display.counts_) == 10 and display.counts_.min() > 50
    assert display.line_.get_ydata()[-1] > display.line_.get_ydata()[0]


def test_numbers_come_before_the_plot_and_no_shift_spans_0_to_1():
    display = ErrorByShiftDisplay([[0.1, 0.9]] * 3, [[0.2, 0.8]] * 3)
    np.testing.assert_allclose([display.shift_, display.error_], [[0] * 3, [0.1] * 3], atol=1e-12)
    assert display.plot(show_std=False) is display and display.fill_ is None
    assert list(display.line_.get_xdata()) == [0.05]


def test_a_value_within_rounding_of_an_edge_is_on_it():
    true = np.column_stack([np.arange(11) / 10, 1 - np.arange(11) / 10])
    display = ErrorByShiftDisplay.from_predictions(true, true, train_prevalence=[0, 1])
    assert list(display.counts_) == [1] * 9 + [2]


def test_displays_share_axes_and_names_show_as_typed():
    first = ErrorByShiftDisplay.from_predictions(TRUE, PREDICTED, name="_a $1$")
    second = ErrorByShiftDisplay.from_predictions(TRUE, TRUE, name="b", ax=first.ax_, ls=":")
    assert legend(second) == [r"_a \$1\$", "b"] and second.figure_ is first.figure_
    assert first.line_.get_color() != second.line_.get_color()
    assert second.line_.get_linestyle() == ":"


def test_reference_and_smoothing_follow_the_quantifier_and_protocol(two_classes):
    X, y = two_classes
    fitted = shift.CC(LogisticRegression()).fit(X[:50], y[:50])
    run = {"X": X[50:], "y": y[50:], "protocol": shift.UPP(25, 20), "fit": False}
    display = ErrorByShiftDisplay.from_protocol(fitted, **run)
    assert display.smoothing == 0.02 and display.train_prevalence[1] == y[:50].mean()
    foreign = aggregative.CC(LogisticRegression()).fit(X[:50], y[:50])
    with pytest.raises(InputError, match="train_prevalence"):
        ErrorByShiftDisplay.from_protocol(foreign, **run)
    given = ErrorByShiftDisplay.from_protocol(foreign, **run, train_prevalence=[1, 0])
    np.testing.assert_allclose(given.shift_, given.true_prevalences[:, 1])


@pytest.mark.parametrize(
    ("predicted", "keywords", "error"),
    [
        (PREDICTED[:1], {}, InputError),
        ([[0.4, 0.7], [0.3, 0.7]], {}, InputError),
        ([[np.nan, 1], [0.3, 0.7]], {}, InputError),
        (PREDICTED, {"n_bins": 0}, InputError),
        (PREDICTED, {"error_metric": "auc"}, InputError),
        (PREDICTED, {"train_prevalence": [0.2, 0.3, 0.5]}, InputError),
        (PREDICTED, {"nbins": 3}, TypeError),
    ],
)
def test_bad_input_leaves_no_figure(predicted, keywords, error):
    with pytest.raises(error):
        ErrorByShiftDisplay.from_predictions(TRUE, predicted, **keywords)
    assert not plt.get_fignums()


def test_companions_draw_the_estimates():
    diagonal = DiagonalDisplay.from_predictions(TRUE, PREDICTED, classes=["a", "b"], label="a")
    np.testing.assert_allclose(diagonal.lines_[0].get_data(), [[0.2, 0.5], [0.3, 0.4]])
    bias = BiasDisplay.from_predictions([[0.2, 0.3, 0.5]], [[0.21, 0.39, 0.4]], max_classes=2)
    np.testing.assert_allclose(bias.lines_[0].get_xdata(), [0.09, -0.1])
    assert [label.get_text() for label in bias.ax_.get_yticklabels()] == ["1", "2"]


def test_cc_is_pulled_toward_the_middle(three_classes):
    quantifier = shift.CC(LogisticRegression())
    display = DiagonalDisplay.from_protocol(quantifier, *three_classes, random_state=0)
    true, estimated = display.lines_[0].get_data()
    assert estimated[0] > true[0] and estimated[-1] < true[-1] and legend(display) == ["CC"]


def test_a_stored_comparison_draws_every_quantifier(scores):
    named = {"_$cc$": "CC", "EMQ": "EMQ", "PACC": "PACC"}
    (p, y), options = scores(300, 3), {"n_samples": 100, "n_resamples": 5}
    table = {"y": y, **{f"p_{k}": p[:, k] for k in range(3)}}
    curves = compared("shift", table, predictions="p_*", quantifiers=named, **options).shift
    displays = ShiftCurvesDisplay(curves), DiagonalDisplay(curves.by_class)
    for display in (*displays, BiasDisplay(curves.by_class)):
        assert legend(display.plot()) == [r"_\$cc\$", "EMQ", "PACC"]
        display.figure_.canvas.draw()
    np.testing.assert_array_equal([line.get_ydata() for line in displays[0].lines_], curves.mean)
