"""The same numbers as the command line. Parquet carries every bit, so they are equal exactly."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import feather

import genefill

BINARY = os.environ.get("GENEFILL_BINARY")
pytestmark = pytest.mark.skipif(not BINARY, reason="GENEFILL_BINARY does not name the command line")


@pytest.fixture
def run(tmp_path):
    def run(command, frame, *arguments):
        frame.reset_index().to_parquet(tmp_path / "in.parquet")
        return subprocess.check_output([BINARY, command, "in.parquet", "-q", "--seed", "7", *arguments], cwd=tmp_path)

    return run


@pytest.mark.parametrize("method", genefill.methods().method)
def test_every_method(run, tmp_path, frame, method):
    run("impute", frame, "--method", method, "-o", "out.parquet")
    assert_array_equal(pd.read_parquet(tmp_path / "out.parquet")[frame.columns], genefill.impute(frame, method, seed=7))


def test_uncertainty_and_summary_of_intensities(run, tmp_path, frame):
    frame = np.exp(frame + 10)
    run("impute", frame, "-o", "out.parquet", "--uncertainty", "sd.parquet", "--summary", "summary.json")
    result = genefill.impute(frame, uncertainty=True, seed=7)
    assert_array_equal(pd.read_parquet(tmp_path / "sd.parquet")[frame.columns], result.sd)
    assert result.summary.items() <= json.loads((tmp_path / "summary.json").read_text()).items()


def test_compare(run, frame):
    frame = np.exp(frame + 10)
    rows = json.loads(run("compare", frame, "--methods", "knn,em", "--json", "-"))["rows"]
    assert [row["nrmse"] for row in rows] == list(genefill.compare(frame, ["knn", "em"], seed=7).nrmse)


def test_differential(run, tmp_path, frame):
    frame = frame.assign(symbol=frame.index.str.upper())
    sheet = pd.DataFrame({"sample": frame.columns[:8], "group": list("aaabbbcc"), "pair": list("xyzxyzxy")})
    sheet.to_csv(tmp_path / "samples.csv", index=False)
    run("test", frame, "--sample-sheet", "samples.csv", "--adjust", "pair", "-o", "out.parquet")
    expected = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(genefill.test(frame, sheet, adjust="pair", seed=7), expected, check_exact=True)


@pytest.mark.parametrize("name", ["proteome-discoverer.txt", "mzmine.csv", "diann-report.tsv"])
def test_a_vendors_frame_is_read_as_its_file(tmp_path, name):
    path, separator = Path(__file__).parents[3] / "fixtures/vendors" / name, "," if name.endswith("csv") else "\t"
    subprocess.check_call([BINARY, "impute", path, "-q", "-o", tmp_path / "out.csv"])
    expected = pd.read_csv(tmp_path / "out.csv")
    for frame in pd.read_csv(path, sep=separator), pl.read_csv(path, separator=separator):
        filled = genefill.impute(frame)
        filled = filled if isinstance(filled, pd.DataFrame) else pd.read_csv(io.StringIO(filled.write_csv()))
        pd.testing.assert_frame_equal(filled, expected, check_dtype=False, rtol=1e-5)


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_columnar_files_keep_their_index_and_types(tmp_path, frame, kind):
    frame.iloc[3] = np.nan
    frame = frame.set_axis(pd.Index(range(500, 140, -3), name="entrez").astype("int32"))
    frame = frame.assign(s1=frame.s1.astype("Float64"), kind=pd.Categorical(["a", "b"] * 60), hits=np.uint8(3))
    frame = frame.assign(seen=pd.Timestamp("2020-01-01", tz="UTC"), flag=pd.array([True, None] * 60))
    getattr(frame, f"to_{kind}")(tmp_path / f"in.{kind}")
    subprocess.check_call([BINARY, "impute", f"in.{kind}", "-q", "--empty", "drop", "-o", f"out.{kind}"], cwd=tmp_path)
    given, written = (getattr(pd, f"read_{kind}")(tmp_path / f"{name}.{kind}") for name in ("in", "out"))
    pd.testing.assert_frame_equal(written, genefill.impute(given, empty="drop"))


def test_a_map_column_loses_only_the_dropped_rows(tmp_path):
    notes = pa.array([[("k", 1)], [("gone", 0)], None, [("z", 2), ("y", 3)]], pa.map_(pa.string(), pa.int32()))
    values = {"x": [1.0, None, 3, 4], "y": [2.0, None, None, 5], "z": [1.5, None, 2, 3]}
    feather.write_feather(pa.table({"id": list("abcd"), "notes": notes, **values}), tmp_path / "in.arrow")
    subprocess.check_call([BINARY, "impute", "in.arrow", "-q", "--empty", "drop", "-o", "out.arrow"], cwd=tmp_path)
    assert feather.read_table(tmp_path / "out.arrow")["notes"].combine_chunks() == notes.take([0, 2, 3])
