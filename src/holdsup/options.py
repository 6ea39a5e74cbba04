"""Every option of a comparison, once: its default, range, help and flag.

The keywords of the Python functions, their docstrings, the flags, the keys of a configuration file
and the `settings` of a result all come from these classes. A name from a registry, such as an
aggregation's, is checked by that registry.
"""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from pathlib import Path
from typing import Any

from holdsup.declaring import (
    Allowed,
    Declared,
    at_least,
    conditions,
    documented,
    named_weights,
    option,
    scheme_or_weights,
    share_lists,
    switch,
)
from holdsup.errors import InputError, Setting, check_choice

Columns = str | Sequence[str] | None
Where = Mapping[str, Any]

_CASE = "A column that tells one model's cases apart."
_FILES_ARE_METHODS = "Each file is a method."
_ANCHOR = "The method whose Elo rating is 1,000. By default that is their mean."
_TRUTH = "The column of true values."


@dataclass(frozen=True, kw_only=True)
class Reading(Declared):
    """For whatever reads a table."""

    sheet: str | None = option(
        "NAME", "The sheet of a workbook, or the number of a document's table."
    )
    encoding: str | None = option(
        "NAME", "Of text files, such as cp1251. By default it is detected."
    )


@dataclass(frozen=True, kw_only=True)
class Filtering(Reading):
    where: Where | None = option(
        "COL=VALUE",
        "Keep only the rows with these values; COL!=VALUE leaves rows out.",
        parse=conditions,
        in_python='As {"col": value or values} and {"col!": value or values}.',
    )


@dataclass(frozen=True, kw_only=True)
class _Excluding(Filtering):
    exclude: Columns = option(
        "METHOD", "Leave out a method or a wide table's column; * matches.", repeats=True
    )
    keep: Columns = option(
        "NAME", "Take a doubtful name or value as real, such as a method 'Average'.", repeats=True
    )


@dataclass(frozen=True, kw_only=True)
class OwnCards(Declared):
    cards: str | os.PathLike[str] | Sequence[Any] | None = option(
        "FILE", "Your own metric cards, in YAML.", Path, in_python="Or Cards.", recorded=False
    )


@dataclass(frozen=True, kw_only=True)
class Combining(Declared):
    """How several metrics become one."""

    weights: str | Mapping[str, float] = option(
        "NAME=W",
        "The weight of each metric, pattern or group; or equal, entropy, std, critic or merec.",
        default="equal",
        parse=scheme_or_weights,
    )
    aggregation: str = option(
        "NAME", "Combine metrics by saw, topsis, vikor, promethee_ii or comet.", default="saw"
    )
    normalization: str | None = option(
        "NAME",
        "min_max, log_min_max, rank, zscore, baseline_relative or target_relative, in place of "
        "each card's.",
    )


@dataclass(frozen=True, kw_only=True)
class Testing(Declared):
    baseline: str | None = option("METHOD", "Test only the pairs with this method.")
    alpha: float = option(
        "A",
        "The chance of a false claim on each question: who could be best, who beats whom, "
        "and where.",
        float,
        default=0.05,
        allowed=Allowed("between 0 and 0.5, such as 0.05", lambda alpha: 0 < alpha < 0.5),
    )
    seed: int = option("N", "The seed of all random draws.", int, default=0, allowed=at_least(0))


@dataclass(frozen=True, kw_only=True)
class Drawing(Testing):
    n_draws: int = option(
        "N",
        "How many resamples. The default is raised if the verdict hangs on them.",
        int,
        default=2_000,
        flag="--draws",
        allowed=at_least(1),
    )

    @property
    def more_draws(self) -> int | None:
        """The next number of draws to try, unless this one was chosen."""
        return self.n_draws * 4 if self.n_draws in (Drawing.n_draws, Drawing.n_draws * 4) else None


@dataclass(frozen=True, kw_only=True)
class Parallelism(Declared):
    n_jobs: int | None = option(
        "N",
        "How many workers. It never changes a result.",
        int,
        flag="--jobs",
        allowed=Allowed("a number of workers, or -1 for all cores", bool),
        recorded=False,
    )
    scheduler: Any = option(
        "ADDRESS", "Send the draws to a Dask cluster.", in_python="Or a Client.", recorded=False
    )


