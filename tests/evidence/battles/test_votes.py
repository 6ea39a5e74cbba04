"""Votes in their usual spellings, and what the verdict says of their schedule."""

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup import InputError
from holdsup.report.methods import methods_paragraph
from tests.helpers import codes
from tests.kinds import battles_table

VOTES = battles_table()[["model_a", "model_b", "winner"]]
SIDE = VOTES.winner.map({"model_a": 0, "model_b": 1, "tie": 2}).to_numpy()


def battles(source, **options):
    return holdsup.compare_battles(source, quick=True, **options)


def ratings(result):
    return {line.method: round(line.elo, 6) for line in result.ranking}


def spelt(*words, column="winner"):
    return VOTES.drop(columns="winner").assign(**{column: np.array(words, dtype=object)[SIDE]})


def of(*rows):
    return pd.DataFrame([row[:3] for row in rows for _ in range(row[3])], columns=list(VOTES))


SPELLINGS = {
    "letters": spelt("A", "b", "Draw"),
    "arena": spelt("model_a", "model_b", "tie (bothbad)"),
    "buttons": spelt("A is better", "B is better", "Both are bad", column="vote"),
    "judge": spelt("[[A>>B]]", "[[B>A]]", "[[A=B]]", column="verdict"),
    "chess": spelt("1-0", "0-1", "1/2-1/2", column="result"),
    "shares": spelt(1, 0, 0.5, column="preference"),
    "the second's share": spelt(0, 1, 0.5, column="b_wins"),
    "numbered": spelt(1, 2, 1.5, column="preference"),
    "numbered with a word": spelt("1", "2", "tie"),
    "names": VOTES.assign(winner=np.choose(SIDE, [VOTES.model_a, VOTES.model_b, "tie"])),
    "flags": VOTES.drop(columns="winner").join(pd.get_dummies(VOTES.winner, "winner") * 1),
    "left and right": spelt("left", "right", "tie").set_axis(["left", "right", "winner"], axis=1),
    "football": spelt("H", "A", "D", column="FTR"),
    "score lines": spelt("2-1", "0-3", "1-1", column="result"),
    "wins of each": pd.crosstab([VOTES.model_a, VOTES.model_b], VOTES.winner)
    .set_axis(["wins_a", "wins_b", "ties"], axis=1)
    .reset_index(),
    "ranks": VOTES[["model_a", "model_b"]].assign(rank_a=1 + (SIDE == 1), rank_b=1 + (SIDE == 0)),
    "winners and losers": pd.DataFrame(
        {
            "winner": np.where(SIDE == 1, VOTES.model_b, VOTES.model_a),
            "loser": np.where(SIDE == 1, VOTES.model_a, VOTES.model_b),
            "is_draw": SIDE == 2,
        }
    ),
    "counted": VOTES.value_counts().reset_index(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(spelling):
    assert ratings(battles(SPELLINGS[spelling])) == ratings(battles(VOTES))


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ((0, 1, None), "0"),
        ((1, 0, None), "1"),
        ((0, 1, 0.5), "0"),
        ((-1, 1, 0), "-1"),
        ((0, 1, 2), "0"),
        ((1, 2, 0), "1"),
    ],
)
def test_codes_that_may_mean_either_side_are_asked_about(words, first):
    with pytest.raises(InputError, match="not plain which value"):
        battles(spelt(*words))
    expected = VOTES if words[2] is not None else VOTES[SIDE < 2]
    assert ratings(battles(spelt(*words), first_wins=first)) == ratings(battles(expected))


def test_contestants_named_like_sides():
    votes = of(("A", "B", "A", 20), ("B", "A", "A", 30))
    with pytest.raises(InputError, match="side or its name"):
        battles(votes)
    assert battles(votes, first_wins="name").verdict.winner == "A"


def test_an_outcome_that_is_unknown_names_its_row():
    with pytest.raises(InputError, match=r"row 3.*'skip'"):
        battles(of(("x", "y", "x", 2), ("x", "y", "skip", 1)))


