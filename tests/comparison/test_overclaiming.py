"""Tables on which a plain procedure claims more than the evidence holds."""

import numpy as np
import pytest

from holdsup import compare
from tests.helpers import codes, tidy, wide


@pytest.mark.parametrize("name", ["A", "Z"])
def test_a_tie_for_first_has_no_winner_whatever_the_names(name):
    rows = np.repeat([[0.9, 0.8, 0.1, 0.2, 0.3], [0.1, 0.9, 0.5, 0.6, 0.7]], [32, 8], axis=0)
    table = wide(**dict(zip([name, *"BCDE"], rows.T, strict=True)))
    assert compare(table, "score:higher", quick=True).verdict.winner is None


def test_a_cycle_leaves_nobody_best():
    table = wide(A=[3, 1, 2] * 40 + [3], B=[2, 3, 1] * 40 + [2], C=[1, 2, 3] * 40 + [1])
    verdict = compare(table.assign(D=0), "score:higher", quick=True).verdict
    assert (verdict.winner, set(verdict.could_be_best)) == (None, set("ABC"))
    assert "run in a circle" in verdict.text


def test_no_win_that_the_finished_datasets_reverse_by_size():
    a, b = np.repeat([[0.501, 0.2, 0.5], [0.5, 0.9, np.nan]], [21, 20, 40], axis=1)
    result = compare(tidy(A=a, B=b), quick=True)
    assert not result.pairs[0].significant
    assert "claim_withheld" in codes(result)


def test_imputed_values_are_no_evidence():
    table = wide(A=[0.9] * 20, B=[0.5] * 20, C=[0.95] + [np.nan] * 19)
    pairs = compare(table, "auc", missing="impute", quick=True).pairs
    assert [(pair.a, pair.b) for pair in pairs if pair.significant] == [("A", "B")]


def test_a_tiny_gap_in_two_metrics_is_practically_equal():
    base = np.linspace(0.6, 0.9, 12)
    table = tidy(A=base + 1e-6, B=base)
    bayesian = compare(table.assign(auc=table.accuracy)).robustness.bayesian
    assert bayesian.to_frame().equal["B"] > 0.99


def test_nemenyi_on_two_methods_is_exact():
    (pair,) = compare(wide(A=[0.9] * 4, B=[0.5] * 4), "auc", test="nemenyi").pairs
    assert pair.p == pytest.approx(2 * 0.5**4)


def test_agreement_among_a_few_is_said_to_be_so():
    table = wide(A=[0.9] * 43, B=[0.5] * 3 + [0.9] * 40)
    assert "The 3 datasets that tell" in compare(table, "auc", quick=True).verdict.text
