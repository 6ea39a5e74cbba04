"""The cases that a model has no prediction for, counted as its errors."""

from dataclasses import replace

import numpy as np
import pandas as pd

from holdsup.arrays import Bools, Floats
from holdsup.cards import Card
from holdsup.items import Items, ModelOutput
from holdsup.scores import merit


def _mean_of_worst(losses: Floats, items: Items, skipped: Bools) -> Floats:
    """For each case, the mean of as many of the largest model × case losses at its site as were
    skipped there. Those are what an equal model would gain most by skipping."""
    wanted = np.bincount(items.site[skipped], minlength=len(items.sites))
    frame = pd.DataFrame(
        {"site": np.tile(items.site, len(losses)), "loss": losses.ravel()}
    ).dropna()
    place = frame.groupby("site")["loss"].rank(method="first", ascending=False)
    worst = frame[place <= wanted[frame["site"]]].groupby("site")["loss"].mean()
    return worst.reindex(range(len(wanted))).fillna(frame["loss"].max()).to_numpy()[items.site]


def _worst_values(items: Items, pair: list[Floats], skipped: Bools, card: Card) -> Floats:
    values, truth = np.array(pair), items.truth.values
    if truth is None:
        if card.bounded or card.target is not None or len(np.unique(values)) <= 3:
            return np.full(len(items), values.flat[np.nanargmin(merit(values, card))])
        return merit(-_mean_of_worst(-merit(values, card), items, skipped), card)
    size = np.sqrt(_mean_of_worst((values - truth) ** 2, items, skipped))
    if card.target is None:
        return truth + size
    # Errors of the other sign would cancel the model's own bias.
    own = pd.Series(values[0] - truth).groupby(items.site).transform("mean").to_numpy()
    return truth + np.where(own < 0, -size, size)


def charged(items: Items, model: int, rival: int, card: Card) -> ModelOutput | None:
    """The model with an error for each case that only its rival predicts; None if there is none."""
    output, other, truth = items.outputs[model], items.outputs[rival], items.truth
    if output.present is None:
        return None
    skipped = ~output.present if other.present is None else other.present & ~output.present
    if not skipped.any():
        return None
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
        if values is not None:
            pair = [each for each in (values, other.values) if each is not None]
            values = np.where(skipped, _worst_values(items, pair, skipped, card), values)
    present = output.present | skipped
    return ModelOutput(values, scores, labels, None if present.all() else present)


def all_charged(items: Items, best_first: list[int], card: Card) -> Items:
    """Each model charged for all cases that any has, as far as the best other model tells how."""
    outputs = []
    known = np.logical_or.reduce(
        [np.ones(len(items), bool) if o.present is None else o.present for o in items.outputs]
    )
    for model, output in enumerate(items.outputs):
        rival = items.outputs[best_first[best_first[0] == model]]
        pair = replace(items, outputs=(output, replace(rival, present=known)))
        outputs.append(charged(pair, 0, 1, card) or output)
    return replace(items, outputs=tuple(outputs))
