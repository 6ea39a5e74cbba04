import json
import subprocess
import sys
from collections import namedtuple
from dataclasses import replace

import mlquantify.counting
import numpy as np
import pytest
from joblib import parallel_config
from pydantic import TypeAdapter
from quapy.method import aggregative
from sklearn.linear_model import LogisticRegression

import holdsup
from benchmarks.simulate_shift import chance_wins
from holdsup import shift
from holdsup.arrays import plain
from holdsup.errors import InputError
from holdsup.shift import ShiftOptions
from holdsup.shift.curves import leader_changes
from tests.kinds import compared

Study = namedtuple("Study", "evidence curves")
QUICK = ShiftOptions(n_samples=200, n_resamples=10, n_draws=400)


def study(data, y, quantifiers=None, options=QUICK, **more):
    result = holdsup.compare_quantifiers(
        data, y, quantifiers=quantifiers, quick=True, **vars(options), **more
    )
    return Study(result.evidence, result.shift)


def test_adjusted_methods_beat_cc_under_strong_shift(real):
    options = ShiftOptions(n_samples=600, n_bands=3, n_resamples=20, baseline="CC")
    evidence, curves = study(*real, options=options)
    strongest = [r for r in evidence.differences if r.site == curves.bands[-1] and r.b != "PCC"]
    assert len(strongest) >= 4
    assert all(record.significant and record.better != "CC" for record in strongest)


def test_the_leader_changes_where_the_curves_cross(scores):
    options = ShiftOptions(n_samples=2000, n_resamples=20)
    evidence, curves = study(*scores(20_000), ["pcc", "PACC"], options)
    (change,) = curves.leader_changes
    assert (change.before, change.after, change.significant) == ("PCC", "PACC", True)
    at_change = [np.interp(change.shift, curves.middles, curve) for curve in curves.mean]
    assert at_change[0] == pytest.approx(at_change[1])
    assert evidence.reversals[0].a_better_at[0] == "shift 0.00–0.05"
    assert (curves.n_fitting_rows, curves.n_test_rows) == (12_000, 8_000)


def test_a_tie_is_no_change_and_a_bare_crossing_is_no_claim(scores):
    evidence, _ = study(*scores(100), ["CC", "PCC"], replace(QUICK, n_bands=4))
    errors = np.array([[2.0, 2, 2, 1], [2, 1, 1, 2]])[..., None]
    found = leader_changes(replace(evidence, values=errors, differences=()), np.arange(4.0))
    assert list(found) == [shift.LeaderChange(2.5, "PCC", "CC", False)]


def test_more_samples_do_not_make_chance_significant():
    ours, naive = chance_wins(shift.CC, n_rows=200, n_samples=4000, runs=15, n_resamples=15)
    assert ours <= 2 / 15 and naive >= 0.7


def test_more_samples_do_not_shrink_intervals_to_nothing(scores):
    def width(n_rows, n_samples):
        options = ShiftOptions(n_samples=n_samples, n_bands=1)
        record = study(*scores(n_rows), ["CC", "PACC"], options)[0].deciding[0]
        return record.high - record.low

    assert width(500, 8000) > 0.7 * width(500, 500) > width(8000, 8000)


def test_a_small_pool_without_mistakes_does_not_prove_that_there_are_none():
    y = np.arange(50) % 2
    _, curves = study(0.02 + 0.96 * y, y, ["CC", "PCC"], ShiftOptions())
    assert curves.mean[0, -1] == 0 and curves.high[0, -1] > 0.1


def test_perfect_probabilities_make_everyone_tie():
    y = np.arange(200) % 2
    evidence, curves = study(y, y, options=replace(QUICK, batch_size=30))
    assert len(evidence.methods) == 8 and not curves.leader_changes
    assert not any(record.significant for record in evidence.differences)


