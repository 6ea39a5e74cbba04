"""The page's twin of the ranking."""

from functools import partial

import pytest

from holdsup import compare
from holdsup.mcda.aggregate import AGGREGATIONS
from tests.helpers import random_scores
from tests.kinds import compared, forecasts_table, sites_table

SCORES = partial(compare, random_scores(8, 15, failed=0.1, absent=0.1), quick=True)
COMPLETE = partial(compare, random_scores(6, 9), quick=True)
WAYS = {
    **{name: partial(SCORES, aggregation=name) for name in AGGREGATIONS},
    **{name: partial(SCORES, pool=name) for name in ("mean", "median", "iqm")},
    "raw_mean": partial(COMPLETE, pool="raw_mean", aggregation="topsis"),
    "sites": partial(compared, "sites", sites_table().drop(range(100, 160)), quick=True),
    "target": partial(compared, "sites", metrics=["auc", "calibration_slope"], quick=True),
    "forecasts": partial(
        compared, "forecasts", forecasts_table().drop(range(5)), metrics=["wis", "mae"], quick=True
    ),
}


def ranking_on(page):
    rows = [row.split("\t") for row in page.locator("#sliders tbody tr").all_inner_texts()]
    return {method: (int(rank), float(score)) for rank, method, _, score in rows}


def ranking_of(result):
    return {r.method: (r.rank, pytest.approx(r.score, rel=6e-4, abs=1e-9)) for r in result.ranking}


def slide(page, weights):
    for slider, weight in zip(page.locator("#sliders [type=range]").all(), weights, strict=True):
        slider.fill(str(weight))


@pytest.mark.parametrize("way", WAYS)
def test_they_start_at_the_verdict_and_rank_as_python_does(show, way):
    result = WAYS[way]()
    page, metrics = show(result, unfolded=True), [card.id for card in result.cards]
    assert ranking_on(page) == ranking_of(result)
    for weights in [100, 0, 0], [5, 70, 25], [0, 1, 99]:
        slide(page, weights[: len(metrics)])
        expected = WAYS[way](weights=dict(zip(metrics, weights, strict=False)))
        assert ranking_on(page) == ranking_of(expected)


@pytest.mark.parametrize("weights", ["entropy", "critic", "given"])
def test_they_start_at_any_weights(show, weights):
    given = dict(zip(SCORES.args[0].metrics, [3, 0, 0.7], strict=True))
    result = SCORES(weights=given if weights == "given" else weights)
    assert ranking_on(show(result, unfolded=True)) == ranking_of(result)


@pytest.mark.parametrize("pool", ["kemeny", "elo"])
def test_they_never_start_at_another_order(show, pool):
    page = show(result := SCORES(pool=pool), unfolded=True)
    by_mean_rank = [line.method for line in SCORES().ranking]
    alike = by_mean_rank == [line.method for line in result.ranking]
    assert page.locator("#sliders form").is_visible() == alike
    assert page.locator("#sliders .unlike").is_visible() != alike


def test_what_moved_is_marked_and_stays_right_after_back(show, tmp_path):
    page, other = show(result := SCORES()), tmp_path / "other.html"
    other.write_text("<link rel=icon href=data:,><p>Elsewhere")
    page.get_by_role("link", name="Weights", exact=True).click()
    slide(page, [100, 0, 0])
    page.locator("#head-to-head [name=b]").select_option(index=4)
    moved = SCORES(weights=dict(zip([card.id for card in result.cards], [1, 0, 0], strict=True)))
    steps = {line.method: line.rank for line in result.ranking}
    steps = {line.method: steps[line.method] - line.rank for line in moved.ranking}
    claims = page.locator(".claims").text_content()
    page.goto(other.as_uri())
    page.go_back()
    page.locator("#sliders tr.up").first.wait_for()
    assert ranking_on(page) == ranking_of(moved)
    assert page.locator(".claims").text_content() == claims
    for mark, side in ("up", 1), ("down", -1):
        rows = [row.split("\t") for row in page.locator(f"#sliders tr.{mark}").all_inner_texts()]
        assert {row[1]: row[2] for row in rows} == {
            method: f"{mark} {abs(step)}" for method, step in steps.items() if side * step > 0
        }
    page.locator("#sliders [type=reset]").click()
    page.get_by_text("This is the verdict’s ranking.").wait_for()
    assert ranking_on(page) == ranking_of(result)
