"""Means over questions and ratings from votes, against independent sums and by simulation."""

from functools import partial

import choix
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from scipy.special import expit

import holdsup
from benchmarks.simulate_evals import LEADS, NULLS, faults, questions, votes
from holdsup.inference.max_t import step_down
from tests.kinds import battles_table

ELO = 400 / np.log(10)
seeds = given(seed=st.integers(0, 10_000))


def lead_of(scores, **columns):
    rows = [
        pd.DataFrame({"model": m, "item": range(len(own)), "score": own, **columns})
        for m, own in zip("ab", scores, strict=True)
    ]
    return (
        holdsup.compare_evals(
            pd.concat(rows), quick=True, cluster="cluster" if "cluster" in columns else "none"
        )
        .pairs[0]
        .here
    )


def symmetric(seed, size):
    """Two models' scores, whose differences have no skew."""
    rng = np.random.default_rng(seed)
    base, half = rng.normal(size=size), rng.normal(size=size // 2)
    return base + np.column_stack([half, -half]).ravel() + 0.2, base


@seeds
def test_one_task_is_the_paired_t_test(seed):
    scores = symmetric(seed, 40)
    lead, peer = lead_of(scores), stats.ttest_rel(*scores)
    assert [lead.p, lead.low, lead.high] == pytest.approx(
        [peer.pvalue, *peer.confidence_interval()]
    )


@seeds
def test_tasks_are_strata(seed):
    scores, task = symmetric(seed, 400), np.arange(400) < 100
    parts = [np.subtract(*scores)[task == side] for side in (True, False)]
    error = np.sqrt(sum(stats.sem(part) ** 2 for part in parts)) / 2
    lead = lead_of(scores, task=task)
    assert lead.difference == pytest.approx(np.mean([part.mean() for part in parts]))
    assert lead.high - lead.difference == pytest.approx(1.973 * error, rel=0.005)


@seeds
def test_equal_clusters_are_the_t_test_of_their_means(seed):
    scores = symmetric(seed, 14)
    lead = lead_of([own.repeat(5) for own in scores], cluster=np.arange(70) // 5)
    assert lead.p == pytest.approx(stats.ttest_rel(*scores).pvalue)


@pytest.mark.parametrize(("only", "shown"), [(4, False), (5, True)])
def test_five_answers_are_the_fewest_that_show_a_lead(only, shown):
    assert lead_of([np.ones(1000), np.arange(1000) >= only]).significant == shown


@seeds
def test_the_step_down_is_its_definition(seed):
    rng = np.random.default_rng(seed)
    null, z = np.abs(rng.normal(size=(90, 3000))), rng.random(90) * 4
    each = np.array([(1 + (null[z <= own].max(axis=0) >= own).sum()) / 3001 for own in z])
    expected = [each[z >= own].max() for own in z]
    assert step_down(lambda part: null[part], z, 3000) == pytest.approx(expected, abs=4e-4)


@pytest.mark.parametrize("cluster", ["none", "prompt"])
def test_ratings_are_choixs_and_errors_the_sandwichs(cluster):
    table = battles_table().assign(prompt=np.arange(900) % 90)
    a, b = (
        table[c].map({"alpha": 0, "beta": 1, "gamma": 2}).to_numpy() for c in ("model_a", "model_b")
    )
    y = table.winner.map({"model_a": 1, "model_b": 0, "tie": 0.5}).to_numpy()
    wins = np.zeros((3, 3))
    np.add.at(wins, (np.r_[a, b], np.r_[b, a]), np.r_[y, 1 - y])
    worths = choix.ilsr_pairwise_dense(wins, tol=1e-12)
    result = holdsup.compare_battles(table, cluster=cluster, anchor="gamma", quick=True)
    elo = {line.method: line for line in result.ranking}
    assert elo["alpha"].elo == pytest.approx(1000 + ELO * (worths[0] - worths[2]))
    x, p = (np.eye(3)[a] - np.eye(3)[b])[:, :2], expit(worths[a] - worths[b])
    bread = np.linalg.inv(x.T * (p * (1 - p)) @ x)
    terms = pd.DataFrame(x * (y - p)[:, None])
    sums = (terms if cluster == "none" else terms.groupby(table.prompt).sum()).to_numpy()
    error = ELO * np.sqrt((bread @ sums.T @ sums @ bread)[0, 0])
    assert 1 <= (elo["alpha"].elo_high - elo["alpha"].elo) / (1.959 * error) < 1.12


def rates(make, runs):
    return np.mean([faults(make, seed) for seed in range(runs)], axis=0)


@pytest.mark.parametrize(
    "make",
    [
        partial(questions, accuracies=[0.5] * 2),
        NULLS["200 questions, 2 models at 0.02"],
        NULLS["100 questions × 10 attempts at 0.95, one steady and one erratic"],
        NULLS["12 groups of 1 to 231 questions, 2 models"],
        NULLS["Marks with rare failures, 8 tasks × 20 questions"],
        NULLS["13 prompts, 2 models"],
        partial(votes, ratings=[0.0] * 2, size=30),
    ],
)
def test_equal_models_rarely_get_a_claim(make):
    assert rates(make, 150)[:4].max() < 0.09


@pytest.mark.parametrize("name", ["30 questions, 0.8 against 0.5", "30 votes, 240 Elo apart"])
def test_a_plain_lead_is_found(name):
    assert rates(LEADS[name], 100)[5] > 0.65
