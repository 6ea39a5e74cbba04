"""What a heading says around the name of its metric: a split, a cut-off, a unit."""

import re
from collections.abc import Iterator

from holdsup.wording import fold

SPLITS = {
    "test": "test(?:ing)?|holdout|heldout",
    "validation": "val(?:id(?:ation)?)?|dev|eval|cv|oof",
    "training": "train(?:ing)?",
}
"""The most trusted first."""
_SPLIT = "|".join(SPLITS.values())
_TRACKED = "metrics?|summary|values|userattrs|classif|regr|surv|usage"
_BEFORE = re.compile(rf"{_TRACKED}|best|final|mean|avg|average|#|{_SPLIT}")
_AFTER = re.compile(rf"(?:mean|avg|epoch|,none|%|{_SPLIT})$")
_COST_UNIT = re.compile(r"(?:[mμun]?s|sec(?:ond)?s?|min(?:ute)?s?|h|hours|[kmg]i?b|usd|m|b)$")
_BRACKETED = re.compile(r"\s*[(\[]([^)\]]*)[)\]]")
_CUT_OFF = re.compile(r"(.+?)(@|at|cut|)\d+|top\d+(.*)")
_ARROWS = {"higher": "↑|⬆|higher is better", "lower": "↓|⬇|lower is better"}
_SPREAD = "stds?|sd|se|sem|stderr(?:or)?|stdd?ev|ci\\d*|var|variance|±"
_VARIANT = re.compile(
    r"macro|micro|weighted(?!interval)|samples$|ov[ro]|\d+|(?<=^rouge)l|^m(?=iou)"
)


def words_of(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+|±", spaced.casefold())


def split_of(name: str) -> str | None:
    """Of `train/acc` and `acc_test`; a key of `SPLITS`."""
    words = [*words_of(name), *re.findall(f"^({_SPLIT})(?:acc|loss|auc|f1|err)", fold(name))]
    # Keras and Hugging Face put a split before a name that has one, as in train/eval_loss.
    found = (key for key, spelt in SPLITS.items() for w in words if re.fullmatch(spelt, w))
    return next(found, None)


def is_spread(name: str) -> bool:
    """Of `acc_std` and `SE`, but not of `accuracy (mean ± std)`, whose cells hold both."""
    words = words_of(name.removesuffix(",none"))
    ends = words[:1] + words[-1:]
    both = "mean" in words or "±" in words[1:-1]
    return any(re.fullmatch(_SPREAD, word) for word in ends) and not both


def direction_of(name: str) -> str | None:
    """The way that an arrow or a remark in a heading points."""
    return next((way for way, marks in _ARROWS.items() if re.search(marks, name, re.I)), None)


def readings(name: str) -> Iterator[tuple[str, bool]]:
    """The keys that a heading may be found under, the most literal first, and for each whether it
    had a unit that only a cost has."""
    bare = re.sub(r"[↑↓⬆⬇\ufe0f*†]|(?i:(higher|lower) is better)", "", name)
    keys = [fold(name)]
    if re.match(r"(?i)(speed|latency|time)\b.*[(\[]([mμµun]?s|sec)(/\w+)?[)\]]", bare):
        keys.append("runtime")
    bare = re.sub(rf"(?i)(?<=\w)\s+(?:{_SPLIT})\s+(?=\d)", "", bare)
    # What stands in brackets is a unit or a remark, unless it says that this is a spread.
    for text in _BRACKETED.sub(r"\1", bare), *[_BRACKETED.sub("", bare)] * (not is_spread(name)):
        keys.append(re.sub(r"[./]", "", fold(text)))
    for key in keys:
        before, after = _BEFORE.match(key), _AFTER.search(key)
        shorter = [key[before.end() :]] if before else []
        shorter += [key[: after.start()]] if after else []
        keys += [each for each in shorter if each and each not in keys]
    yield from ((key, False) for key in keys)
    for key in keys:
        if cut := _CUT_OFF.fullmatch(key):
            stem = cut[1] or cut[3] or "top"
            # p95 is a percentile.
            yield from [(f"{stem}@k", False)] * (len(stem) > 1 or cut[2] == "@")
            yield from [(stem, False)] * (cut[2] == "@")
        if unit := _COST_UNIT.search(key):
            yield key[: unit.start()], True


def variant_of(name: str, card_id: str) -> frozenset[str]:
    """The cut-off and the averaging, which tell apart metrics that share a card."""
    key = fold(re.sub(r"(?i)top.?1(?!\d)|(?<=acc)@?1(?!\d)|(?<=accuracy)@1(?!\d)", "", name))
    return frozenset(_VARIANT.findall(key)) - set(_VARIANT.findall(fold(card_id)))
