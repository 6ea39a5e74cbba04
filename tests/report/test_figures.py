import itertools
import warnings

import matplotlib.figure
import numpy as np
import pytest
import xarray as xr

from holdsup import Scores, compare, example_path, plots
from holdsup.content import Figure
from holdsup.plots import CriticalDifferenceDisplay
from holdsup.plots.base import detached
from holdsup.report.sections import sections
from holdsup.summaries import summarize, summary_tables
from tests.helpers import random_scores
from tests.kinds import KINDS, compared


def test_every_display_keeps_the_contract():
    results = [
        *map(compared, KINDS),
        compared("sites", along="case", site=None),
        compare(example_path(), "accuracy", features=example_path("features.csv")),
    ]
    items = [item for result in results for part in sections(result) for item in part.items]
    shares = np.linspace([0, 1], [1, 0], 30)
    draws = xr.DataArray(np.random.default_rng(0).normal(size=(2, 50)), dims=("chain", "draw"))
    drawings = [
        *(item.draw for item in items if isinstance(item, Figure)),
        lambda: plots.ErrorByShiftDisplay.from_predictions(shares, 0.8 * shares + 0.1),
        lambda: plots.IntervalDisplay.from_tables(summary_tables(summarize(draws.rename("x")))),
    ]
    seen = set()
    for draw in drawings:
        with detached(), warnings.catch_warnings(action="error", category=UserWarning):
            display = draw()
            display.figure_.draw_without_rendering()
            ax = matplotlib.figure.Figure().add_subplot()
            assert display.plot(ax=ax) is display
        assert (display.ax_, display.figure_) == (ax, ax.figure)
        assert ax.has_data() or ax.texts or ax.child_axes
        seen.add(type(display).__name__)
    assert seen == set(plots.__all__)


def test_no_bar_when_all_are_separated():
    assert CriticalDifferenceDisplay("ABC", [1, 2, 3], ["A", "B", "C"]).plot().bar_lines_ == []


def test_a_short_bar_can_be_seen():
    (bar,) = (
        CriticalDifferenceDisplay("ABCD", [1.62, 2.54, 2.56, 3.28], ["A", "BC", "D"])
        .plot()
        .bar_lines_
    )
    assert list(bar.get_xdata()) == [2.54, 2.56]
    assert bar.get_marker() == "o"


def test_no_bar_over_a_method_that_is_not_a_member():
    display = CriticalDifferenceDisplay("ABC", [1.5, 2, 2.5], ["AC", "B"]).plot()
    assert display.letters == ["a", "b", "a"]
    assert not any(min(bar.get_xdata()) <= 2 <= max(bar.get_xdata()) for bar in display.bar_lines_)


def test_overlapping_groups_take_two_levels():
    assert CriticalDifferenceDisplay("ABCDEF", range(1, 7), ["ABD", "CEF"]).levels == [0, 1]


@pytest.mark.parametrize(("methods", "datasets"), [(12, 20), (30, 20), (65, 128)])
def test_labels_are_inside_apart_and_as_typed(methods, datasets):
    names = [
        "$x_1$ costs $5",
        *(f"a rather long name for the method {i}" for i in range(methods - 1)),
    ]
    result = compare(
        Scores.from_array(random_scores(methods, datasets, ["auc"]).values, ["auc"], methods=names),
        quick=True,
    )
    for kind in CriticalDifferenceDisplay, plots.RankHeatmapDisplay, plots.RankingDisplay:
        display = kind.from_comparison(result)
        figure, ax = display.figure_, display.ax_
        figure.draw_without_rendering()
        texts = [*ax.texts, *ax.get_xticklabels(), *ax.get_yticklabels()]
        labels = [
            text for text in texts if text.get_text().replace(r"\$", "$").startswith(tuple(names))
        ]
        assert len(labels) == methods
        assert any(r"\$x_1\$ costs \$5" in label.get_text() for label in labels)
        boxes = [label.get_window_extent() for label in labels]
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in np.array(box))
        assert not any(
            a.padded(-0.5).overlaps(b.padded(-0.5)) for a, b in itertools.combinations(boxes, 2)
        )
