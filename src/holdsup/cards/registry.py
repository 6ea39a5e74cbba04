"""The card, the cards that ship, and the user's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from holdsup.cards.names import direction_of, readings
from holdsup.errors import InputError, check_choice, validated
from holdsup.files import PathLike, read_yaml
from holdsup.wording import fold

Polarity = Literal["higher_is_better", "lower_is_better", "target_value"]
Normalization = Literal[
    "min_max", "log_min_max", "rank", "zscore", "baseline_relative", "target_relative"
]
HIGHER: Polarity = "higher_is_better"
LOWER: Polarity = "lower_is_better"
TARGET: Polarity = "target_value"


@dataclass(frozen=True)
class Card:
    """What a metric means.

    Args:
        id: The metric's name.
        polarity: "higher_is_better", "lower_is_better" or "target_value".
        aliases: Other names that find this card.
        range: The lowest and highest possible value. An end is None where there is no bound.
        normalization: How values are put on [0, 1]: "min_max", "log_min_max", "rank", "zscore"
            or "baseline_relative". A card with a target always gets "target_relative".
        baseline: The value at chance, which "baseline_relative" needs and maps to 0.
        target: The best value. Give it if, and only if, `polarity` is "target_value".
        group: A name under which several metrics can be given one weight to divide.
        description: A line for `holdsup metrics` and the report.

    Example:
        >>> from holdsup.cards import Card
        >>> card = Card("slope", "target_value", target=1)
        >>> card.measure, card.normalization
        ('|slope − 1|', 'target_relative')
    """

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    id: str
    polarity: Polarity
    aliases: tuple[str, ...] = ()
    range: tuple[float | None, float | None] = (None, None)
    normalization: Normalization = "min_max"
    baseline: float | None = None
    target: float | None = None
    group: str = "other"
    description: str = ""

    def __post_init__(self) -> None:
        check_choice(f"Card {self.id!r}: polarity", self.polarity, (HIGHER, LOWER, TARGET))
        low, high = self.range
        if low is not None and high is not None and low >= high:
            raise InputError(f"Card {self.id!r}: the range must rise; got {low} to {high}.")
        if (self.polarity == TARGET) != (self.target is not None):
            raise InputError(
                f"Card {self.id!r}: give a target if, and only if, polarity is {TARGET}."
            )
        if self.normalization == "baseline_relative" and self.baseline is None:
            raise InputError(f"Card {self.id!r}: baseline_relative needs a baseline.")
        if self.polarity == TARGET:
            object.__setattr__(self, "normalization", "target_relative")

    @property
    def bounded(self) -> bool:
        """Whether both ends are fixed, so that differences compare across datasets."""
        return None not in self.range

    @property
    def is_cost(self) -> bool:
        """Whether it is of the group "cost", which ranks only if it is asked for."""
        return self.group == "cost"

    @property
    def measure(self) -> str:
        """The name of what is averaged: the metric or, if it has a target, the distance from it."""
        if self.target is None:
            return self.id
        return f"|{self.id} − {self.target:g}|" if self.target else f"|{self.id}|"

    @property
    def spelt_out(self) -> str:
        """What it is, and which way is better."""
        best = (
            self.polarity.replace("_", " ") if self.target is None else f"best at {self.target:g}"
        )
        return "; ".join(filter(None, [self.description, best]))

    @property
    def as_compared(self) -> "Card":
        """The card of that measure, under the metric's own name."""
        if self.target is None:
            return self
        return replace(self, polarity=LOWER, range=(0, None), target=None, normalization="min_max")

    def rescaled(self, factor: float) -> "Card":
        """The card of this metric times `factor`: 100 for percentages, -1 for its negative."""

        def times(value: float | None) -> float | None:
            return None if value is None else value * factor + 0.0

        low, high = times(self.range[0]), times(self.range[1])
        opposite = {HIGHER: LOWER, LOWER: HIGHER, TARGET: TARGET}[self.polarity]
        return replace(
            self,
            polarity=self.polarity if factor > 0 else opposite,
            range=(low, high) if factor > 0 else (high, low),
            baseline=times(self.baseline),
            target=times(self.target),
        )


def in_words(cards: Iterable[Card]) -> str:
    """A sentence for each card, with a space before it."""
    return "".join(f" {card.id}: {card.spelt_out}." for card in cards)


