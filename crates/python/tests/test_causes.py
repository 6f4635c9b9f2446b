import anndata
import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import genefill
import genefill.dask


@pytest.fixture
def sheet(frame):
    return pd.DataFrame({"sample": frame.columns, "Group": list("abababab"), "batch": [1, 1, 1, 1, 2, 2, 2, None]})


def test_every_kind_of_sheet_keeps_the_same_features(frame, sheet):
    def left(x, sheet):
        return np.isnan(np.asarray(genefill.impute(x, sample_sheet=sheet, min_observed=4))).any(axis=1)

    complete_in_a_group = frame.notna().T.groupby(sheet["Group"].to_numpy()).all().any().to_numpy()
    shuffled = sheet.sample(frac=1, random_state=1)
    for given in shuffled, shuffled.set_index("sample"), shuffled.to_dict("list"), pl.DataFrame(sheet.to_dict("list")):
        assert_array_equal(left(frame, given), ~complete_in_a_group)
    assert_array_equal(left(frame.to_numpy(), sheet), ~complete_in_a_group)
    data = anndata.AnnData(frame.T.to_numpy(), obs=sheet.set_index("sample").astype("category"))
    filled = genefill.impute(data, sample_sheet=data.obs, min_observed=4).layers["imputed"]
    assert_array_equal(np.isnan(filled).any(axis=0), ~complete_in_a_group)


def test_blocks_take_the_same_settings(x, sheet):
    settings = {"sample_sheet": sheet, "min_observed": 4, "missingness": "low"}
    whole = genefill.impute(x, details=True, **settings)
    assert whole.summary["parameters"]["missingness"]["assumption"] == "low"
    assert whole.summary["parameters"]["missingness"]["batches"] == 2
    blocks = genefill.dask.impute(da.from_array(x, chunks=(50, -1)), **settings).compute()
    np.testing.assert_allclose(blocks, whole.filled, atol=1e-3)


def test_a_sheet_that_does_not_fit_is_refused(frame, sheet):
    with pytest.raises(ValueError, match="only in the matrix: `s7`"):
        genefill.impute(frame, sample_sheet=sheet[:7])
    with pytest.raises(ValueError, match="rows of the sample sheet"):
        genefill.impute(frame.to_numpy(), sample_sheet=sheet[:7])
