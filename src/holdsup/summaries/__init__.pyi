from .constructors import (
    from_draws as from_draws,
    from_interval as from_interval,
    from_moments as from_moments,
    from_point as from_point,
    from_quantiles as from_quantiles,
)
from .diagnostics import Diagnostics as Diagnostics
from .holdout import (
    CommonScore as CommonScore,
    HoldoutScores as HoldoutScores,
    common_score as common_score,
    holdout_scores as holdout_scores,
)
from .names import Summary as Summary, parse_summary as parse_summary
from .output import representation_of as representation_of
from .rules import (
    RULES as RULES,
    AggregationVerdict as AggregationVerdict,
    CapabilityError as CapabilityError,
    CapabilityWarning as CapabilityWarning,
    Representation as Representation,
    SummaryWarning as SummaryWarning,
    can_aggregate as can_aggregate,
    default_summary as default_summary,
    summary_allowed as summary_allowed,
)
from .selector import Aggregate as Aggregate, OutputSelector as OutputSelector
from .summarizer import counterfactual as counterfactual, summarize as summarize
from .tables import (
    ScoreSummaryTable as ScoreSummaryTable,
    summary_json as summary_json,
    summary_tables as summary_tables,
    write_summary as write_summary,
)
from .transforms import Transform as Transform