def load_cards(path: PathLike) -> tuple[Card, ...]:
    """The cards in a YAML file: a list of cards, or a single one.

    Args:
        path: The file. A card's keys are the fields of `Card`, and any other key is an error.

    Example:
        >>> from pathlib import Path
        >>> from holdsup.cards import load_cards
        >>> _ = Path("cards.yaml").write_text("- {id: joules, polarity: lower_is_better}")
        >>> [(card.id, card.range) for card in load_cards("cards.yaml")]
        [('joules', (None, None))]
    """
    document = read_yaml(path)
    cards = document if isinstance(document, list) else [document]
    if not all(isinstance(card, dict) for card in cards):
        raise InputError(f"{path}: expected a list of cards, each with an `id` and a `polarity`.")
    filled = [{key: value for key, value in card.items() if value is not None} for card in cards]
    return validated(tuple[Card, ...], filled, str(path))


def _frozen(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    return float(value) if isinstance(value, int) else value


@cache
def all_cards() -> tuple[Card, ...]:
    """The cards that ship with holdsup.

    Example:
        >>> from holdsup.cards import all_cards
        >>> {card.id: card.range for card in all_cards()}["mcc"]
        (-1.0, 1.0)
    """
    import yaml

    # Checking them as `load_cards` does is a tenth of a short run, and is left to a test.
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    listed = yaml.load(Path(__file__).with_name("cards.yaml").read_bytes(), loader)
    return tuple(Card(**{key: _frozen(value) for key, value in card.items()}) for card in listed)


def _by_name(cards: Iterable[Card]) -> dict[str, Card]:
    return {fold(name): card for card in cards for name in (*card.aliases, card.id)}


@cache
def _shipped() -> dict[str, Card]:
    return _by_name(all_cards())


def find_card(name: str, cards: Sequence[Card] = ()) -> Card | None:
    """The card for a name or alias in any case; None if there is none.

    Args:
        name: The metric. `test_auc`, `eval/auc`, `metrics.auc` and `AUC (%) ↑` find the card of
            `auc`, and `ndcg_at_10` that of `ndcg`. As in scikit-learn, `neg_log_loss` is the
            negative of `log_loss`.
        cards: Your own cards, which come before those that ship.

    Example:
        >>> from holdsup.cards import find_card
        >>> find_card("test_AUROC").id, find_card("neg_log_loss").polarity, find_card("charm")
        ('auc', 'higher_is_better', None)
    """
    known = _shipped() | _by_name(cards) if cards else _shipped()
    for key, of_a_cost in readings(name):
        negated = key not in known and key.startswith("neg")
        card = known.get(key[3:] if negated else key)
        if card is None or (of_a_cost and not card.is_cost):
            continue
        card = replace(card.rescaled(-1), id=f"neg_{card.id}", aliases=()) if negated else card
        way = direction_of(name)
        return card if way is None or card.polarity.startswith(way) else None
    return None


def get_card(name: str, cards: Sequence[Card] = ()) -> Card:
    """The card for a name, or an error.

    Args:
        name: The metric, in any spelling that `find_card` takes.
        cards: Your own cards, which come before those that ship.

    Example:
        >>> from holdsup.cards import get_card
        >>> card = get_card("mean_squared_error")
        >>> card.id, card.polarity, card.range
        ('mse', 'lower_is_better', (0.0, None))
    """
    card = find_card(name, cards)
    if card is None:
        raise InputError(
            f"No card for the metric {name!r}. `holdsup metrics` lists the cards; "
            "add your own in a YAML file."
        )
    return card


def for_many_classes(card: Card, metric: str | None = None) -> Card:
    """The card of a `metric` (by default its own) for more than two classes.

    The Brier score is then a sum over the classes, and runs to 2.
    """
    known = find_card(metric or card.id)
    if known is None or known.id.removeprefix("neg_") != "brier" or card.range != known.range:
        return card
    return replace(card, range=known.rescaled(2).range)


def polarities_for(ids: Iterable[str], cards: Sequence[Card] = ()) -> list[str]:
    """Each metric's polarity, in order.

    Args:
        ids: The metrics' names or aliases. One without a card is an error.
        cards: Your own cards, which come before those that ship.

    Example:
        >>> from holdsup.cards import polarities_for
        >>> polarities_for(["accuracy", "runtime", "bias"])
        ['higher_is_better', 'lower_is_better', 'target_value']
    """
    return [get_card(name, cards).polarity for name in ids]
