import anndata
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import genefill


def annotated(frame):
    frame = frame.copy()
    frame.insert(0, "entrez", range(1000, 1120))
    frame.insert(3, "symbol", frame.index.str.upper())
    return frame.assign(flag=True, kind=pd.Categorical(["a", "b"] * 60))


def test_pandas_keeps_other_columns_and_they_inform_no_estimate(frame, x):
    expected = annotated(pd.DataFrame(genefill.impute(x), frame.index, frame.columns))
    given = annotated(frame)
    result = genefill.impute(given, details=True)
    assert_frame_equal(result.filled, expected, check_exact=True)
    assert_frame_equal(result.mask, annotated(frame.isna()))
    result.filled.iloc[0, :2] = 0
    assert_frame_equal(given, annotated(frame))


def test_pandas_types():
    types = {"a": "Int64", "b": "float32", "c": "Float64", "d": "int64", "e": object}
    given = pd.DataFrame([[1, 2, None, 2, 1.0], [None, 1, 2, 2, pd.NA]], columns=list(types), dtype=object)
    expected = pd.DataFrame([[1, 2, 1.5, 2, 1], [5 / 3, 1, 2, 2, 5 / 3]], columns=list(types))
    assert_frame_equal(
        genefill.impute(given.astype(types), "row-mean"), expected.astype(types | {"a": float, "e": float})
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["int64", "float32"])
def test_a_frame_without_gaps_comes_back_as_it_is(dtype):
    given = pd.DataFrame([[1, 2**60 + 1], [3, 4]]).astype(dtype)
    assert_frame_equal(genefill.impute(given), given, check_exact=True)


def test_names_and_labels_may_repeat(x):
    given = pd.DataFrame(x, index=["g"] * 120, columns=["s"] * 8).assign(note="text")
    assert_array_equal(genefill.impute(given)["s"], genefill.impute(x))


def test_columns_name_the_samples(frame):
    filled = genefill.impute(frame, columns=frame.columns[:7])
    assert_frame_equal(filled, genefill.impute(frame.iloc[:, :7]).assign(s7=frame.s7))
    with pytest.raises(ValueError, match="no column `s9`"):
        genefill.impute(frame, columns=["s9"])
    with pytest.raises(ValueError, match="`symbol` does not hold numbers"):
        genefill.impute(annotated(frame), columns=["s1", "symbol"])


def test_a_sample_that_was_read_as_text_is_a_sample(frame):
    expected = genefill.impute(frame)
    text = frame.to_csv(na_rep="NA").encode()
    np.testing.assert_allclose(genefill.impute(pl.read_csv(text)).drop("gene"), expected)
    filtered = frame.assign(s2=frame.s2.astype(object).where(frame.s2.notna(), "Filtered"))
    np.testing.assert_allclose(genefill.impute(filtered), expected)
    with pytest.raises(ValueError, match=r"`s2` holds numbers as text.*n\.d\."):
        genefill.impute(filtered.replace("Filtered", "n.d."))


def test_zeros_and_blocks_are_asked_about(frame):
    intensities = np.exp(frame + 12)
    with pytest.raises(ValueError, match="say what it means with `zeros`"):
        genefill.impute(intensities.fillna(0))
    assert genefill.impute(intensities.fillna(0), zeros="gap").equals(genefill.impute(intensities))
    with pytest.raises(ValueError, match=r'(?s)not all one kind.*"s0", "s1"'):
        genefill.impute(intensities.join(frame.add_prefix("z_")))


def test_a_long_frame_is_pivoted(frame):
    long = frame.reset_index().melt("gene", var_name="sample").sort_values(["gene", "sample"])
    with pytest.raises(ValueError, match="in `long`"):
        genefill.impute(long)
    filled = genefill.impute(long, "row-mean", long=["gene", "sample", "value"]).set_index("gene")
    np.testing.assert_allclose(filled.loc[frame.index], frame.T.fillna(frame.mean(axis=1)).T)


def test_polars_equals_pandas(frame):
    frame.iloc[3], frame["s2"] = np.nan, np.nan
    given = annotated(frame).astype({"s1": "float32"}).reset_index()
    for empty in "keep", "drop":
        filled = genefill.impute(pl.from_pandas(given), empty=empty)
        assert filled.equals(pl.from_pandas(genefill.impute(given, empty=empty)))
    assert filled.shape == (119, 12) and filled["s1"].dtype == pl.Float32
    assert genefill.compare(filled, "knn", rates=5)["method"].to_list() == ["knn"]


def test_a_reference_is_matched_by_id(frame):
    new, known = frame.iloc[:, :2], frame.iloc[:, 2:]
    filled = genefill.impute(new, "knn", reference=known.to_numpy())
    assert_frame_equal(genefill.impute(new, "knn", reference=known[::-1]), filled)
    assert_frame_equal(genefill.impute(new, "knn", reference=pl.from_pandas(known[::-1].reset_index())), filled)
    with pytest.raises(ValueError, match="share no feature name"):
        genefill.impute(new, reference=known.rename(index=str.upper))


def test_anndata_gets_a_new_layer(frame, x):
    data = anndata.AnnData(frame.T, layers={"double": 2 * x.T})
    result = genefill.impute(data, details=True)
    assert_array_equal(result.filled.layers["imputed"], genefill.impute(x).T)
    assert_array_equal(result.filled.X, x.T)
    assert_array_equal(result.mask, np.isnan(x.T))
    assert "imputed" not in data.layers
    other = genefill.impute(data, layer="double", key_added="filled")
    assert_array_equal(other.layers["filled"], genefill.impute(2 * x).T)
    data.X = np.where(np.arange(120) == 3, np.nan, data.X)
    assert list(genefill.impute(data, empty="drop").var_names) == list(frame.index.delete(3))
