"""The scales on which counts are scored."""

import numpy as np

from holdsup.arrays import Floats
from holdsup.errors import InputError, Setting

_SCALES = {"log1p": np.log1p, "sqrt": np.sqrt}


def transformed(values: Floats, transform: str | None, *, forecasts: bool = False) -> Floats:
    """Forecasts below 0 count as 0. No truth may be."""
    if transform is None:
        return values
    if not forecasts and (values < 0).any():
        raise InputError(
            f"A true value of {np.nanmin(values):g} has no {transform}. Correct it, leave its rows "
            "out with ",
            *(Setting("where"), ", or leave out ", Setting("transform"), "."),
        )
    return _SCALES[transform](np.maximum(values, 0))
