import numpy as np
import pytest
import quapy.error

from holdsup import shift
from holdsup.errors import InputError


@pytest.mark.parametrize("name", shift.MEASURES)
@pytest.mark.parametrize("n_classes", [2, 5])
def test_measures_equal_quapys(name, n_classes):
    true, predicted = np.random.default_rng(0).dirichlet(np.ones(n_classes), (2, 20))
    true[0], predicted[1] = np.eye(n_classes)[:2]
    eps = {"eps": 0.005} if name in ("rae", "nrae", "kld", "nkld") else {}
    theirs = [
        getattr(quapy.error, name)(*pair, **eps) for pair in zip(true, predicted, strict=True)
    ]
    np.testing.assert_allclose(getattr(shift, name)(true, predicted, **eps), theirs, atol=1e-12)


def test_known_values():
    assert shift.kld([0.2, 0.8], [0.3, 0.7], eps=1e-9) == pytest.approx(0.0257, abs=5e-5)
    assert shift.nae([0.2, 0.8], [1, 0]) == pytest.approx(1)
    assert shift.nmd([1, 0, 0], [0, 0, 1]) == 1


@pytest.mark.parametrize("bad", [[0.5, 0.6], [np.nan, 1], [-0.1, 1.1], [0.2, 0.3, 0.5], 1, "x"])
def test_what_is_not_a_matching_prevalence_is_refused(bad):
    with pytest.raises(InputError):
        shift.ae([0.5, 0.5], bad)
