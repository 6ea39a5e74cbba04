"""The cases that a model has no prediction for, counted as its errors."""

from dataclasses import replace

import numpy as np

from holdsup.arrays import Bools, Floats
from holdsup.cards import Card
from holdsup.items import Items, ModelOutput, Truth
from holdsup.scores import merit


def _worst_values(items: Items, card: Card) -> Floats:
    """For each case, a value as bad as the worst that any model has on any case."""
    given = [output.values for output in items.outputs if output.values is not None]
    if items.truth.values is None:
        seen = np.concatenate(given or [np.zeros(1)])
        return np.full(len(items), seen[np.nanargmin(merit(seen, card))])
    errors = (np.nanmax(np.abs(values - items.truth.values)) for values in given)
    return items.truth.values + max(errors, default=0)


def _charged(output: ModelOutput, skipped: Bools, truth: Truth, worst: Floats) -> ModelOutput:
    assert output.present is not None
    values, scores, labels = output.values, output.scores, output.labels
    if truth.codes is not None and labels is not None:
        labels = np.where(skipped, (truth.codes + 1) % len(truth.classes), labels).astype(np.int16)
    if truth.codes is not None and scores is not None and not output.is_labels:
        # The model's own row that speaks least for the true class.
        support = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        least = np.where(output.present[:, None], support, np.inf).argmin(axis=0)
        scores = scores[np.where(skipped, least[truth.codes], np.arange(len(skipped)))]
        values = None if values is None else scores
    else:
        scores = None if scores is None else np.asarray(labels == 1)
        values = None if values is None else np.where(skipped, worst, values)
    present = output.present | skipped
    return ModelOutput(values, scores, labels, None if present.all() else present)


def with_skips_as_errors(items: Items, card: Card) -> Items | None:
    """None if no model lacks a case that another has. `card` is that of the rows' own scores."""
    presents = [True if output.present is None else output.present for output in items.outputs]
    some = np.zeros(len(items), dtype=bool)
    for present in presents:
        some |= present
    skips = [some & ~np.asarray(present) for present in presents]
    if not np.any(skips):
        return None
    worst = _worst_values(items, card)
    outputs = (
        _charged(output, skipped, items.truth, worst) if skipped.any() else output
        for output, skipped in zip(items.outputs, skips, strict=True)
    )
    return replace(items, outputs=tuple(outputs))
