"""What a caller asks of an output."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from holdsup.errors import InputError
from holdsup.files import parse_yaml
from holdsup.summaries.names import parse_summary

Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Aggregate(BaseModel):
    """Reduce these dimensions, draw by draw, before summarizing.

    `by` puts the cells into groups, and `weights` weighs them. Each names a coordinate, or is a
    mapping or Series by label: along the dimension that its index names, else the first of `over`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    over: Names
    how: Literal["sum", "mean", "min", "max"] = "sum"
    by: Any = None
    weights: Any = None

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.weights is not None and self.how in ("min", "max"):
            raise ValueError(f"A {self.how} has no weights. Leave them out, or take a sum or mean.")
        if not self.over and not (self.by is None and self.weights is None):
            raise ValueError("Groups and weights need a dimension to aggregate over. Name one.")
        return self


class OutputSelector(BaseModel):
    """A request for summaries.

    Args:
        **fields: Any of those below, by keyword.
        kind: 'expected' (the mean response) or 'predictive' (with noise). By default expected, if
            there is a choice.
        summary: One or more of 'mean', 'sd', 'median', 'point', 'interval', and names such as
            'hdi_90', 'eti_80', 'q5', 'q97_5', 'p_above_100' and 'p_below_-2.5'. The default depends
            on the representation.
        draws: How many joint draws to return as well.
        aggregate: `{"over": dimensions, "how": "sum"}` reduces cells within each draw, before
            summarizing. `how` may also be 'mean', 'min' or 'max'. With `by`, there is a result
            for each group; `weights` weighs a sum or a mean. Each is the name of a coordinate, or
            a mapping or Series from the cells' labels.
        units: 'model' skips the inverse of an output's transform.
        names: 'canonical' skips the renaming by an output's binding.
        outputs: The outputs of a bundle to summarize; by default all.
        skipna: Leave out NaN draws, which otherwise make their cell NaN.
        diagnose: The cells that get R-hat and ESS. 'auto' takes only the most suspect in an output
            of over 4 million values, and 'none' turns all diagnostics off.
        seed: Picks the returned draws, and seeds a counterfactual.

    Example:
        >>> from holdsup.summaries import OutputSelector, from_draws, summarize
        >>> selector = OutputSelector(summary="mean", aggregate={"over": "store"})
        >>> summarize(from_draws([[1, 10], [3, 30]], dims="store"), selector).values.tolist()
        [22.0]
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["expected", "predictive"] | None = None
    summary: Annotated[Names, Field(min_length=1)] | None = None
    draws: Annotated[int, Field(ge=0)] | None = None
    aggregate: Aggregate | None = None
    units: Literal["original", "model"] = "original"
    names: Literal["dataset", "canonical"] = "dataset"
    outputs: Annotated[Names, Field(min_length=1)] | None = None
    skipna: bool = False
    diagnose: Literal["auto", "all", "none"] = "auto"
    seed: Annotated[int, Field(ge=0)] = 0

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InputError(" ".join(map(_explain, error.errors()))) from None

    @field_validator("summary")
    @classmethod
    def _parse_each_once(cls, names: list[str] | None) -> list[str] | None:
        return names and [parse_summary(name).name for name in dict.fromkeys(names)]

    @classmethod
    def from_dict(cls, fields: Any) -> Self:
        """From the fields, or from a request that has them under `output`.

        Args:
            fields: A mapping such as `{"summary": "mean"}` or `{"output": {"summary": "mean"}}`.
        """
        if isinstance(fields, Mapping) and list(fields) == ["output"]:
            fields = fields["output"] or {}
        if not isinstance(fields, Mapping):
            raise InputError(
                f"A selector is a mapping such as {{'summary': ['mean']}}; got {fields!r}."
            )
        return cls(**{str(key): value for key, value in fields.items()})

    @classmethod
    def from_yaml(cls, text: str) -> Self:
        """From the YAML of a mapping that `from_dict` takes.

        Args:
            text: The YAML itself, not a path. Empty text gives the defaults.
        """
        return cls.from_dict(parse_yaml(text, "selector") or {})


Selector = OutputSelector | Mapping[str, Any] | str | None


def as_selector(selector: Selector, fields: Mapping[str, Any]) -> OutputSelector:
    """A selector from an object, a dict or YAML text, with `fields` taking precedence."""
    if isinstance(selector, str):
        selector = OutputSelector.from_yaml(selector)
    elif not isinstance(selector, OutputSelector):
        selector = OutputSelector.from_dict(selector or {})
    return OutputSelector(**{**dict(selector), **fields})


def _explain(problem: Any) -> str:
    field = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        model = Aggregate if len(problem["loc"]) > 1 else OutputSelector
        return f"{field} is not a field of the selector. Use {', '.join(model.model_fields)}."
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    return f"{field}: {problem['msg']}; got {problem['input']!r}."
