"""One number for one thing: the page agrees with the JSON, and with itself."""

from functools import partial
from itertools import permutations

import pytest

import holdsup
from holdsup.content import Figure, ReportTable
from holdsup.inference.sizes import amount, in_points
from holdsup.plots.base import detached
from holdsup.report.sections import sections
from holdsup.wording import number
from tests.helpers import random_scores
from tests.kinds import KINDS, compared, forecasts_table, scores_table, sites_table

CASES = {
    **{kind: partial(compared, kind) for kind in KINDS if kind != "sites"},
    "sites": partial(compared, "sites", metrics="brier"),
    "rows lacking": partial(compared, "sites", sites_table().drop(range(100, 160)), metrics="auc"),
    "forecasts lacking": partial(compared, "forecasts", forecasts_table().drop(range(5))),
    "failures": partial(holdsup.compare, random_scores(3, 9, ["mae"], failed=0.2, absent=0.1)),
}


def items_of(result):
    return {
        (type(i), i.name): i for part in sections(result) for i in part.items if type(i) is not str
    }


def column(table, heading):
    return [row[list(table.columns).index(heading)] for row in table.rows]


def figure(cell):
    return float(cell) if cell not in ("", "failed") else None


def sign_of(stored):
    return 1 if stored["settings"]["metrics"][0]["polarity"] == "higher_is_better" else -1


def values_in(stored):
    table = stored["table"]
    ranked = {
        (method, site): cell[0]
        for method, row in zip(table["methods"], table["values"], strict=True)
        for site, cell in zip(table["datasets"], row, strict=True)
    }
    return ranked | {(e["method"], e["site"]): e["value"] for e in stored["estimates"]}


@pytest.mark.parametrize("case", CASES)
def test_head_to_head_and_each_dataset_are_the_jsons(show, rows_of, case):
    page = show(result := CASES[case]())
    stored, unit = result.to_dict(), result.unit.capitalize()
    own, sign, local = (
        values_in(stored),
        sign_of(stored),
        stored["evidence"] or stored["by_dataset"],
    )
    points = in_points(result.compared) or 1
    for pair in stored["pairs"][:2]:
        for (a, b), turn in zip(permutations((pair["a"], pair["b"])), (sign, -sign), strict=True):
            page.locator("#head-to-head [name=a]").select_option(label=a)
            page.locator("#head-to-head [name=b]").select_option(label=b)
            claims = page.locator(".claims > div").all_text_contents()
            for scope in "here", "beyond":
                claim, lead = claims[scope != result.verdict.scope], pair[scope]
                assert (f"{lead and lead['better']} beats" in claim) == bool(
                    lead and lead["better"]
                )
                if lead and None not in (lead["difference"], lead["low"], lead["high"]):
                    size = (
                        turn * lead["difference"],
                        *sorted([turn * lead["low"], turn * lead["high"]]),
                    )
                    assert f"of {a} over {b}" in claim and amount(result.compared, *size) in claim
            rows = {row[unit]: row for row in rows_of(page, "#head-to-head .table")}
            ahead = [row["Ahead"] for row in rows.values()]
            tally = [ahead.count(name) for name in (pair["a"], "tie", pair["b"])]
            assert tally == [pair["wins"], pair["ties"], pair["losses"]]
            for site, row in rows.items():
                assert [figure(row[a]), figure(row[b])] == pytest.approx(
                    [own[a, site], own[b, site]]
                )
            for r in local["differences"] if local else ():
                if {r["a"], r["b"]} == {a, b} and r["site"]:
                    row, side = rows[r["site"]], sign if r["a"] == a else -sign
                    assert float(list(row.values())[1]) == side * r["difference"] * points
                    assert (row["Beyond noise"] == "yes") == r["significant"]
    site = stored["table"]["datasets"][-1]
    page.locator("#one-dataset [name=dataset]").select_option(label=site)
    rows = rows_of(page, "#one-dataset .table")
    found = {row["Method"]: (figure(row["Rank"]), figure(row[result.cards[0].id])) for row in rows}
    ranks = zip(stored["table"]["methods"], stored["table"]["ranks"], strict=True)
    assert found == {m: (rank[-1], pytest.approx(own[m, site])) for m, rank in ranks}


def test_the_plot_follows_the_sorted_table(show):
    page = show(compared("scores"))
    names = page.locator("#head-to-head td:first-child")
    for heading in "Lead", "Dataset", "beta":
        page.locator("#head-to-head th").get_by_role("button", name=heading).click()
        titles = page.locator("#head-to-head svg title").all_text_contents()
        drawn = [title.partition(":")[0] for title in titles]
        assert len(drawn) > 9 and drawn == [n for n in names.all_text_contents() if n in drawn]


