import importlib.metadata

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import genefill

nan = np.nan


def test_a_hand_worked_case_with_minus_infinity_as_a_gap():
    filled = genefill.impute([[1, nan, 3], [4, 8, -np.inf], [None, 2, 2]], "row-mean")
    assert_array_equal(filled, [[1, 2, 3], [4, 8, 6], [2, 2, 2]])


def test_observed_values_and_the_input_stay(x):
    before, observed = x.copy(), ~np.isnan(x)
    filled = genefill.impute(x)
    assert np.isfinite(filled).all()
    assert_array_equal(filled[observed], x[observed])
    assert_array_equal(x, before)
    assert not np.shares_memory(genefill.impute(filled), filled)


@pytest.mark.parametrize(
    "store",
    [
        np.asfortranarray,
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: x.astype(">f8"),
        lambda x: np.ma.array(np.nan_to_num(x, nan=99), mask=np.isnan(x)),
        lambda x: np.broadcast_to(x, x.shape),
    ],
)
def test_the_storage_does_not_matter(x, store):
    assert_array_equal(genefill.impute(store(x)), genefill.impute(x))


def test_float32_stays_float32(x):
    assert genefill.impute(x.astype(np.float32)).dtype == np.float32


def test_the_seed_decides_and_the_threads_do_not(x):
    assert_array_equal(genefill.impute(x, seed=5, threads=1), genefill.impute(x, seed=5, threads=3))
    assert not np.array_equal(genefill.impute(x, "min-prob", seed=1), genefill.impute(x, "min-prob", seed=2))


def test_details(x):
    result = genefill.impute(x, uncertainty=True, draws=2)
    for marks_the_gaps in result.mask, result.sd > 0, result.draws[0] != result.draws[1]:
        assert_array_equal(marks_the_gaps, np.isnan(x))
    assert result.summary["filled"] == np.isnan(x).sum()
    assert result.summary["version"] == genefill.__version__ == importlib.metadata.version("genefill")


def test_empty_features_and_samples(x):
    x[3], x[:, 2] = nan, nan
    kept = genefill.impute(x, details=True)
    assert np.isnan(kept.filled[3]).all() and not kept.mask[3].any()
    assert_array_equal(genefill.impute(x, empty="drop"), np.delete(np.delete(kept.filled, 3, 0), 2, 1))
    assert np.isfinite(genefill.impute(x, empty="fill")).all()
    assert genefill.impute(x[:0]).shape == (0, 8)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "magic"}, "`magic` is not one of auto"),
        ({"method": "bpca", "neighbors": 3}, "does not use this option"),
        ({"method": "lsr", "max_predictors": 0}, "`0` is not a whole number"),
        ({"method": "knn", "uncertainty": True}, "use `auto`"),
        ({"seed": -1}, "seed: `-1`"),
        ({"threads": 0}, "threads: "),
        ({"max_missing": 50}, "a share from 0 to 1"),
        ({"layer": "raw"}, "only an AnnData"),
    ],
)
def test_a_wrong_call_names_its_cause(x, settings, message):
    with pytest.raises(ValueError, match=message):
        genefill.impute(x, **settings)


def test_unsuitable_input(x):
    x[1, 2] = np.inf
    with pytest.raises(ValueError, match="feature 2, sample 3 is infinite"):
        genefill.impute(x)
    for wrong in x[0], "matrix.tsv", [["a"]], x + 1j:
        with pytest.raises(TypeError, match="give a matrix of numbers"):
            genefill.impute(wrong)


def test_methods_are_listed_and_ranked(x):
    assert genefill.methods().set_index("method").options["lsr"] == "start, criterion, max_predictors"
    ranking = genefill.compare(x, ["row-mean", "em"], rates=10, repeats=2)
    assert list(ranking.method) == ["em", "row-mean"]
    assert ranking.mnhd.dtype == float and ranking.error.isna().all()
    assert genefill.compare(x, "em", rates=[5], repeats=1, clustering=True).mnhd.notna().all()
