import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import genefill

STORED = Path(__file__).parents[3] / "fixtures" / "stored"


def test_a_model_fills_as_its_reference_does(frame, tmp_path):
    new, known = frame.iloc[:, :2], frame.iloc[:, 2:]
    expected = genefill.impute(new, reference=known)
    model = genefill.fit(known)
    model.save(tmp_path / "model.genefill")
    for copy in [model, genefill.load(tmp_path / "model.genefill"), pickle.loads(pickle.dumps(model))]:
        assert_frame_equal(genefill.impute(new[::-1], model=copy), expected[::-1], check_exact=True)
    assert_array_equal(genefill.Imputer.load(tmp_path / "model.genefill").transform(new.T), expected.T)


def test_saving_over_a_private_model_keeps_it_private_and_linked(frame, tmp_path):
    private, link = tmp_path / "private.genefill", tmp_path / "latest.genefill"
    private.touch(mode=0o600)
    link.symlink_to(private)
    genefill.fit(frame).save(link)
    assert link.is_symlink()
    assert private.stat().st_mode & 0o777 == 0o600
    genefill.load(private)


@pytest.mark.parametrize("first", [0, 1000])
def test_unnamed_integers_are_ids(x, first):
    frame = pd.DataFrame(x, index=range(first, first + 120))
    new, known = frame.iloc[:, :2], frame.iloc[:, 2:]
    expected = genefill.impute(new, "knn", reference=known)
    assert_frame_equal(genefill.impute(new, "knn", reference=known.sample(frac=1, random_state=1)), expected)
    imputer = genefill.Imputer().fit(known.T)
    assert_array_equal(imputer.transform(new[::-1].T), imputer.transform(new.T))


def test_the_models_other_features_can_be_added(frame):
    new, known = frame.iloc[:100, :2], frame.iloc[:, 2:]
    model = genefill.fit(known)
    result = genefill.impute(new, model=model, add_features=True, details=True)
    assert result.filled.index.equals(frame.index) and result.filled.s0[100:].corr(frame.s0) > 0.9
    assert result.summary["matches"] == {"by_id": True, "matched": 100, "unknown": 0, "absent": 20, "added": 20}
    for other in [new.reset_index(), pl.from_pandas(new.reset_index())]:
        filled = genefill.impute(other, model=model, add_features=True)
        assert list(filled["gene"]) == list(frame.index) and list(filled["s1"]) == list(result.filled.s1)
    with pytest.warns(UserWarning, match="lacks 20 fitted features.* 1 others"):
        assert_array_equal(genefill.Imputer().fit(known.T).transform(new.T.assign(other=1.0)), result.filled.T)


def test_an_imputer_keeps_no_training_samples(x):
    assert x[0, 0].tobytes() not in pickle.dumps(genefill.Imputer().fit(x.T))
    with pytest.raises(ValueError, match="no model to save"):
        genefill.Imputer("knn").fit(x.T).save("never.genefill")


def test_wrong_calls_name_their_cause(frame, tmp_path):
    with pytest.raises(ValueError, match="its own method"):
        genefill.impute(frame, scale="log", model=genefill.fit(frame))
    (tmp_path / "other").write_bytes(pickle.dumps(frame))
    with pytest.raises(ValueError, match="not a genefill model"):
        genefill.load(tmp_path / "other")


def test_the_stored_model_file_gives_the_command_lines_numbers():
    new, expected = (pd.read_csv(STORED / f"model.{name}.tsv", sep="\t", index_col=0) for name in ["in", "out"])
    assert_allclose(genefill.impute(new, model=genefill.load(STORED / "model-1.genefill")), expected, atol=1e-5)


# `auto` has changed since. Either version misses true values of these samples by 0.8.
@pytest.mark.parametrize(("method", "tolerance"), [("knn", 1e-6), ("auto", 0.2)])
def test_imputers_pickled_by_version_0_1_0_still_transform(method, tolerance):
    imputer = pickle.loads((STORED / f"imputer-{method}.pkl").read_bytes())
    names = ["imputer.in.tsv", f"imputer-{method}.out.tsv"]
    new, expected = (pd.read_csv(STORED / name, sep="\t", index_col=0) for name in names)
    filled = imputer.transform(new)
    assert np.sqrt(np.mean((filled - expected.to_numpy())[new.isna()] ** 2)) < tolerance
    assert imputer.reference_.shape[1] == new.shape[1] and hasattr(imputer, "model_") == (method == "auto")
    assert_array_equal(pickle.loads(pickle.dumps(imputer)).transform(new), filled)
