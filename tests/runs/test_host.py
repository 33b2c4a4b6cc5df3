"""A run inside another program: its thread pools and its handler of Ctrl-C."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mipdisc
from mipdisc.timed_run import timed_run

X, Y = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]


def sizes():
    """OpenMP has a setting for each thread, and a run's own threads call no OpenMP code."""
    is_main = threading.current_thread() is threading.main_thread()
    return {pool["num_threads"] for pool in threadpool_info() if is_main or pool["user_api"] == "blas"}


@pytest.fixture
def three_threads():
    mipdisc.fit(X, Y)  # which loads the libraries
    with threadpool_limits(3):
        if sizes() != {3}:
            pytest.skip("this BLAS has no thread pool")
        yield
        assert sizes() == {3}


@pytest.mark.parametrize("run", [mipdisc.fit, mipdisc.vns])
@pytest.mark.parametrize(("jobs", "held"), [(1, 1), (2, 2), (4, 3)])
def test_thread_pools_are_held_to_jobs(three_threads, run, jobs, held):
    seen = set()
    run(mipdisc.Problem(X, Y), jobs=jobs, progress=lambda _: seen.update(sizes()))
    assert seen == {held}


def test_runs_that_overlap_give_the_hosts_setting_back(three_threads):
    began, first_ended = threading.Event(), threading.Event()

    def second():
        with timed_run(None, None, 2):
            began.set()
            first_ended.wait(60)

    with ThreadPoolExecutor(1) as thread:
        with timed_run(None, None, 1):
            later = thread.submit(second)
            began.wait(60)
            during = sizes()
        first_ended.set()
    assert during == {1}
    later.result()


def test_a_wide_separable_table_gets_no_errors(three_threads):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(7000, 110))
    assert mipdisc.fit(points, points @ rng.normal(size=110) > 0).errors == 0


def test_a_handler_from_c_is_left_in_charge(monkeypatch):
    installed = []
    monkeypatch.setattr(signal, "getsignal", lambda _: None)  # how Python reports such a handler
    monkeypatch.setattr(signal, "signal", lambda *arguments: installed.append(arguments))
    assert (mipdisc.fit(X, Y).errors, installed) == (1, [])
