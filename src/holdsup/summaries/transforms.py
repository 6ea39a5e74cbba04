"""The way from a model's units back to the data's."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from holdsup.errors import InputError

_PROBES = np.array([[0.25, 0.5], [2, 3], [-0.5, -0.25], [-3, -2], [1e3, 2e3], [1e6, 2e6]])


@dataclass(frozen=True)
class Transform:
    """A monotone pair of elementwise functions: `forward` to model units, `inverse` back.

    `scale` is the inverse's slope if it is a straight line, and None otherwise.
    """

    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    scale: float | None = None

    @classmethod
    def affine(cls, loc: float = 0.0, scale: float = 1.0) -> Self:
        """original = loc + scale · model."""
        if scale == 0 or not math.isfinite(loc + scale):
            raise InputError(
                f"An affine transform needs a finite loc and scale ≠ 0; got {loc}, {scale}."
            )
        return cls(lambda x: (x - loc) / scale, lambda z: loc + scale * z, scale)

    @classmethod
    def box_cox(cls, power: float) -> Self:
        """model = (original ** power − 1) / power, and the logarithm at power 0."""
        from scipy.special import boxcox, inv_boxcox

        # A normal tail can pass the end of the transform's range: take the limit there.
        limit = 0.0 if power > 0 else np.inf
        return cls(
            lambda x: boxcox(x, power),
            lambda z: np.where(z * power <= -1, limit, inv_boxcox(z, power)),
        )

    @property
    def decreasing(self) -> bool:
        with np.errstate(all="ignore"):
            steps = np.diff(self.inverse(_PROBES)).ravel() if self.scale is None else [self.scale]
        for step in steps:
            if math.isfinite(step) and step != 0:
                return bool(step < 0)
        raise InputError(
            "Cannot tell whether the transform rises or falls. Apply its inverse to the output "
            "yourself."
        )


IDENTITY = Transform.affine()
_NAMED = {
    "identity": IDENTITY,
    "log": Transform(np.log, np.exp),
    "log1p": Transform(np.log1p, np.expm1),
    "logit": Transform(lambda x: np.log(x / (1 - x)), lambda z: np.exp(-np.logaddexp(0, -z))),
}
_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"


def as_transform(declared: object) -> Transform:
    """From a Transform, a pair (forward, inverse), or text, which netCDF can store."""
    if isinstance(declared, Transform):
        return declared
    if isinstance(declared, tuple | list) and len(declared) == 2 and all(map(callable, declared)):
        return Transform(*declared)
    text = "".join(str(declared).lower().split())
    if text in _NAMED:
        return _NAMED[text]
    if found := re.fullmatch(rf"affine\({_NUMBER},{_NUMBER}\)", text):
        return Transform.affine(float(found[1]), float(found[2]))
    if found := re.fullmatch(rf"box[-_]?cox\({_NUMBER}\)", text):
        return Transform.box_cox(float(found[1]))
    raise InputError(
        f"{declared!r} is not a transform. Use {', '.join(_NAMED)}, affine(LOC, SCALE), "
        "box_cox(POWER) or a pair of functions (forward, inverse)."
    )
