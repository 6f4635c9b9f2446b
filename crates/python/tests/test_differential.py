import anndata
import numpy as np
import pandas as pd
import polars as pl
import pytest

import genefill

NUMBERS = ["log2_fold_change", "ci_low", "ci_high", "p_value", "q_value"]


@pytest.fixture
def study():
    """Three groups of four. The first feature is absent from `ko`, and low values are gaps."""
    random = np.random.default_rng(1)
    values = random.normal(22, 2, (600, 1)) + random.normal(0, 0.4, (600, 12))
    values[0] = [24] * 4 + [10] * 4 + [24] * 4 + random.normal(0, 0.4, 12)
    values[values + random.normal(0, 0.5, values.shape) < 19.5] = np.nan
    names = [f"s{index}" for index in range(12)]
    frame = pd.DataFrame(values.round(3), pd.Index([f"p{row}" for row in range(600)], name="protein"), names)
    groups = ["wt"] * 4 + ["ko"] * 4 + ["het"] * 4
    return frame, pd.DataFrame({"sample": names, "group": groups, "age": random.integers(20, 60, 12)})


def test_an_absent_protein_is_found(study):
    frame, sheet = study
    found = genefill.test(frame.assign(gene=frame.index.str.upper()), sheet, adjust="age").iloc[0]
    assert list(found[["protein", "contrast", "observed_ko", "gene"]]) == ["p0", "ko vs wt", 0, "P0"]
    assert found.ci_high < -1


def test_every_kind_of_input_agrees(study):
    frame, sheet = study
    expected = genefill.test(frame, sheet, baseline="ko")[NUMBERS].to_numpy()
    data = anndata.AnnData(frame.T.to_numpy(), obs=sheet.set_index("sample"))
    from_polars = genefill.test(pl.DataFrame(frame.reset_index().to_dict("list")), sheet, baseline="ko")
    assert isinstance(from_polars, pl.DataFrame) and from_polars.columns[0] == "protein"
    from_array = genefill.test(frame.to_numpy(), sheet, baseline="ko")
    for found in [from_polars, from_array, genefill.test(data, baseline="ko")]:
        np.testing.assert_array_equal(found[NUMBERS].to_numpy(), expected)


def test_details_add_the_summary(study):
    found = genefill.test(*study, details=True)
    assert [group["name"] for group in found.summary["groups"]] == ["wt", "ko", "het"]
    assert len(found.table) == 1200


def test_wrong_calls_name_their_cause(study):
    frame, sheet = study
    with pytest.raises(ValueError, match="sample_sheet"):
        genefill.test(frame)
    with pytest.raises(ValueError, match="`WT` is not one of"):
        genefill.test(frame, sheet, baseline="WT")


def test_a_sheet_without_names_is_matched_by_position(study):
    frame, sheet = study
    expected = genefill.test(frame, sheet)[NUMBERS]
    renamed = frame.set_axis(sorted(f"Sample_{number}" for number in range(1, 13)), axis=1)
    pd.testing.assert_frame_equal(genefill.test(renamed, sheet[["group"]].set_axis(range(1, 13)))[NUMBERS], expected)


def test_the_first_category_is_the_baseline(study):
    frame, sheet = study
    levels = ["het", "ko", "wt"]
    from_polars = pl.DataFrame(sheet.to_dict("list"), schema_overrides={"group": pl.Enum(levels)})
    for ordered in [sheet.assign(group=pd.Categorical(sheet.group, levels)), from_polars]:
        assert list(genefill.test(frame, ordered).contrast.unique()) == ["ko vs het", "wt vs het"]


def test_an_imputed_container_is_tested_on_its_observed_values(study):
    frame, sheet = study
    data = anndata.AnnData(frame.T.to_numpy(), obs=sheet.set_index("sample"))
    expected = genefill.test(data, baseline="wt")
    pd.testing.assert_frame_equal(genefill.test(genefill.impute(data), baseline="wt", layer="imputed"), expected)


def test_column_names_and_options_give_the_scale_and_the_reference(study):
    frame, sheet = study
    complete = frame.dropna()
    options = {"normalize_on": list(complete.index[:3]), "variance": "pooled"}
    expected = genefill.test(complete, sheet, **options).log2_fold_change
    ratios = 2 ** complete.sub(complete.mean(axis=1), axis=0)
    with pytest.raises(ValueError, match="input-scale"):
        genefill.test(ratios, sheet)
    for actual in [
        genefill.test(ratios, sheet, input_scale="linear", **options),
        genefill.test(ratios.add_prefix("Ratio H/L "), sheet, **options),
    ]:
        np.testing.assert_allclose(actual.log2_fold_change, expected, atol=1e-9)
