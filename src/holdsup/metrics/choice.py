"""From what the user asked for to metrics that can be resampled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.cards import LOWER, Card, find_card
from holdsup.cards.registry import for_many_classes
from holdsup.cards.requests import Request, directed_card, parse_requests
from holdsup.errors import InputError, Note, Setting, adding, either
from holdsup.items import Items, Truth
from holdsup.mcda.normalize import out_of_bounds
from holdsup.metrics.callables import Function
from holdsup.metrics.encoding import unfit
from holdsup.metrics.formula import Metric, mean_score
from holdsup.metrics.of_labels import AVERAGED
from holdsup.metrics.registry import FORMULAS, check_truth, formula_for
from holdsup.wording import fold, listing

MetricRequests = str | Callable[..., Any] | Sequence[Any] | Mapping[str, Any] | None
_FEW_CLASSES = 20


def meaning_of(name: str) -> str:
    """The registry's name for a metric or an alias of one."""
    stem, at, parameters = name.partition("@")
    card = find_card(stem)
    key = card.id if card else next((key for key in FORMULAS if fold(key) == fold(stem)), "")
    if key in (*AVERAGED, "auc"):
        ways = ("ovo", "weighted") if key == "auc" else ("macro", "micro", "weighted")
        averages = [word for word in ways if word in fold(stem)]
        key = "_".join([key, *(["macro"] if fold(stem) == "miou" else averages)])
    if key in FORMULAS:
        return f"{key}{at}{parameters}"
    families = (*AVERAGED, "auc")
    computed = [key for key in FORMULAS if key.split("_")[0] not in families and "@" not in key]
    raise InputError(
        f"{name!r} cannot be computed from predictions. Choose from "
        f"{listing(sorted([*computed, *families]), 50)}, or in Python give a function."
    )


def _default(data: Items) -> str:
    truth, outputs = data.truth, data.outputs
    if data.scored:
        raise InputError(
            "With no truth, the columns are each row's score. Name it with its direction, as in ",
            *either(adding(metrics=f"score:{way}") for way in ("higher", "lower")),
            ". If they are predictions, add ",
            Setting("truth"),
            ".",
        )
    if truth.times is not None:
        return "c_index"
    if truth.binary:
        labelled = [m for m, out in zip(data.methods, outputs, strict=True) if out.is_labels]
        if 0 < len(labelled) < len(outputs):
            raise InputError(
                f"There are only labels for {listing(labelled)}, and scores for the other models. "
                "Give scores for all, or add ",
                adding(metrics="accuracy"),
                " to cut the scores at ",
                Setting("threshold"),
                ".",
            )
        return "accuracy" if labelled else "auc"
    if truth.values is not None and any(output.labels is None for output in outputs):
        shares = not any(
            out_of_bounds(o.values, (0, 1)).any() for o in outputs if o.values is not None
        )
        if 0 < len(truth.classes) <= _FEW_CLASSES and shares:
            raise InputError(
                f"One column of scores cannot stand for {len(truth.classes)} classes. Give each "
                "model a column for each class, as in ",
                Setting("predictions", "forest_*"),
                ", or add ",
                adding(metrics="rmse"),
                ".",
            )
        return "rmse"
    numbers = all(output.values is not None for output in outputs)
    if truth.values is not None and numbers and len(truth.classes) > _FEW_CLASSES:
        raise InputError(
            "Truth and predictions are whole numbers, which may be classes or amounts. Add ",
            adding(metrics="accuracy"),
            " for classes, or ",
            adding(metrics="rmse"),
            " for amounts.",
        )
    return "accuracy"


def _requests(metrics: MetricRequests) -> list[tuple[Request, Function | None]]:
    """Names, functions, or a mapping from a name to a direction, a function or a pair of both."""
    found: list[tuple[Request, Function | None]] = []
    if isinstance(metrics, Mapping):
        for name, given in metrics.items():
            call, direction = given if isinstance(given, tuple) else (given, None)
            if callable(call):
                request = Request(name, direction) if direction else parse_requests(name)[0]
                found.append((request, Function.of(call)))
            else:
                found.append((Request(name, given), None))
        return found
    for item in [metrics] if isinstance(metrics, str) or callable(metrics) else metrics or ():
        function = Function.of(item) if callable(item) else None
        # In O:E the colon is part of the name.
        whole = function.name if function else str(item) * bool(find_card(str(item)))
        found.append((Request(whole) if whole else parse_requests(str(item))[0], function))
    return found


