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
from .comparison.forecasts import compare_forecasts as compare_forecasts
from .comparison.predictions import compare_predictions as compare_predictions
from .comparison.quantifiers import compare_quantifiers as compare_quantifiers
from .comparison.recommend import recommend as recommend
from .comparison.result import Comparison as Comparison, load as load
from .comparison.scores import compare as compare
from .errors import InputError as InputError
from .example import example_path as example_path
from .io import read_scores as read_scores
from .scores import Scores as Scores

__version__: str
