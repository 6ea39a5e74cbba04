from functools import partial

import numpy as np
import pytest
from fairlearn import metrics as fair
from scipy import stats
from sklearn.metrics import recall_score

from benchmarks import simulate_validation as simulated
from holdsup.inference.gaps import gap_between, level_for_all_pairs
from tests.predictions import frame_of, shares_of_runs, study


def test_gaps_equal_fairlearn():
    frame = frame_of((300, 200, 150, 90), (1.5,))
    gaps = study(frame, "recall", threshold=0.4).gaps
    given = {"y_true": frame.y, "y_pred": frame.a >= 0.4, "sensitive_features": frame.site}
    recalls = fair.MetricFrame(metrics=recall_score, **given)
    expected = {"recall": (recalls.difference(), recalls.ratio())}
    for name in "demographic_parity", "equalized_odds":
        expected[name] = tuple(
            getattr(fair, f"{name}_{of}")(**given) for of in ("difference", "ratio")
        )
    for name, values in expected.items():
        gap = gaps.of("a", name)
        assert (gap.difference, gap.ratio) == pytest.approx(values)
        assert gap.low <= gap.difference <= gap.high
        assert gap.ratio_low <= gap.ratio <= gap.ratio_high


@pytest.mark.parametrize("groups", [2, 5, 200])
def test_the_lower_end_is_tukeys(groups):
    values, z = (
        np.linspace(10, 30, groups),
        stats.norm.isf([0.025, level_for_all_pairs(groups, 0.05) / 2]),
    )
    own, joint = (np.array([values - each, values + each]) for each in z)
    gap = gap_between(("m", "x"), list(map(str, values)), values, own, joint, 20)
    assert gap.low == pytest.approx(
        20 - stats.studentized_range.isf(0.05, groups, np.inf), abs=1e-3
    )
    assert gap.high == pytest.approx(20 + z[0] * np.sqrt(2))


def test_equal_groups_show_no_gap_and_unequal_ones_do():
    assert shares_of_runs(partial(simulated.gaps, sizes=[60, 100, 200, 500, 900]), 60).min() >= 0.9
    found = shares_of_runs(partial(simulated.unequal_groups, sizes=[500] * 4, gap=0.15), 30)
    assert found.min() >= 0.9


def test_a_small_group_that_missed_the_large_errors_is_no_gap():
    assert shares_of_runs(simulated.skewed_gaps, 40).min() >= 0.9
