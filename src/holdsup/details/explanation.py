"""What the datasets' features explain, as the verdict and the report give it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from holdsup.content import Figure, ReportTable
from holdsup.details.detail import Detail
from holdsup.learn.explanation import Explanation
from holdsup.learn.worth_tree import BradleyTerryTree
from holdsup.wording import listing


def _leaves(tree: BradleyTerryTree) -> str:
    if len(tree.leaves) == 1:
        return (
            "No feature is shown to split the datasets into groups that order the methods "
            "differently."
        )
    leaders = (
        f"{listing(np.array(tree.methods)[leaf.ranking == 1], 2)} where "
        f"{' and '.join(leaf.conditions)} ({len(leaf.datasets)} datasets)"
        for leaf in tree.leaves
    )
    return f"The order depends on the features. First is {'; '.join(leaders)}."


def _sentence(explanation: Explanation, metrics: Sequence[str]) -> str:
    return f"{_leaves(explanation.tree)} {explanation.prediction.text}"


def _methods(explanation: Explanation) -> str:
    return (
        "A Bradley-Terry tree (Strobl et al., 2011) related the rankings to the datasets' "
        "features, whose predictive value was assessed by leaving out one dataset at a time."
    )


def _items(explanation: Explanation, plots: Any) -> list[str | Figure | ReportTable]:
    reading = "Each leaf is a set of datasets with an order of its own; further right is better."
    rows = [
        [" and ".join(leaf.conditions) or "all", len(leaf.datasets), ", ".join(leaf.datasets)]
        for leaf in explanation.tree.leaves
    ]
    return [
        Figure(
            "tree",
            "Bradley-Terry tree",
            reading,
            plots.BradleyTerryTreeDisplay(explanation.tree).plot,
        ),
        explanation.prediction.text,
        ReportTable("leaves", "Datasets in each leaf", ["Leaf", "Size", "Datasets"], rows),
    ]


DETAIL = Detail(
    "explanation",
    ("scores",),
    "What the features explain",
    _items,
    ("tree",),
    ("leaves",),
    after="agreement",
    sentence=_sentence,
    methods=_methods,
)
