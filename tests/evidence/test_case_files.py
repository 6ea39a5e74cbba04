"""Files about the same cases are joined, and give what one table gives."""

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup import InputError
from tests.advice import followed
from tests.kinds import compared, shift_table, sites_table

LONG = sites_table().rename(columns={"case": "id"})
WIDE = LONG.pivot(index=["id", "site", "y"], columns="method", values="p").reset_index()
MODELS = ["alpha", "beta", "gamma"]


def compare(source, **options):
    usual = {"truth": "y", "site": "site", "predictions": MODELS, "n_draws": 200, "quick": True}
    return holdsup.compare_predictions(source, **usual | options)


EXPECTED = compare(WIDE).pairs


@pytest.fixture
def files(tmp_path):
    def save(shuffled=True, **frames):
        for seed, (name, frame) in enumerate(frames.items()):
            frame = frame.sample(frac=1, random_state=seed) if shuffled else frame
            frame.to_csv(tmp_path / f"{name}.csv", index=False)
        return [tmp_path / f"{name}.csv" for name in frames]

    return save


@pytest.mark.parametrize("key", ["id", "Akte"])
def test_truth_and_site_in_files_of_their_own(key, files):
    wide = WIDE.rename(columns={"id": key})
    paths = files(t=wide[[key, "y"]], p=wide[[key, *MODELS]], s=wide[[key, "site"]])
    assert compare(paths).pairs == compare(paths[0].parent).pairs == EXPECTED


def test_a_column_in_each_file(files):
    assert compare(files(**{m: WIDE[["id", "site", "y", m]] for m in MODELS})).pairs == EXPECTED
    parts = {"alpha": WIDE[:-20], "beta": WIDE[20:], "gamma": WIDE}
    joined = compare(files(**{m: part[["id", "site", "y", m]] for m, part in parts.items()}))
    gapped = WIDE.assign(alpha=WIDE.alpha[:-20], beta=WIDE.beta[20:])
    assert joined.pairs == compare(gapped).pairs


@pytest.mark.parametrize("columns", [["id", "site", "y", "p"], ["site", "y", "p"]])
def test_a_file_for_each_model(columns, files):
    paths = files("id" in columns, **{m: part[columns] for m, part in LONG.groupby("method")})
    options = {"truth": "y", "site": "site", "predictions": "p", "n_draws": 200}
    with pytest.raises(InputError, match="each for another model") as refused:
        holdsup.compare_predictions(paths, **options)
    assert followed("compare_predictions", paths, options, refused.value.fixes[0]).pairs == EXPECTED


def test_models_in_files_and_the_truth_in_another(files):
    paths = files(
        **{m: p[["id", "p"]] for m, p in LONG.groupby("method")}, t=WIDE[["id", "site", "y"]]
    )
    assert compare(paths, predictions="p", method_from_filename=True).pairs == EXPECTED


def test_a_file_for_each_site_is_stacked(files):
    parts = {site: part.assign(id=range(len(part))) for site, part in WIDE.groupby("site")}
    assert compare(files(**parts)).pairs == EXPECTED
    assert len(compare(files(**parts), predictions="alpha").ranking) == 1


def test_what_cannot_be_joined(files):
    predictions, truth = WIDE[["id", "site", *MODELS]], WIDE[["id", "y"]]
    for other, words in (
        (truth[["y"]], "none by which their rows can be matched"),
        (truth.assign(id=truth.id + 1000), "No row of"),
        (pd.concat([truth, truth[:1]]), "give the same id"),
        (truth.assign(id=truth.id.map("{:04}".format)), "Spell them alike"),
        (truth.assign(y=truth.y.astype(str).mask(truth.id == 5, "1e")), r"t\.csv, line 7"),
    ):
        with pytest.raises(InputError, match=words):
            compare(files(False, p=predictions, t=other), metrics="mae")
    flipped = WIDE.assign(y=np.where(WIDE.id == 3, 1 - WIDE.y, WIDE.y))
    with pytest.raises(InputError, match="two values of 'y'"):
        compare(
            files(a=WIDE[["id", "site", "y", "alpha", "beta"]], b=flipped[["id", "y", "gamma"]])
        )


def test_shift_joins_too(files):
    frame = shift_table().rename_axis("id").reset_index()
    paths = files(p=frame[["id", "p"]], t=frame[["id", "y"]])
    assert compared("shift", paths, quick=True).pairs == compared("shift", quick=True).pairs
