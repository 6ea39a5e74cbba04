import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

import holdsup
from benchmarks.simulate_scores import concordance_rates
from holdsup.mcda import dataset_concordance
from tests.helpers import random_scores

UP, DOWN = "higher_is_better", "lower_is_better"


def test_the_dataset_that_disagrees():
    tensor = np.array([[0.9, 0.8, 0.1], [0.5, 0.4, 0.5], [0.1, 0.2, 0.9]])[..., None]
    report = dataset_concordance(tensor, [UP])
    assert report.most_idiosyncratic_dataset == 2
    assert report.concordant_groups == ((0, 1), (2,))
    assert [(c.tool, c.dataset, c.rank) for c in report.notable_cells] == [(0, 2, 3), (2, 2, 1)]
    assert report.mean_pairwise_tau == pytest.approx(-1 / 3)


def test_groups_are_connected_components():
    report = dataset_concordance(np.random.default_rng(0).random((7, 30, 1)), UP, threshold=0.6)
    labels = connected_components(report.tau_matrix >= 0.6)[1]
    assert report.concordant_groups == tuple(
        tuple(np.flatnonzero(labels == g)) for g in range(labels.max() + 1)
    )
    assert len(report.notable_cells) == 12


def test_dropped_datasets_keep_original_indices():
    tensor = np.random.default_rng(0).random((4, 4, 1))
    tensor[0, 1] = np.nan
    report = dataset_concordance(tensor, UP)
    assert report.evaluated_datasets == (0, 2, 3)
    assert "missing" in report.dropped_datasets[1]
    assert dataset_concordance(np.ones((3, 2, 1)), UP).most_idiosyncratic_dataset is None
    for bad in {"method": "sum"}, {"tool_names": ["a"]}, {"weights": "critik"}:
        with pytest.raises(ValueError, match="must"):
            dataset_concordance(tensor, UP, **bad)
    with pytest.raises(ValueError, match="Fewer than two"):
        dataset_concordance(tensor[:, :2], UP)


def test_duo_2018(shared):
    frame = pd.read_csv(shared / "data/duo2018/DuoSCClustering2018.csv")
    names = [column[4:] for column in frame if column.startswith("ARI_")]
    tensor = np.stack(
        [frame[[f"{m}_{d}" for d in names]] for m in ("ARI", "s.norm.vs.true", "nclust.vs.true")],
        axis=-1,
    )
    report = dataset_concordance(
        tensor,
        [UP, DOWN, DOWN],
        normalization=["baseline_relative", "min_max", "rank"],
        bounds=[(-1, 1), (0, 1), None],
        baselines=[0, None, None],
        missing="worst",
    )
    assert report.mean_pairwise_tau == pytest.approx(0.3402, abs=5e-5)
    assert names[report.most_idiosyncratic_dataset] == "SimKumar8hard"
    assert min(pair.tau for pair in report.weakest_pairs if pair) == pytest.approx(0.11, abs=0.005)


@pytest.mark.parametrize("datasets", [5, 15])
def test_permutation_test_and_interval_by_simulation(datasets):
    false_alarms, coverage = concordance_rates(datasets, runs=200)
    assert false_alarms <= 0.08
    assert coverage >= 0.92


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_in_blocks_it_is_the_same_and_the_matrix_comes_on_demand(monkeypatch, gaps):
    scores = random_scores(5, 40, ["auc"], absent=gaps)
    whole = holdsup.compare(scores, quick=True).concordance
    monkeypatch.setattr("holdsup.mcda.concordance._TAUS_AT_ONCE", 7 * 40)
    result = holdsup.compare(scores, quick=True)
    stored = result.to_dict()
    assert stored["concordance"]["tau_matrix"] is None
    for found in result.concordance, holdsup.Comparison.from_dict(stored).concordance:
        assert found.concordant_groups == whole.concordant_groups
        assert found.weakest_pairs == whole.weakest_pairs
        np.testing.assert_allclose(
            found.per_dataset_mean_tau, whole.per_dataset_mean_tau, atol=1e-12
        )
        np.testing.assert_array_equal(found.tau_matrix, whole.tau_matrix)
    assert result.to_dict() == stored
