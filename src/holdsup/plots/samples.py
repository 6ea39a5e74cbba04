"""The true and estimated prevalences that a figure of a quantifier is drawn from."""

from typing import Any

from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.shift.checks import check_pair, encode_labels

SAMPLES = 1_000


def checked_samples(true: Any, predicted: Any) -> tuple[Floats, Floats]:
    p, q = check_pair(true, predicted)
    if p.ndim != 2:
        raise InputError(f"Prevalences must be samples × classes; got shape {p.shape}.")
    return p, q


def run_protocol(
    quantifier: Any, X: Any, y: Any, protocol: Any, n_samples: int, keywords: dict[str, Any]
) -> dict[str, Any]:
    """apply_protocol, with about `n_samples` samples unless the keywords say how many."""
    from holdsup.shift.evaluation import apply_protocol
    from holdsup.shift.protocols import protocol_of_size

    if isinstance(protocol, str) and protocol != "ppp" and "n_prevalences" not in keywords:
        n_classes, size = len(encode_labels(y)[0]), keywords.get("batch_size", 100)
        sized = vars(protocol_of_size(protocol, n_samples, n_classes, size))
        keywords = {key: sized[key] for key in ("n_prevalences", "repeats")} | keywords
    return apply_protocol(quantifier, X, y, protocol, **keywords)
