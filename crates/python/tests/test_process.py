import multiprocessing
import signal
import subprocess
import sys
import threading

import pytest
from numpy.testing import assert_array_equal

import genefill


def test_ctrl_c_from_another_thread_stops_a_run(simulate):
    """The timer's thread runs only if the GIL is free. Left alone, the comparison would take hours."""
    x = simulate(2000, 30)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    # A shell starts background jobs with this signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        genefill.compare(x, rates=range(1, 50), repeats=1000)
    signal.signal(signal.SIGINT, previous)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_process_can_impute_after_its_parent_did(x):
    filled = genefill.impute(x)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(genefill.impute, [x]).get(timeout=120), filled)


def test_arrays_need_no_other_library():
    code = "import genefill, sys; genefill.impute([[1.0]]); print({'pandas', 'sklearn', 'dask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
