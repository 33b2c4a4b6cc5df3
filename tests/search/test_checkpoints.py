"""Searches that are killed and resumed, and searches on a cluster that loses a worker."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

import mipdisc
from mipdisc import InputError
from mipdisc.search.workers import Cluster
from tests import FIXTURES, ROOT
from tests.search.test_search import noisy_table

FIXTURE = FIXTURES / "checkpoint-1.json"
ROWS, FEATURES = 200, 7
DAWDLING_RUN = f"""
import sys, time, mipdisc
from mipdisc.search.workers import Threads
from tests.search.test_search import noisy_table

Threads.longest = 1e6
mipdisc.fit(noisy_table({ROWS}, {FEATURES}), warm_start=False, jobs=2, time_limit=None,
            checkpoint=sys.argv[1], certificate=sys.argv[2], progress=lambda _: time.sleep(0.03))
"""


@pytest.fixture(scope="module")
def solved():
    problem = noisy_table(ROWS, FEATURES)
    return problem, mipdisc.fit(problem, time_limit=None).errors


def nodes_saved(path):
    main = json.loads(path.read_text())["state"]["proofs"]["main"] if path.exists() else None
    return main["nodes"] if main else 0


def test_a_killed_search_resumes_to_the_same_optimum_and_a_valid_certificate(solved, tmp_path):
    problem, best = solved
    files = {"checkpoint": tmp_path / "state", "certificate": tmp_path / "proof"}
    for delay in (0.0, 0.13):
        before, deadline = nodes_saved(files["checkpoint"]), time.monotonic() + 300
        command = [sys.executable, "-c", DAWDLING_RUN, *files.values()]
        with subprocess.Popen(command, cwd=ROOT) as run:
            while (
                nodes_saved(files["checkpoint"]) <= before
                and run.poll() is None
                and time.monotonic() < deadline
            ):
                time.sleep(0.02)
            time.sleep(delay)
            run.kill()
        assert run.returncode == -signal.SIGKILL
        assert nodes_saved(files["checkpoint"]) > before
    for steps in (tmp_path / "state.steps").iterdir():
        steps.write_bytes(steps.read_bytes() + b"\x1f\x8b half a task's steps")
    result = mipdisc.fit(problem, time_limit=None, **files)
    assert (result.status, result.errors, result.certified) == ("optimal", best, True)
    assert {path.name for path in tmp_path.iterdir()} == {"state", "state.steps", "proof"}


def test_a_second_run_on_a_checkpoint_is_refused(solved, tmp_path):
    problem, best = solved
    (tmp_path / "link").symlink_to("state")
    refused = []

    def intrude(progress):
        if progress.phase == "search" and not refused:
            with pytest.raises(InputError, match="in use by another run"):
                mipdisc.fit(problem, checkpoint=tmp_path / "link")
            refused.append(progress.phase)

    result = mipdisc.fit(problem, checkpoint=tmp_path / "state", progress=intrude, time_limit=None)
    assert (result.lower_bound, len(refused)) == (best, 1)


def test_steps_without_a_checkpoint_have_no_file_for_a_kill_to_leave(solved, tmp_path):
    seen = set()

    def look(_):
        seen.update(path.name for path in tmp_path.iterdir())

    assert mipdisc.fit(solved[0], certificate=tmp_path / "proof", gap=0.3, progress=look).certified
    assert seen == {"proof"}


def test_a_finished_checkpoint_answers_without_searching(solved, tmp_path):
    problem, best = solved
    first = mipdisc.fit(problem, checkpoint=tmp_path / "state", time_limit=None)
    again = mipdisc.fit(problem.X, problem.y, positive=False, checkpoint=tmp_path / "state", time_limit=0)
    assert (again.status, again.errors) == ("optimal", best)
    assert again.nodes <= first.nodes


def test_a_run_with_a_gap_can_be_resumed_without_it(solved, tmp_path):
    problem, best = solved
    files = {"checkpoint": tmp_path / "state", "certificate": tmp_path / "proof"}
    assert mipdisc.fit(problem, gap=0.3, **files).lower_bound < best
    result = mipdisc.fit(problem, time_limit=None, **files)
    assert (result.lower_bound, result.certified) == (best, True)


def test_unusable_checkpoints_are_refused_and_left_alone(solved, tmp_path):
    path = tmp_path / "state"
    mipdisc.fit(solved[0], checkpoint=path, gap=0.5)
    good = path.read_text()
    cases = [
        (good, noisy_table(ROWS, FEATURES, seed=1), {}, "another table"),
        (good, solved[0], {"certificate": tmp_path / "proof"}, "without a certificate"),
        (good, solved[0], {"certificate": path}, "different files"),
        (good.replace('"nodes": ', '"nodes": 1'), solved[0], {}, "damaged"),
        (good[:-9], solved[0], {}, "not a checkpoint"),
        ('{"format": 1, "planes": []}', solved[0], {}, "not a checkpoint"),
    ]
    for text, problem, options, cause in cases:
        path.write_text(text)
        with pytest.raises(InputError, match=cause):
            mipdisc.fit(problem, checkpoint=path, **options)
        assert path.read_text() == text


def test_lost_steps_are_named(solved, tmp_path):
    mipdisc.fit(solved[0], checkpoint=tmp_path / "state", certificate=tmp_path / "proof", gap=0.3)
    shutil.rmtree(tmp_path / "state.steps")
    with pytest.raises(InputError, match="missing or cut short"):
        mipdisc.fit(solved[0], checkpoint=tmp_path / "state")


def test_format_1_still_resumes(solved, tmp_path):
    problem, best = solved
    assert json.loads(FIXTURE.read_text())["state"]["proofs"]["main"]["open"]
    result = mipdisc.fit(problem, checkpoint=shutil.copy(FIXTURE, tmp_path), time_limit=None)
    assert (result.status, result.errors) == ("optimal", best)


def test_a_cluster_that_loses_a_worker_loses_nothing(solved, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    problem, best = solved
    monkeypatch.setattr(Cluster, "longest", 3e6)
    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options, scheduler_kwargs=loopback) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker(progress):
            if not killed and (progress.nodes or 0) > 20:
                busy = [worker for worker, tasks in client.processing().items() if tasks]
                killed.extend(os.kill(pids[worker], signal.SIGKILL) for worker in busy[:1])

        result = mipdisc.fit(
            problem,
            client=client,
            certificate=tmp_path / "proof",
            progress=kill_a_busy_worker,
            time_limit=600,
        )
    assert killed
    assert (result.status, result.errors, result.certified) == ("optimal", best, True)


def test_a_client_must_be_one(solved):
    with pytest.raises(InputError, match="Dask client"):
        mipdisc.fit(solved[0], client="tcp://127.0.0.1:8786")
