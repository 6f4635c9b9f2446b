import anndata
import numpy as np
import pandas as pd
import pytest

import genefill

GROUPS = {"sample": [f"s{column}" for column in range(8)], "group": list("aaaabbbb")}


def test_each_call_writes_its_page(frame, tmp_path):
    page = tmp_path / "page.html"
    genefill.impute(frame, sample_sheet=GROUPS, seed=5, report=page)
    assert all(text in page.read_text() for text in ("After, by group", "s7", "genefill.impute(x,", "seed 5"))
    best = genefill.test(frame, GROUPS, report=page).sort_values("p_value").gene.iloc[0]
    assert f"<td>{best}</td>" in page.read_text()
    genefill.compare(frame.to_numpy(), ["em", "zero"], repeats=2, report=page)
    assert "Error of each method" in page.read_text()
    with pytest.raises(ValueError, match="absent"):
        genefill.impute(frame, report=tmp_path / "absent" / "page.html")


def test_anndata_keeps_the_details_and_gives_the_sheet(frame, tmp_path):
    data = anndata.AnnData(frame.T, obs=pd.DataFrame({"group": GROUPS["group"]}, index=frame.columns))
    genefill.impute(data, min_observed=4).write_h5ad(tmp_path / "filled.h5ad")
    filled = anndata.read_h5ad(tmp_path / "filled.h5ad")
    expected = genefill.impute(frame, min_observed=4, sample_sheet=GROUPS, uncertainty=True)
    np.testing.assert_array_equal(filled.layers["imputed_mask"].T, expected.mask)
    np.testing.assert_array_equal(filled.layers["imputed_sd"].T, expected.sd)
    assert filled.uns["imputed"]["filled"] == expected.summary["filled"] < frame.isna().sum().sum()
    assert "imputed_sd" not in genefill.impute(filled, "knn").layers


def test_a_result_prints_its_summary(frame):
    gaps = frame.isna().sum().sum()
    assert f"Filled {gaps} of {gaps} gaps with auto\n  missingness" in repr(genefill.impute(frame, details=True))
