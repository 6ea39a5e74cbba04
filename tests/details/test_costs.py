"""Quality against cost."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.stats import gmean

import holdsup
from holdsup.plots import ParetoDisplay
from tests.helpers import tidy


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=2, max_size=8))
def test_the_front_is_what_nothing_dominates(points):
    frame = pd.DataFrame(points, columns=["rmse", "runtime"]).rename_axis("method").reset_index()
    costs = holdsup.compare(frame, quick=True).costs.to_frame()
    front = [
        str(m)
        for m, p in enumerate(points)
        if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)
    ]
    assert sorted(costs.method[costs.on_front]) == front


def test_skipping_large_datasets_does_not_make_a_method_cheap():
    size = np.array([1, 10, 100, 1000.0])
    frame = tidy(a=[0.9] * 4, b=[0.8] * 4, c=[0.7] * 4).assign(
        runtime=np.r_[3 * size, size, 2 * size]
    )
    frame.loc[11, "runtime"] = np.nan
    result = holdsup.compare(frame, quick=True)
    assert result.costs.values[:, 0] == pytest.approx(np.array([3, 1, 2]) * gmean(size))
    assert result.costs.on_front[:, 0].tolist() == [True, True, False]
    assert "the choice is among a (94.87) and b (31.62)" in str(result)
    assert holdsup.Comparison.from_dict(result.to_dict()) == result


def test_the_figure_names_the_front_and_takes_names_as_typed():
    frame = {"model": ["$big$", "mid", "bad"], "auc": [0.9, 0.8, 0.7], "latency": [100, 1, 50]}
    ax = ParetoDisplay.from_comparison(holdsup.compare(frame, quick=True)).ax_
    assert {r"\$big\$", "mid"} <= {text.get_text() for text in ax.texts}
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xscale()) == ("latency", "auc", "log")


def test_in_a_crowd_the_front_is_named_at_the_left_edge_too():
    names = [f"a model with a long name {m}" for m in range(40)]
    frame = {"model": names, "auc": [0.6, 0.9, *[0.55] * 38], "latency": [1, 900, *range(10, 48)]}
    ax = ParetoDisplay.from_comparison(holdsup.compare(frame, quick=True)).ax_
    assert {text.get_text() for text in ax.texts} == set(names[:2])