def test_contestants_that_never_met_are_not_ranked():
    votes = pd.concat([VOTES, of(("x", "y", "model_a", 9), ("y", "x", "model_a", 1))])
    result = battles(votes)
    assert ratings(result) == ratings(battles(VOTES)) and "x and y" in result.verdict.text
    assert [t.group for t in result.votes.tallies] == [1, 1, 1, 2, 2]
    assert ratings(battles(votes, anchor="y")) == {
        "y": 1000,
        "x": round(1000 + 400 * np.log10(9), 6),
    }


def test_an_unbeaten_contestant_needs_more_than_a_few_wins():
    def with_newcomer(wins):
        return battles(
            pd.concat(
                [VOTES, of(("new", "alpha", "model_a", wins), ("alpha", "new", "model_b", wins))]
            )
        )

    few, many = with_newcomer(2), with_newcomer(10)
    assert few.votes.unbeaten == ("new",) and "new never lost" in few.verdict.text
    assert (few.verdict.winner, many.verdict.winner) == (None, "new")


def test_a_lead_that_is_only_the_first_position_is_no_claim():
    result = battles(
        of(("x", "y", "A", 630), ("x", "y", "B", 270), ("y", "x", "A", 70), ("y", "x", "B", 30))
    )
    assert result.votes.advantage == pytest.approx(400 * np.log10(7 / 3))
    assert result.verdict.winner is None and result.pairs[0].here.low < 0
    assert "order_decides" in codes(battles(of(("x", "y", "A", 70), ("x", "y", "B", 30))))


def test_categories_have_their_own_ratings_and_reversals():
    table = battles_table()
    result, south = battles(table, site="site", anchor="gamma"), table[table.site == "south"]
    own = {e.method: round(e.value, 6) for e in result.estimates if e.site == "south"}
    assert own == ratings(battles(south, anchor="gamma"))
    assert result.reversals[0].b_better_at == ("south",) and "in south" in result.verdict.text


def test_rows_that_are_no_votes_are_left_out():
    result = battles(pd.concat([VOTES, of(("beta", "beta", "tie", 2), ("beta", "alpha", None, 1))]))
    assert ratings(result) == ratings(battles(VOTES)) and "rows_left_out" in codes(result)
    assert set(ratings(battles(VOTES, exclude="alpha"))) == {"beta", "gamma"}


def test_a_second_spelling_in_the_other_column_is_refused():
    with pytest.raises(InputError, match="differ only in case"):
        battles(pd.concat([VOTES, of(("beta", "Alpha", "tie", 1))]))


def test_a_clean_sweep_is_weighed_by_the_sign_test():
    result = battles(of(("x", "y", "A", 4), ("y", "x", "B", 4)))
    assert result.pairs[0].p == pytest.approx(2 / 2**8)


def test_one_prompt_that_links_two_leagues_shows_little():
    rng, rows = np.random.default_rng(0), []
    for a, b, prompts in ("a", "b", range(40)), ("c", "d", range(40)), ("a", "c", [0] * 20):
        for prompt in prompts:
            chance = 0.75 if b == "c" else rng.uniform(0.1, 0.9)
            rows += [(a, b, "A" if x < chance else "B", prompt) for x in rng.random(10)]
    votes = pd.DataFrame(rows, columns=[*VOTES, "prompt"])
    found = (battles(votes, cluster=c).pairs for c in ("none", None))
    assert [any(pair.significant for pair in pairs) for pairs in found] == [True, False]


def test_the_methods_name_the_correction_that_few_prompts_get():
    text = methods_paragraph(battles(VOTES.assign(prompt=VOTES.index % 13)))[0]
    assert "under 100 degrees of freedom, by one-sided tests with Bonferroni's correction" in text


def test_a_file_that_is_given_twice_is_refused(tmp_path):
    for name in "a.csv", "b.csv":
        battles_table().to_csv(tmp_path / name, index=False)
    with pytest.raises(InputError, match="holds the same rows"):
        holdsup.compare_battles([tmp_path / "a.csv", tmp_path / "b.csv"])
