"""Searches that are killed and resumed, and searches on a cluster that loses a worker."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest

import mipdisc
from mipdisc import InputError
from mipdisc.search.subsets.saving import KINDS
from tests import FIXTURES, ROOT, brute
from tests.search.harness import (
    SmallTasks,
    assert_proves,
    local_cluster,
    mixed_table,
    noisy_table,
    searched,
    tied_table,
)

ROWS, FEATURES = 200, 7
DAWDLING_RUN = f"""
import sys, time, mipdisc
from tests.search.harness import SmallTasks, noisy_table

mipdisc.fit(noisy_table({ROWS}, {FEATURES}), warm_start=False, client=SmallTasks(1e6, 2), time_limit=None,
            checkpoint=sys.argv[1], certificate=sys.argv[2], progress=lambda _: time.sleep(0.03))
"""


@pytest.fixture(scope="module")
def solved():
    problem = noisy_table(ROWS, FEATURES)
    return problem, mipdisc.fit(problem, time_limit=None).errors


def nodes_saved(path):
    return json.loads(path.read_text())["state"]["nodes"] if path.exists() else 0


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


def test_a_cluster_that_loses_a_worker_loses_nothing(solved, tmp_path):
    problem, best = solved
    with local_cluster() as client:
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


def test_a_cluster_proves_every_kind_of_question(tmp_path):
    cases = [
        (noisy_table(3_000, 3), {}),
        (mixed_table(max_features=3), {}),
        (noisy_table(60, 3), {"depth": 2, "certificate": tmp_path / "proof"}),
    ]
    with local_cluster(processes=False, protocol="tcp") as client:
        for problem, options in cases:
            result = mipdisc.fit(problem, client=client, warm_start=False, time_limit=None, **options)
            assert result.certified is not False
            assert_proves(result, mipdisc.fit(problem, time_limit=None, **options).errors)


def in_short_runs(run, path):
    """The results of resuming again and again, for a few tiny tasks at a time, until the proof is done."""
    for runs in range(100):
        yield (result := run(checkpoint=path, client=SmallTasks(1e6, tasks=3 + runs)))
        if result.status == "optimal":
            return


def test_every_kind_of_node_is_saved_and_resumed(tmp_path):
    flags = np.random.default_rng(0).integers(0, 2, (3_000, 16))
    X, y, _ = tied_table(1, rows=900)
    few_valued = mipdisc.Problem(
        np.c_[flags[:, :2], flags[:, 2:10] @ np.arange(8) % 7, np.sin(range(3_000))],
        flags[:, 0] + flags[:, 11] > 0,
        max_features=3,
    )
    grid = np.indices((12, 12, 12)).reshape(3, -1).T
    tied = mipdisc.Problem(
        grid, (grid.sum(axis=1) > 16) | ((grid.sum(axis=1) == 16) & (grid[:, 0] * 7 % 3 > 0))
    )
    cases = [
        (mixed_table(max_features=3, signs={"d": "+"}), "conflicts"),
        (mixed_table(signs={"d": "+"}, max_error_rate={True: 0.3}), "conflicts"),
        (mixed_table(max_features=2, integer_weights=2, max_error_rate={True: 0.1}), "boxes"),
        (mipdisc.Problem(flags, flags[:, :6].sum(axis=1) > 3, max_features=4), "boxes"),
        (mipdisc.Problem(X + 1.7e9, y), "boxes"),
        (few_valued, "boxes"),
        (
            mixed_table(
                integer_weights=2, sensitive_features=np.arange(240) % 3 > 0, max_disparity={"fpr": 0.02}
            ),
            None,
        ),
        (tied, "boxes"),
    ]
    kinds = set()
    for number, (problem, method) in enumerate(cases):
        path, bounds = tmp_path / f"{number}.json", []
        for result in in_short_runs(partial(searched, problem, method), path):
            kinds |= set(re.findall(r'"kind": "(\w+)"', path.read_text()))
            bounds.append(result.lower_bound)
        assert bounds == sorted(bounds)
        assert_proves(result, mipdisc.fit(problem, time_limit=None).errors)
    assert kinds == set(KINDS)


@pytest.mark.parametrize("family", ["sps", "region"])
def test_a_search_for_several_planes_resumes_to_a_valid_certificate(family, tmp_path):
    X, y = brute.grid_table(1, rows=22, levels=7)
    options = {"family": family, "depth": 2, "warm_start": False, "certificate": tmp_path / "proof"}
    results = list(in_short_runs(partial(mipdisc.fit, X, y, **options), tmp_path / "state"))
    assert len(results) > 1
    assert all(result.certified for result in results)
    regions = (brute.best_region(X, y, 2, inside) for inside in (0, 1))
    assert_proves(results[-1], brute.best_tree(X, y, 2) if family == "sps" else min(regions))


# Each file's question, and the errors and the bound of the run that wrote it.
SAVED = {
    "checkpoint-1.json": (noisy_table(ROWS, FEATURES), {}, (32, 21)),
    "checkpoint-2.json": (mixed_table(max_features=3), {}, (46, 0)),
    "checkpoint-3.json": (noisy_table(120, 4), {"depth": 2}, (19, 13)),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_resumes_with_its_rule_its_bound_and_its_open_nodes(name, tmp_path):
    problem, options, saved = SAVED[name]
    path = shutil.copy(FIXTURES / name, tmp_path / "state")
    opened = mipdisc.fit(problem, checkpoint=path, warm_start=False, time_limit=0, **options)
    assert (opened.errors, opened.lower_bound) == saved
    (track,) = (
        track for track in json.loads(path.read_text())["state"]["tracks"].values() if track["proofs"]
    )
    assert track["proofs"]["main"]["work"] > 0
    result = mipdisc.fit(problem, checkpoint=path, warm_start=False, time_limit=None, **options)
    assert_proves(result, mipdisc.fit(problem, time_limit=None, **options).errors)


def test_a_box_search_with_a_gap_resumes_without_it_and_then_answers_at_once(tmp_path):
    problem, path = noisy_table(3_000, 3), tmp_path / "state"
    best = searched(problem, "boxes").errors
    assert mipdisc.fit(problem, checkpoint=path, gap=0.3).lower_bound < best
    assert_proves(mipdisc.fit(problem, checkpoint=path), best)
    assert_proves(mipdisc.fit(problem, checkpoint=path, time_limit=0), best)
    with pytest.raises(InputError, match="without a certificate"):
        mipdisc.fit(problem, checkpoint=path, certificate=tmp_path / "proof")


def test_a_checkpoint_of_another_question_is_refused_and_left_alone(tmp_path):
    cases = [
        ("checkpoint-2.json", mixed_table(max_features=2), {}),
        ("checkpoint-2.json", mixed_table(), {}),
        ("checkpoint-2.json", mixed_table(max_features=3, positive=False), {}),
        ("checkpoint-3.json", noisy_table(120, 4), {}),
        ("checkpoint-3.json", noisy_table(120, 4), {"depth": 2, "family": "region"}),
    ]
    for name, problem, options in cases:
        path = shutil.copy(FIXTURES / name, tmp_path / "state")
        with pytest.raises(InputError, match="another kind of rule, other side constraints"):
            mipdisc.fit(problem, checkpoint=path, **options)
        assert path.read_bytes() == (FIXTURES / name).read_bytes()


def test_saved_boxes_are_refused_if_the_features_belong_to_other_columns(tmp_path):
    problem, path = mixed_table(), tmp_path / "state"
    searched(problem, "boxes", checkpoint=path, client=SmallTasks(1.0, tasks=1))
    with pytest.raises(InputError, match="other columns"):
        mipdisc.fit(problem.X, problem.y, checkpoint=path)
