import numpy as np
import pytest
from scipy import stats

from holdsup.resampling.counts import block_counts


@pytest.mark.parametrize("size", [1, 2, 12, 60, 5000])
def test_counts_are_multinomial(size):
    strata = np.array([0, 7, 7 + size])
    blocks = range(max(3, 20_000 // (size + 60)))
    counts = np.hstack([block_counts(strata, 3, block) for block in blocks]).astype(int)
    assert (counts[:7].sum(0) == 7).all() and (counts[7:].sum(0) == size).all()
    part = counts[7:]
    law = stats.binom.pmf(np.arange(7), size, 1 / size)
    seen = np.bincount(part.ravel(), minlength=7)[:7] / part.size
    assert (np.abs(seen - law) <= 5 * np.sqrt(law / part.size) + 1e-12).all()
    if size > 1:
        # Every unit is as likely as any other, and neighbouring draws are unrelated.
        assert stats.chisquare(part.sum(1)).pvalue > 1e-4
        unrelated = np.corrcoef(part[:, 1:].ravel(), part[:, :-1].ravel())[0, 1]
        assert abs(unrelated) < 6 / np.sqrt(part.size)
