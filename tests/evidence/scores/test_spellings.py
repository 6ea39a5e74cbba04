"""Other spellings of one thing are that thing."""

import pytest

from holdsup import InputError, read_scores
from holdsup.cards import load_cards
from holdsup.files import decode


@pytest.mark.parametrize("name", ["儡僚伙铬", "café", "Ωmega", "Ã"])
def test_utf_8_is_never_taken_for_windows_1252(name):
    text = "method,dataset,metric,value\n" + f"alpha,{name},accuracy,0.79\nb,d0,auc,0.5\n" * 6
    assert decode(text.encode(), "a.csv") == text


@pytest.mark.parametrize("spelled", ["AUC", "auc.", "ａｕｃ"])
def test_a_metric_of_a_long_table(spelled):
    scores = read_scores({"method": ["a", "b"], "metric": ["auc", spelled], "value": [0.6, 0.7]})
    assert scores.values.ravel().tolist() == [0.6, 0.7]


def test_a_column_of_remarks_is_not_a_method():
    table = {"dataset": ["x", "y"], "a": [1, 2], "b": [2, 3], "Remarks": ["checked", ""]}
    scores = read_scores(table, "rmse")
    assert scores.methods == ("a", "b")
    assert "'Remarks'" in scores.notes[0].message


def test_cards_with_empty_fields_or_none_at_all(tmp_path):
    path = tmp_path / "cards.yaml"
    path.write_text("id: grasps\npolarity: higher_is_better\ndescription:\n")
    assert [card.id for card in load_cards(path)] == ["grasps"]
    path.write_text("")
    with pytest.raises(InputError, match="expected a list of cards"):
        load_cards(path)


def test_sd_is_a_state_unless_it_is_the_standard_deviation():
    def datasets(a, b):
        table = {"dataset": ["NY", "TX", "WA", "SD"], "a": [1, 2, 3, a], "b": [2, 4, 6, b]}
        return read_scores(table, "rmse").datasets

    assert "SD" in datasets(5, 9)
    assert "SD" not in datasets(1, 2)
