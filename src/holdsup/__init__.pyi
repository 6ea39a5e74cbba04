from . import (
    cards as cards,
    inference as inference,
    io as io,
    learn as learn,
    mcda as mcda,
    metrics as metrics,
    plots as plots,
    rankings as rankings,
    robustness as robustness,
    shift as shift,
    summaries as summaries,
)
from .api import (
    compare as compare,
    compare_battles as compare_battles,
    compare_evals as compare_evals,
    compare_forecasts as compare_forecasts,
    compare_predictions as compare_predictions,
    compare_quantifiers as compare_quantifiers,
    recommend as recommend,
)
from .comparison.result import Comparison as Comparison, load as load
from .errors import InputError as InputError
from .example import example_path as example_path
from .io import read_scores as read_scores
from .scores import Scores as Scores

__version__: str