def check_one_number_for_one_thing(result):
    items, stored = items_of(result), result.to_dict()
    values, own, sign = [r["value"] for r in stored["ranking"]], values_in(stored), sign_of(stored)
    with detached():
        drawn = {name: items[Figure, name].draw() for name in ("values", "leads")}
    assert drawn["values"].figures[:, 0, 0].tolist() == values == drawn["leads"].values
    assert [row[1] for row in items[ReportTable, "means"].rows] == values
    assert values in [
        column(items[ReportTable, "ranking"], c) for c in items[ReportTable, "ranking"].columns
    ]
    assert number(values[0]) in result.verdict.paragraphs[0]
    scores = items[ReportTable, "scores"]
    for site, *cells in scores.rows:
        for method, cell in zip(scores.columns[1:], cells, strict=True):
            assert (None if cell == "failed" or cell != cell else cell) == pytest.approx(
                own[method, site]
            )

    pairs, scope = items[ReportTable, "pairs"], result.verdict.scope
    leads = [sign * pair[scope]["difference"] for pair in stored["pairs"]]
    assert column(pairs, f"{scope.capitalize()}: lead of A") == leads
    behind = drawn["leads"].leads[1:, 0]
    assert behind / behind[0] == pytest.approx([lead / leads[0] for lead in leads[: len(behind)]])
    assert behind[0] * leads[0] > 0
    if result.evidence:
        with detached():
            assert items[Figure, "differences"].draw().differences.tolist() == leads
        table = items[ReportTable, "differences"]
        assert [row[4] for row in table.rows if row[3] == "(overall)"] == leads
    return items


@pytest.mark.parametrize("case", CASES)
def test_a_mean_and_a_lead_are_the_same_wherever_they_stand(case):
    check_one_number_for_one_thing(CASES[case]())


def test_the_forecaster_that_lacks_cases_has_one_mean(shared):
    result = holdsup.compare_forecasts(shared / "data/forecasts", where={"target_type": "Deaths"})
    items = check_one_number_for_one_thing(result)
    tables = [item for item in items.values() if isinstance(item, ReportTable)]
    near = {
        number(cell)
        for table in tables
        if table.name not in ("estimates", "differences", "pairs")
        for row in table.rows
        if "epiforecasts-EpiNow2" in row[:2]
        for cell in row
        if isinstance(cell, float) and 64 < cell < 70
    }
    assert near == {"66.64"}
    assert "on the cases that they share" in items[ReportTable, "ranking"].reading


def test_each_figure_over_unequal_sites_says_whether_they_are_weighted():
    items = items_of(compared("sites"))
    for key in (
        (Figure, "values"),
        (Figure, "profiles"),
        (Figure, "metrics"),
        (ReportTable, "poolings"),
    ):
        assert "sites are weighted by rows" in items[key].reading
    for key in (
        (Figure, "wins"),
        (Figure, "deviations"),
        (ReportTable, "pairs"),
        (ReportTable, "ranking"),
    ):
        assert "Each site counts once" in items[key].reading
    assert "Weighted mean rank" in items[ReportTable, "poolings"].columns
    assert not any("weighted" in item.reading for item in items_of(compared("scores")).values())


@pytest.mark.parametrize("scope", ["here", "beyond"])
def test_each_of_several_metrics_has_the_interval_that_it_has_alone(scope):
    compare = partial(compared, "scores", scope=scope, quick=True)
    together = compare(metrics=["accuracy", "runtime"]).table
    for k, card in enumerate(together.metrics):
        alone = {r.method: (r.value, r.low, r.high) for r in compare(metrics=card.id).ranking}
        for method, found in zip(together.methods, together.overall[:, k], strict=True):
            assert tuple(found) == pytest.approx(alone[method])


@pytest.mark.parametrize(("stored", "kept"), [(30, "the leader's pairs"), (5, "leader is behind")])
def test_tests_that_were_not_kept_are_not_counted_as_lost(show, monkeypatch, stored, kept):
    monkeypatch.setattr("holdsup.inference.by_dataset._STORED", stored)
    page = show(compared("scores", quick=True))
    page.locator("#head-to-head [name=a]").select_option(index=2)
    assert kept in page.locator(".tally").text_content()
    assert kept in page.locator("#table-differences > p").first.text_content()


def test_a_mean_over_fewer_datasets_has_its_own_name():
    result = holdsup.compare(random_scores(3, 9, ["auc"], absent=0.2), pool="raw_mean", quick=True)
    columns = items_of(result)[ReportTable, "ranking"].columns
    assert {"Mean auc", "Mean auc on the datasets that all have"} < set(columns)


def test_an_absent_run_that_counts_as_failed_does_so_in_both_scopes():
    table = scores_table().query("not (method == 'alpha' and dataset == 'd0')")
    compare = partial(compared, "scores", table, quick=True)
    for scope in "here", "beyond":
        worst, absent = (
            next(r.value for r in compare(scope=scope, missing=way).ranking if r.method == "alpha")
            for way in ("worst", "auto")
        )
        assert worst < absent - 0.01
