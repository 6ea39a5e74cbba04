import os
from pathlib import Path

import numpy as np
import pytest
import typer
from hypothesis import HealthCheck, settings
from sklearn.datasets import make_classification
from typer.testing import CliRunner

from holdsup.cli.summarize import summarize
from tests import advice

advice.install()
os.environ["MPLBACKEND"] = "Agg"
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and golden values beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data beside the checkout")
    return folder


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def two_classes():
    return make_classification(n_samples=600, weights=[0.6], flip_y=0.05, random_state=0)


@pytest.fixture(scope="session")
def three_classes():
    X, y = make_classification(n_samples=600, n_classes=3, n_informative=5, random_state=0)
    return X, np.array(["cat", "ant", "bee"])[y]


@pytest.fixture(scope="session")
def scores():
    """Makes calibrated probabilities and labels, with the classes equally common."""

    def make(n_rows, n_classes=2, seed=0, separation=1.6):
        y = np.arange(n_rows) % n_classes
        noise = np.random.default_rng(seed).normal(size=(n_rows, n_classes))
        odds = np.exp(separation * (noise + separation * np.eye(n_classes)[y]))
        return odds / odds.sum(1, keepdims=True), y

    return make


@pytest.fixture(scope="session", params=["imdb", "cifar10"])
def real(request, shared):
    stem = shared / "data" / "class-probabilities" / f"{request.param}_test_set"
    probabilities = np.load(f"{stem}_pyx.npy")
    labels = np.load(f"{stem}_original_labels.npy").astype(int)
    return probabilities / probabilities.sum(1, keepdims=True), labels


@pytest.fixture
def run_summarize(tmp_path, monkeypatch):
    """Runs `holdsup summarize` in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(summarize)
    return lambda *words: (
        CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout
    )
