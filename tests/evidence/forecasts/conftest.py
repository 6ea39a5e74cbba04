import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

from holdsup.options import ForecastOptions


@pytest.fixture
def columns():
    return ForecastOptions(
        truth="observed",
        site="location",
        model_col="model",
        predictions="value",
        case_col="horizon",
        time_col="forecast_date",
        quantile_col="quantile",
    )


@pytest.fixture
def hub():
    """Three models at two locations on twelve Mondays, up to three weeks ahead."""
    rng = np.random.default_rng(0)
    axes = {
        "model": ["good", "fair", "poor"],
        "location": ["NA", "07"],
        "forecast_date": pd.date_range("2024-01-01", periods=12, freq="7D"),
        "horizon": [1, 2, 3],
    }
    frame = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    frame["target_end_date"] = frame["forecast_date"] + pd.to_timedelta(
        7 * frame["horizon"] - 2, "D"
    )
    target = frame.groupby(["location", "target_end_date"]).ngroup()
    frame["observed"] = rng.normal(100, 10, target.max() + 1).round()[target]
    bias = frame["model"].map({"good": 0, "fair": 1, "poor": 40})
    frame["value"] = frame["observed"] + bias + rng.normal(0, 3, len(frame))
    frame = frame.merge(pd.DataFrame({"quantile": [0.05, 0.25, 0.5, 0.75, 0.95]}), how="cross")
    frame["value"] += 3 * ndtri(frame["quantile"])
    return frame
