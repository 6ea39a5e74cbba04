"""The headings that people usually give to columns."""

import re

from holdsup.wording import fold

_USUAL = {
    "method": "(method|model|algorithm|classifier|tool|framework)s?(name|id)?",
    "dataset": "(dataset|task)s?(name|id)?",
    "repeat": "(random)?seed|fold(id)?|run|iteration|repeat|resample|replicate",
    "metric": r"\.?(metric|measure)(name|id)?",
    "value": "(metric)?value|score|result",
    # These have their role only where no column has a name from above.
    "other method": "(approach|system|learner|estimator|architecture|algo|solver|keyscheme)"
    "(name|id)?",
    "other dataset": "(benchmark|problem|env(ironment)?|game|corpus|query|keydataset)"
    "(name|id)?|uniqueid|section",
    "other repeat": "rep|repetition|keyrun|keyfold|cvfold|foldidx|trial",
    "fold": "(key|cv|k|outer)?fold(id|idx)?|split",
    "step": "(trainer/)?(global|train)?(step|epoch|iter(ation)?|round|checkpoint)s?",
    "status": "(run|trial|job)?(status|state)",
    "error": "(error|exception|failure)(message|msg|reason)?|traceback|failed|crashed|timedout",
    "finished": "finished|completed",
    "split": "(data)?(split|subset|set|partition)|phase|stage|mode|traintest",
    "unit": ".*units?",
    "subtask": "sub(ject|task|set|category)|category|domain|topic|discipline",
    "attempt": "(epoch|attempt|sample|trial|rollout|generation|repeat|repetition|seed|run)"
    "(idx|index|num(ber)?|no)?|(attempt|trial|rollout|run|completion)id|rep",
    "cluster": "(cluster|passage|context|story|conversation|dialog(ue)?|repo)(id)?|groupid",
    "grade": "(is)?(correct|passed|pass|resolved|solved|success)|correctness|grade|rating"
    "|(judge|final|eval)?score|value|result|outcome",
    "outcome": "winner|outcome|result|vote|preference|preferred|choice|verdict|judge?ment|label"
    "|score|winner(model|name|side)|ftr",
    "prompt": "(prompt|question|item|query|instruction|example|conversation)(id|idx|index)?|qid",
    "battle": "(battle|pair|match|comparison)?id",
    "voter": "(voter|worker|judge|annotator|rater|user|evaluator|participant)(id|hash)?",
    "count": "count|n|n?votes|num(ber)?(of)?votes|freq(uency)?",
    "time": ".*(date|time(stamp)?)|ds|t|(day|hour|minute|week|month|period|step)(no|num|idx)?",
}
# Trackers put these before a run's settings.
_SETTING = re.compile(r"^(params?|config|tags)[._](?!count$)", re.IGNORECASE)


def is_setting(column: str) -> bool:
    return _SETTING.match(column) is not None


def is_usual(role: str, column: str) -> bool:
    return re.fullmatch(_USUAL[role], fold(_SETTING.sub("", column))) is not None


def is_method_or_dataset(column: str) -> bool:
    return is_usual("method", column) or is_usual("dataset", column)


_PERSON = "patient|subject|participant|person|user|customer|speaker"
_CASE = "case|question|sample|row|item|doc|example|instance|prompt|image"
_ID = re.compile(f"({_PERSON}|{_CASE}|p|u|uu)?id|{_PERSON}|question|item|mrn|index|idx")
_COUNTED = (
    "size|samples|instances|examples|rows|col(umn)?s|features|attributes|classes|labels|length|len"
    "|dims?|dimensions?|layers|epochs|tokens|shots?|nodes|edges|items|users|images|queries|obs"
    "|cases|patients|questions|count|resolution|window"
)
_DESCRIPTION = re.compile(
    rf"#.+|(n|nb|nr|no|num|number)(of)?(train|test|{_COUNTED})|nr?|year|version|id"
    rf"|(model|data(set)?|train(ing)?|test|sample|input|img|batch|context|series)?({_COUNTED})"
)


def is_description(heading: str) -> bool:
    """Whether it says that its numbers describe a method or a dataset, as `#Samples` does."""
    return _DESCRIPTION.fullmatch(fold(re.sub(r"[(\[].*|\.", "", heading))) is not None


def repeat_in(heading: str) -> str | None:
    """The 'fold' of 'Fold 3', if the heading numbers a repeat."""
    numbered = re.fullmatch(r"(\D+)\d+", fold(heading))
    stem = numbered[1] if numbered else ""
    return stem if is_usual("repeat", stem) or stem in ("split", "rep", "trial") else None


def is_id(column: str) -> bool:
    """Whether a column's name says that it identifies cases or people."""
    return _ID.fullmatch(fold(column)) is not None