def test_row_order_names_and_workers_change_nothing(scores):
    (P, y), order = scores(300, 3), np.random.default_rng(0).permutation(300)
    first = study(P, y, ["CC", "EMQ", "KDEy"], QUICK).curves
    names, options = np.array(["x", "y", "z"]), replace(QUICK, n_jobs=2)
    with parallel_config("threading"):
        second = study(P[order], names[y[order]], ["KDEy", "EMQ", "CC"], options).curves
    np.testing.assert_allclose(first.high, second.high[::-1])
    other = study(P, y, ["CC", "EMQ", "KDEy"], replace(QUICK, seed=1)).curves
    assert not np.allclose(first.mean, other.mean)


def test_three_libraries_see_the_same_samples(two_classes):
    kinds = {"ours": shift.CC, "quapy": aggregative.CC, "mlquantify": mlquantify.counting.CC}
    quantifiers = {name: kind(LogisticRegression()) for name, kind in kinds.items()}
    evidence, _ = study(*two_classes, quantifiers, replace(QUICK, n_samples=30))
    assert all(r.difference == 0 and not r.significant for r in evidence.differences)


def test_no_run_tests_a_row_that_it_fitted_or_fits_a_row_twice():
    fits = []

    class Strict:
        def fit(self, X, y):
            self.seen = set(X[:, 0])
            fits.append(len(X))
            assert len(self.seen) == len(X)

        def predict(self, X):
            assert not self.seen & set(X[:, 0])
            return [0.5, 0.5]

    rows = np.arange(100)
    study(rows[:, None], rows % 2, {"a": Strict(), "b": Strict()}, QUICK)
    assert fits[:2] == [60, 60] and len(fits) == 22 and max(fits[2:]) < 45


def test_names_are_built_on_a_classifier(three_classes):
    curves = study(*three_classes, classifier=LogisticRegression()).curves
    assert curves.methods == ("CC", "PCC", "ACC", "PACC", "EMQ", "KDEy")
    assert curves.by_class.classes == ("ant", "bee", "cat")


@pytest.mark.parametrize("protocol", shift.PROTOCOLS)
def test_the_result_survives_strict_json(protocol, scores):
    given = [0.1, 0.5] if protocol == "ppp" else None
    options = replace(QUICK, protocol=protocol, prevalences=given, error_metric="rae")
    for result in study(*scores(200), ["CC", "DyS"], options):
        text = json.dumps(plain(result), allow_nan=False)
        back = TypeAdapter(type(result)).validate_python(json.loads(text))
        assert plain(back) == plain(result)
        assert back.to_frame().equals(result.to_frame())


def test_one_that_is_not_identifiable_is_left_out_with_a_note(scores):
    P, y = scores(200)
    evidence, _ = study(P[:, 1] * 0.4, y, ["CC", "ACC", "PACC"], QUICK)
    assert evidence.methods == ("CC", "PACC")
    assert {note.code for note in evidence.notes} == {"not_identifiable", "small_pool"}
    with pytest.raises(InputError, match="not identifiable"):
        study(P[:, 1] * 0.4, y, ["CC", "ACC"], QUICK)


@pytest.mark.parametrize(
    ("n_rows", "quantifiers", "message"),
    [
        (18, None, "'0' has 9 rows"),
        (99, ["CC"], "two or more"),
        (99, ["CC", "cc"], "called CC"),
        (99, ["CC", "QQ"], "KDEy"),
    ],
)
def test_refusals(n_rows, quantifiers, message, scores):
    with pytest.raises(InputError, match=message):
        study(*scores(n_rows), quantifiers, QUICK)


def test_stored_results_load_without_the_heavy_libraries():
    code = (
        "import sys, holdsup; holdsup.load; print({'sklearn', 'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_another_librarys_quantifier_cannot_use_a_table_of_probabilities():
    with pytest.raises(InputError, match="stored probabilities"):
        compared("shift", quantifiers=["PCC", aggregative.CC(LogisticRegression())])