@dataclass(frozen=True, kw_only=True)
class Options(_Excluding, Testing):
    """What every comparison takes."""

    scope: str | None = option(
        "here|beyond",
        "Whether the verdict is about what was measured, or about others like it. By default "
        "beyond for scores on six datasets or more, and otherwise what can be tested.",
    )
    margin: float | None = option(
        "D",
        "A method that is required must be shown to be within this of every rival.",
        float,
        allowed=Allowed("a number, 0 or more", lambda margin: 0 <= margin < inf),
    )
    quick: bool = switch("Skip the robustness analyses.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice(Setting("scope"), self.scope or "here", ("here", "beyond"))


@dataclass(frozen=True)
class ScoreReading(_Excluding, OwnCards):
    metrics: str | Sequence[str] | Mapping[str, Any] | None = option(
        "NAME[:higher|:lower|:target=V]",
        "The metrics; * matches several. By default, the held-out metrics of quality.",
        flag="--metric",
        repeats=True,
        in_python='Names, or {name: "higher" | "lower" | "target=V"}.',
    )
    _: KW_ONLY
    method_col: Columns = option(
        "COL", "The column of methods. Several are combined.", repeats=True
    )
    dataset_col: Columns = option("COL", "The column of datasets.", repeats=True)
    repeat_col: Columns = option("COL", "A column that tells repeats apart.", repeats=True)
    rows: str | None = option(
        "methods|datasets", "What the rows of a wide table, or JSON's outer keys, are."
    )
    method_from_filename: bool = switch(_FILES_ARE_METHODS)
    dataset_from_filename: bool = switch("Each file is a dataset.")
    repeats: str | None = option(
        "seeds|folds",
        "What the repeats are. Rows that nothing tells apart are then repeats too.",
        recorded=False,
    )
    folds: int | None = option(
        "K",
        "How many folds make one round, if rounds of cross-validation are numbered through.",
        int,
        allowed=at_least(2),
    )
    error_col: Columns = option(
        "COL",
        "The column of a metric's standard errors, in the order of the metrics. One named "
        "METRIC_stderr is found.",
        repeats=True,
    )
    ignore: Columns = option("COL", "Do not read this column; * matches.", repeats=True)
    missing: str = option(
        "NAME",
        "auto keeps failed and absent runs apart. worst or absent reads every gap that way; or "
        "impute, available, error.",
        default="auto",
    )


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(ScoreReading, Combining, Options):
    dataset_weights: Mapping[str, float] | None = option(
        "NAME=W", "The weight of a dataset or pattern; others keep 1.", parse=named_weights
    )
    scale: str = option(
        "NAME",
        "Scale to the observed range, or to the one declared on the card.",
        default="observed",
    )
    pool: str = option(
        "NAME",
        "Pool datasets by mean_rank, mean, median, iqm, raw_mean, bradley_terry, elo or kemeny.",
        default="mean_rank",
    )
    test: str = option(
        "NAME",
        "wilcoxon, sign or nemenyi. auto is the sign test for one metric without fixed ends, and "
        "otherwise Wilcoxon's.",
        default="auto",
    )
    anchor: str | None = option("METHOD", _ANCHOR)
    rope: float | None = option(
        "D",
        "The largest difference that does not matter, for the Bayesian test.",
        float,
        allowed=Allowed("a number, 0 or more", lambda rope: 0 <= rope < inf),
    )
    features: Any = option(
        "FILE",
        "A table of the datasets' features, to explain the rankings.",
        Path,
        in_python="A path or a frame.",
        recorded=False,
    )
    features_sheet: str | None = option(
        "NAME", "Its sheet, in a workbook that has several.", recorded=False
    )


@dataclass(frozen=True, kw_only=True)
class PredictionOptions(Combining, Options, OwnCards, Drawing, Parallelism):
    predictions: Columns | Mapping[str, Columns] = option(
        "COL",
        "Each model's column of predictions; * matches several, or one model's column for each "
        "class.",
        flag="--pred",
        repeats=True,
        required=True,
        in_python="Or {model: its columns}.",
    )
    truth: str | None = option("COL", f"{_TRUTH} Without it, each prediction is a row's score.")
    site: Columns = option("COL", "The column of sites. Several are crossed.", repeats=True)
    metrics: str | Callable[..., Any] | Sequence[Any] | Mapping[str, Any] | None = option(
        "NAME",
        "The metrics. By default auc, accuracy or rmse, as fits.",
        flag="--metric",
        repeats=True,
        in_python="Names, functions of (truth, prediction), or {name: (function, direction)}.",
    )
    event_col: str | None = option(
        "COL", "Whether each row's time, the truth, ended in the event. A prediction is a risk."
    )
    along: str | None = option("COL", "Cut the rows into ordered sites by these dates or numbers.")
    every: str | None = option(
        "PERIOD", "For dates: hour, day, week, month, quarter or year. By default it is chosen."
    )
    bins: int | None = option(
        "N", "For numbers: how many ranges, of equally many rows.", int, allowed=at_least(2)
    )
    test: str = option("bootstrap|delong", "The test of two models.", default="bootstrap")
    model_col: str | None = option("COL", "In a long table, the column of models.")
    method_from_filename: bool = switch(_FILES_ARE_METHODS)
    case_col: Columns = option("COL", _CASE, repeats=True)
    cluster: Columns = option(
        "COL",
        "Resample whole groups of rows, such as patients. By default they are looked for; none "
        "takes all rows as independent.",
        repeats=True,
    )
    sample_weight: str | None = option("COL", "The column of row weights.")
    pos_label: Any = option("LABEL", "The positive class.")
    threshold: float | None = option(
        "T", "Scores from here up are positive; 0.5 for probabilities.", float
    )
    min_cell: int = option(
        "N",
        "A site with fewer cases has no figures of its own.",
        int,
        default=5,
        allowed=at_least(0),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice(Setting("test"), self.test.casefold(), ("bootstrap", "delong"))
        cuts = [name for name in ("every", "bins") if getattr(self, name) is not None]
        if len(cuts) > 1:
            raise InputError("Give ", Setting("every"), " or ", Setting("bins"), ", not both.")
        if cuts and self.along is None:
            raise InputError(
                Setting(cuts[0]), " cuts a column. Name it with ", Setting("along"), "."
            )
        if self.event_col is not None and self.truth is None:
            raise InputError(Setting("event_col"), " needs the times. Add ", Setting("truth"), ".")


@dataclass(frozen=True, kw_only=True)
class EvalOptions(Options, OwnCards, Drawing):
    metrics: str | Sequence[str] | Mapping[str, Any] | None = option(
        "NAME[:higher|:lower]",
        "The metric, scorer or column. Each task takes the first of these that it has; by default, "
        "its first share of right answers.",
        flag="--metric",
        repeats=True,
    )
    filter: str | None = option("NAME", "Of a task's filters or scorers, this one, not the first.")
    weigh: str = option(
        "tasks|items", "Count each task once in the mean, or each question.", default="tasks"
    )
    missing: str = option(
        "auto|wrong|absent",
        "What a question is that only other models have: answered wrongly, or never asked. auto "
        "asks if that is not known and matters.",
        default="auto",
    )
    model_col: Columns = option(
        "COL", "In a table, the column of models. Several are combined.", repeats=True
    )
    item_col: Columns = option("COL", "In a table, the column of questions.", repeats=True)
    task_col: Columns = option("COL", "In a table, the column of tasks.", repeats=True)
    attempt_col: Columns = option(
        "COL", "In a table, a column that tells attempts at one question apart.", repeats=True
    )
    cluster: Columns = option(
        "COL",
        "The column, or a log's field, that groups questions, as by passage. By default groups are "
        "looked for; none takes all questions as independent.",
        repeats=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice(Setting("weigh"), self.weigh, ("tasks", "items"))
        check_choice(Setting("missing"), self.missing, ("auto", "wrong", "absent"))


@dataclass(frozen=True, kw_only=True)
class BattleOptions(Options, Drawing):
    a_col: str | None = option("COL", "The column of the contestant that was shown first.")
    b_col: str | None = option("COL", "The column of the other.")
    winner_col: str | None = option(
        "COL", "The column of outcomes: a side, a name, a tie, or the first's share of the win."
    )
    first_wins: str | None = option(
        "VALUE",
        "The outcome which says that the first won, where that is not plain; or name, if the "
        "winner is named.",
    )
    site: Columns = option("COL", "The column of categories. Several are crossed.", repeats=True)
    cluster: Columns = option(
        "COL",
        "One or two columns whose votes belong together. By default those of prompts and voters; "
        "none takes all votes as independent.",
        repeats=True,
    )
    anchor: str | None = option("METHOD", _ANCHOR)


@dataclass(frozen=True, kw_only=True)
class ForecastOptions(Combining, Options, Drawing, Parallelism):
    truth: str | None = option("COL", f"{_TRUTH} Columns with their usual names are found.")
    site: Columns = option(
        "COL", "The column of locations or series. Several are crossed.", repeats=True
    )
    model_col: str | None = option("COL", "The column of models.")
    predictions: Columns = option(
        "COL",
        "The column of forecast values or, in a table with no column of models, each model's; * "
        "matches several.",
        flag="--pred",
        repeats=True,
    )
    case_col: Columns = option("COL", _CASE, repeats=True)
    quantile_col: str | None = option("COL", "The column of quantile levels.")
    draw_col: str | None = option("COL", "The column that numbers samples.")
    time_col: str | None = option("COL", "The date on which each forecast was made.")
    by: str | None = option("COL", "Break the result down by this column, such as the horizon.")
    transform: str | None = option("log1p|sqrt", "Score forecasts and truth on this scale.")
    train: Any = option(
        "FILE",
        "The series' past values, which scale mase and rmsse.",
        Path,
        in_python="A path or a frame.",
        recorded=False,
    )
    season: int | None = option(
        "N",
        "The steps in a season, for the naive forecast; by default 1.",
        int,
        allowed=at_least(1),
    )
    independent: bool = switch("Declare that the forecasts' errors are independent.")
    block: int | None = option(
        "N",
        "How many forecast dates one forecast reaches over; by default the horizon.",
        int,
        allowed=at_least(1),
    )
    metrics: str | Sequence[str] | None = option(
        "NAME",
        "wis, pinball, crps, rps, log_score, mae, mse, rmse, wape, mase or rmsse. By default the "
        "one that suits the forecasts.",
        flag="--metric",
        repeats=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.transform is not None:
            check_choice(Setting("transform"), self.transform, ("log1p", "sqrt"))
        for one, other in (
            ("quantile_col", "draw_col"),
            ("block", "independent"),
            ("train", "independent"),
        ):
            if getattr(self, one) is not None and getattr(self, other) not in (None, False):
                raise InputError("Give ", Setting(one), " or ", Setting(other), ", not both.")
        if self.season is not None and self.train is None:
            raise InputError(
                Setting("season"), " needs the past values. Add ", Setting("train"), "."
            )


@dataclass(frozen=True, kw_only=True)
class ShiftOptions(Drawing, Parallelism):
    """How quantifiers are compared. `compare_quantifiers` takes each field as a keyword.

    Example:
        >>> from holdsup.shift import ShiftOptions
        >>> ShiftOptions(protocol="app", n_bands=5).batch_size
        100
    """

    protocol: str = option(
        "NAME", "even (all amounts of shift alike), app, upp, npp or ppp.", default="even"
    )
    error_metric: str = option(
        "NAME", "ae, se, rae, nae, nrae, kld, nkld or nmd.", default="ae", flag="--metric"
    )
    batch_size: int = option("N", "Rows in a sample.", int, default=100, allowed=at_least(1))
    n_samples: int | None = option(
        "N",
        "How many samples; by default 2,000.",
        int,
        flag="--samples",
        allowed=at_least(1),
        in_python="200 if a quantifier is another library's.",
    )
    prevalences: Any = option(
        "P,P,...",
        "For ppp, the classes' shares in a sample.",
        flag="--prevalence",
        parse=share_lists,
    )
    n_bands: int = option(
        "N", "Bands of shift.", int, default=10, flag="--bands", allowed=at_least(1)
    )
    test_size: float = option(
        "SHARE", "The share of rows that test; the rest fit.", float, default=0.4
    )
    n_resamples: int = option(
        "N",
        "Reruns on random halves of the rows.",
        int,
        default=40,
        flag="--resamples",
        allowed=at_least(5),
    )


ShiftOptions.__doc__ = documented(ShiftOptions.__doc__, ShiftOptions.declared())


@dataclass(frozen=True)
class QuantifierOptions(ShiftOptions, Options):
    y: Any = option(None, "The true labels, if `data` is an array.", recorded=False)
    _: KW_ONLY
    truth: str | None = option("COL", _TRUTH, required_as_flag=True)
    predictions: Columns = option(
        "COL[=LABEL]",
        "Held-out probabilities: one column for two classes, or one a class.",
        flag="--pred",
        repeats=True,
        required_as_flag=True,
    )
    quantifiers: Any = option(
        "NAME",
        "CC, PCC, ACC, PACC, EMQ, HDy, DyS or KDEy. By default all that suit the classes.",
        flag="--quantifier",
        repeats=True,
        in_python="Names or estimators, in a list or as {name: quantifier}.",
    )
    classifier: Any = option(
        None, "What quantifiers given by name are built on, if `data` is features.", recorded=False
    )


@dataclass(frozen=True, kw_only=True)
class DatasetReading(Reading):
    dataset_col: str | None = option("COL", "The column that names the datasets.")


@dataclass(frozen=True, kw_only=True)
class FeatureReading(DatasetReading):
    categorical: Collection[str] = option(
        None, "Columns of numbers that are categories.", default=()
    )


@dataclass(frozen=True)
class DrawReading(Filtering):
    columns: Any = option(None, "OutputColumns, for a table whose headings do not say.")
    _: KW_ONLY
    group: str | None = option("NAME", "A netCDF group, such as prior.")
