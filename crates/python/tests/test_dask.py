import os
import signal

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import genefill
from genefill import _native, _result
from genefill._tables.base import Reading


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    # Even without a dashboard, the scheduler takes a port for HTTP: let it be a free one.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, scheduler_kwargs=scheduler, **loopback)
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def tall(simulate):
    """More rows than a model learns from, so that merging samples has to choose."""
    return simulate(45_000, 6)


def in_one_process(values, **settings):
    """The block-wise result, with the whole matrix as one block and nothing pickled."""
    job = _native.Job(settings)
    outcome = job.fill(job.fit(job.sample(values, 0)), values, 0)
    return _result.detailed(_result.filled(outcome), outcome, genefill._tables.table_of(values, Reading()))


def test_an_array_equals_the_result_of_one_process(client, tall):
    result = genefill.dask.impute(da.from_array(tall, chunks=(7000, -1)), uncertainty=True, draws=1, seed=3)
    expected = in_one_process(tall, uncertainty="true", draws="1", seed="3")
    filled, mask, sd, draw, summary = dask.compute(result.filled, result.mask, result.sd, *result.draws, result.summary)
    assert result.filled.numblocks == (7, 1) and np.isfinite(filled).all()
    for ours, theirs in (filled, expected.filled), (mask, expected.mask), (sd, expected.sd), (draw, expected.draws[0]):
        assert_array_equal(ours, theirs)
    # Blocks pool the expected error in another order.
    for name in "expected_rmse", "expected_nrmse":
        assert summary["parameters"].pop(name) == pytest.approx(expected.summary["parameters"].pop(name))
    assert summary == expected.summary


@pytest.mark.parametrize("seed", range(25))
def test_the_same_cells_are_filled_and_kept_as_in_memory(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(2, 60), random.integers(2, 12)
    shares = [random.choice([0, 0, 0, 0.2, 0.9, 1], size) for size in ((rows, 1), columns)]
    values = random.normal(20, 2, (rows, 1)) + random.normal(size=(rows, columns))
    values[random.random(values.shape) < np.maximum(*shares)] = np.nan
    settings = {"empty": ["keep", "fill"][seed % 2], "max_missing": [None, 0.3, 0.6][seed % 3]}
    with dask.config.set(scheduler="synchronous"):
        filled = genefill.dask.impute(da.from_array(values, chunks=(random.integers(1, 30), -1)), **settings).compute()
    np.testing.assert_allclose(filled, genefill.impute(values, **settings), rtol=1e-4)


def test_a_parquet_data_set_keeps_its_other_columns(client, frame, tmp_path):
    table = frame.reset_index().assign(entrez=range(120))
    for part, rows in enumerate([slice(0, 50), slice(50, 50), slice(50, 120)]):
        table[rows].to_parquet(tmp_path / f"part.{part}.parquet", index=False)
    genefill.dask.impute(tmp_path).to_parquet(tmp_path / "filled", write_index=False)
    table[frame.columns] = in_one_process(frame.to_numpy()).filled
    assert_frame_equal(pd.read_parquet(tmp_path / "filled").astype(table.dtypes[:1]), table, check_exact=True)


def test_samples_are_judged_on_all_partitions(frame):
    table = (10 * frame + 100).round().astype("Int64").set_axis(list("abcdefgh"), axis=1).reset_index(drop=True)
    table.loc[:59, "a"] = table.loc[:59, "a"].fillna(100)
    table.loc[:59, "b"] = pd.NA
    with dask.config.set(scheduler="synchronous"):
        filled = genefill.dask.impute(dask.dataframe.from_pandas(table, npartitions=2)).compute()
    assert filled.notna().all(axis=None)


@pytest.mark.parametrize("killed_at_read", [1, 2], ids=["while sampling", "while filling"])
def test_a_worker_is_killed(client, tall, tmp_path, killed_at_read):
    def read(block, block_id):
        if block_id[0] == 3:
            with open(tmp_path / "reads", "a") as reads:
                reads.write(".")
            if (tmp_path / "reads").stat().st_size == killed_at_read:
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    client.wait_for_workers(2)
    before = set(client.run(os.getpid).values())
    array = da.from_array(tall[:3000], chunks=(500, -1)).map_blocks(read, meta=np.empty((0, 0)))
    assert_array_equal(genefill.dask.impute(array).compute(), in_one_process(tall[:3000]).filled)
    assert before - set(client.run(os.getpid).values())


def test_any_chunks_work_without_a_cluster(x):
    with dask.config.set(scheduler="threads"):
        array = da.from_array(x.astype(np.float32), chunks=(50, 3))
        filled = genefill.dask.impute(array[~da.isnan(array[:, 0])]).compute()
    assert_array_equal(filled, in_one_process(np.float32(x[~np.isnan(x[:, 0])]).astype(float)).filled.astype("f4"))


def test_errors_come_at_the_call(client, x):
    x[70, 1] = np.inf
    array = da.from_array(x, chunks=(60, -1))
    with pytest.raises(ValueError, match="starts at feature 61: feature 11, sample 2 is infinite"):
        genefill.dask.impute(array)
    with pytest.raises(ValueError, match="use `auto`"):
        genefill.dask.impute(array, "knn")
    with pytest.raises(TypeError, match=r"use genefill\.dask\.impute"):
        genefill.impute(array)
