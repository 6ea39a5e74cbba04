"""The Bradley-Terry tree: each split, and the worths in each leaf."""

import textwrap
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from holdsup.arrays import Ints
from holdsup.learn.features import Features
from holdsup.learn.worth_tree import BradleyTerryTree, Node, bradley_terry_tree
from holdsup.plots.base import BLUE, GREY, INK, RED, Display, as_typed, label_inches
from holdsup.wording import confidence, count, p_value

# In inches.
_LEAF_WIDTH, _LEVEL, _ROW, _LEAF_TITLE = 1.9, 1.15, 0.22, 0.35


def _wrapped(text: str) -> str:
    return "\n".join(map(as_typed, textwrap.wrap(text, 22, max_lines=3, placeholder="…")))


class BradleyTerryTreeDisplay(Display):
    """Splits above, and under each leaf its log-worths with intervals; the best is a diamond.

    Past `max_methods`, those that come highest in some leaf are shown. `leaf_axes_` has the panels.

    Example:
        >>> from holdsup import compare, example_path
        >>> from holdsup.plots import BradleyTerryTreeDisplay
        >>> result = compare(example_path(), "accuracy", features=example_path("features.csv"))
        >>> display = BradleyTerryTreeDisplay(result.explanation.tree).plot()
    """

    leaf_axes_: list[Axes]

    def __init__(self, tree: BradleyTerryTree, *, max_methods: int = 25) -> None:
        self.tree, self.max_methods = tree, max_methods

    @classmethod
    def from_rankings(
        cls,
        rankings: Any,
        methods: Sequence[str],
        features: Features,
        *,
        alpha: float = 0.05,
        seed: int = 0,
        ax: Axes | None = None,
    ) -> Self:
        """Grow the tree and draw it.

        Args:
            rankings: Datasets × methods of dense positions, with a row for each of
                `features.datasets`.
            methods: A name for each column.
            features: The `holdsup.learn.Features` to split the datasets on.
            alpha: A node splits only if p ≤ alpha. Intervals have level 1 − alpha.
            seed: Seeds the tests of the splits.
            ax: The axes to draw on; by default those of a new figure.
        """
        return cls(bradley_terry_tree(rankings, methods, features, alpha=alpha, seed=seed)).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        leaves, shown = self.tree.leaves, self._shown()
        names = [self.tree.methods[method] for method in shown]
        panel = _ROW * max(len(shown), 4)
        top = panel + _LEAF_TITLE + _LEVEL * max(len(leaf.conditions) for leaf in leaves) + 0.3
        width = max(_LEAF_WIDTH * len(leaves), 4.2) + label_inches(names) + 0.4
        ax = self._axes(ax, (width, top + 0.85))
        ax.set(xlim=(0, len(leaves)), ylim=(0, top), xticks=[], yticks=[])
        ax.spines[:].set_visible(False)
        self.leaf_axes_ = []
        self._branch(self.tree.nodes[0], top - 0.25, panel, shown)
        self.leaf_axes_[0].set_yticks(range(len(shown)), map(as_typed, names), fontsize=9)
        label = f"Log-worth with {confidence(self.tree.alpha)} interval (higher is better)"
        if len(shown) < len(self.tree.methods):
            label += f"\n{len(shown)} of {len(self.tree.methods):,} methods"
        ax.set_xlabel(label, labelpad=22, fontsize=9)
        return self

    def _shown(self) -> Ints:
        """The methods to draw, in their order over all datasets."""
        overall = self.tree.nodes[0].ranking
        highest = np.fmin.reduce([leaf.ranking for leaf in self.tree.leaves])
        chosen = np.lexsort((np.array(self.tree.methods), overall, highest))[: self.max_methods]
        return chosen[np.argsort(overall[chosen], kind="stable")]

    def _branch(self, node: Node, y: float, panel: float, shown: Ints) -> tuple[float, float]:
        """Draw a node and all below it, and return where the line from its parent ends."""
        if node.split is None:
            return self._leaf(node, panel, shown), panel + _LEAF_TITLE
        ends = [self._branch(self.tree.nodes[c], y - _LEVEL, panel, shown) for c in node.children]
        x = (ends[0][0] + ends[1][0]) / 2
        style: dict[str, Any] = {"ha": "center", "va": "center", "color": INK}
        for (end_x, end_y), side in zip(ends, node.split.sides, strict=True):
            self.ax_.plot([x, end_x, end_x], [y, y, end_y], color=GREY, linewidth=1)
            blank = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
            self.ax_.text(end_x, y - _LEVEL / 2, _wrapped(side), size=8.5, bbox=blank, **style)
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": INK}
        title = f"{_wrapped(node.split.feature)}\n{p_value(node.p)}"
        self.ax_.text(x, y, title, size=9, bbox=box, **style)
        return x, y

    def _leaf(self, leaf: Node, panel: float, shown: Ints) -> float:
        slot = len(self.leaf_axes_)
        first = self.leaf_axes_[0] if slot else None
        bounds = (slot + 0.06, 0, 0.88, panel)
        ax = self.ax_.inset_axes(bounds, transform=self.ax_.transData, sharex=first, sharey=first)
        self.leaf_axes_.append(ax)
        rows, scores, best = np.arange(len(shown)), leaf.scores[shown], leaf.ranking[shown] == 1
        ax.axvline(0, color=GREY, linewidth=0.6)
        ax.hlines(rows, leaf.low[shown], leaf.high[shown], np.where(best, RED, BLUE).tolist())
        ax.plot(scores[~best], rows[~best], "o", color=BLUE, markersize=4.5)
        ax.plot(scores[best], rows[best], "D", color=RED, markersize=5.5)
        for row in rows[np.isnan(scores)]:
            where = ax.get_yaxis_transform()
            ax.text(0.03, row, "not run", transform=where, va="center", size=8, color=GREY)
        title = count(len(leaf.datasets), "dataset") + (", regularized" if leaf.regularized else "")
        if not leaf.conditions:
            title += ": no split" + ("" if np.isnan(leaf.p) else f" ({p_value(leaf.p)})")
        ax.set_title(title, fontsize=9)
        ax.set_ylim(len(shown) - 0.5, -0.5)
        ax.xaxis.set_major_locator(MaxNLocator(4))
        ax.tick_params(labelsize=8, left=False, labelleft=not slot)
        ax.grid(axis="y", color="#EEEEEE")
        ax.set_axisbelow(True)
        ax.spines[["top", "right"]].set_visible(False)
        return slot + 0.5