def _row_score(request: Request, data: Items, cards: Sequence[Card]) -> Metric:
    card = directed_card(request, cards)
    if request.direction is None and (known := find_card(card.id)) and known.id in FORMULAS:
        # A forgotten truth must not pass the mean prediction off as an accuracy.
        side = "lower" if card.polarity == LOWER else "higher"
        raise InputError(
            f"Computing {card.id} needs ",
            Setting("truth"),
            f". If the columns already hold each row's {card.id}, say so with ",
            adding(metrics=f"{card.id}:{side}"),
            ".",
        )
    seen = [output.values for output in data.outputs if output.values is not None]
    ends = np.array([(np.nanmin(values), np.nanmax(values)) for values in seen])
    top = card.range[1] or 1
    if all(np.isin(values[~np.isnan(values)], (0, 1)).all() for values in seen) and top == 1:
        return Metric(replace(card, range=(0, 1)), replace(mean_score(), proportion=True))
    if out_of_bounds(ends, card.range).any():
        percent = [replace(card.rescaled(100), target=card.target)] * card.bounded
        fitting = (
            c for c in (for_many_classes(card), *percent) if not out_of_bounds(ends, c.range).any()
        )
        card = next(fitting, replace(card, range=(None, None), normalization="min_max"))
    return Metric(card, mean_score())


def _computed(
    request: Request, function: Function | None, truth: Truth, cards: Sequence[Card]
) -> Metric:
    meaning = function or meaning_of(request.name)
    if isinstance(meaning, Function):
        if meaning.keywords.keys() - meaning.own_keywords.keys():
            raise InputError(
                f"{request.name}: give threshold and pos_label for the whole comparison, "
                "not in the function."
            )
        own = find_card(meaning.name) if meaning.known else None
    else:
        own = find_card(request.name.partition("@")[0], cards)
        own = own or find_card("auc" if meaning.startswith("auc_") else "", cards)
    if own:
        cards = [replace(own, id=request.name), *cards]
    if function and request.direction is None and find_card(request.name, cards) is None:
        raise InputError(
            f"It is not known whether a higher or a lower {request.name!r} is better. Give the "
            f"function with its direction: {{{request.name!r}: (function, 'lower')}}."
        )
    card = directed_card(request, cards)
    key = meaning if isinstance(meaning, str) else meaning.equivalent
    if len(truth.classes) > 2:
        card = for_many_classes(card, key or getattr(meaning, "relative", None))
    if key:
        formula = formula_for(key, truth)
        return Metric(replace(card, range=(0.0, 1.0)) if formula.proportion else card, formula)
    assert isinstance(meaning, Function)
    formula = meaning.formula(truth)
    check_truth(request.name, formula, truth)
    if meaning.own_keywords and meaning.relative in (
        None,
        "accuracy",
        "balanced_accuracy",
        "error_rate",
    ):
        # Keywords such as adjusted=True or normalize=False leave the card's range.
        card = replace(card, range=(None, None)) if meaning.known else card
    return Metric(card, formula, compiled=False)


def choose_metrics(
    metrics: MetricRequests, data: Items, cards: Sequence[Card] = ()
) -> tuple[list[Metric], list[Note]]:
    """The metrics asked for or, for None, the usual one for this kind of prediction."""
    requests = _requests(metrics) or _requests(_default(data))
    names = [request.name for request, _ in requests]
    if len(set(names)) < len(names):
        raise InputError(f"Metrics share a name: {listing(names)}. Give each once, or name them.")
    if data.scored:
        if len(requests) > 1 or requests[0][1] is not None:
            raise InputError("With no truth there is one metric, the mean of the scores. Name it.")
        return [_row_score(requests[0][0], data, cards)], []
    chosen = [_computed(request, function, data.truth, cards) for request, function in requests]
    for metric in chosen:
        takes = metric.formula.takes
        for method, output in zip(data.methods, data.outputs, strict=True):
            if takes != "as given" and (problem := unfit(takes, data.truth, output)):
                raise InputError(f"Cannot compute {metric.card.id} for {method}: {problem}.")
    averaged = [m.card.id for m in chosen if m.compiled and m.formula.rests_on == "classes"]
    if len(data.truth.classes) > 2 and averaged:
        message = (
            f"At each site, {listing(averaged)} leaves out the classes that play no part there."
        )
        return chosen, [Note("class_average", message)]
    return chosen, []
