"""The search by parts in several runs, on a cluster, and when a certificate is asked for."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import mipdisc
from mipdisc import InputError, Problem
from mipdisc.runs.engines.search import ProofFiles
from mipdisc.runs.engines.parts import PartSearch
from mipdisc.search import workers
from mipdisc.search.parts import boxes, coordinator
from mipdisc.search.parts.saving import KINDS
from tests import FIXTURES, badly_scaled
from tests.search.test_parts import BOXES, CONFLICTS, assert_proves, cold, searched, tied_table
from tests.search.test_search import noisy_table

FIXTURE = FIXTURES / "checkpoint-2.json"


def mixed_table(**constraints):
    """Numbers, few numbers and text, by formulas, so that the fixture never depends on a generator."""
    i = np.arange(240)
    table = pd.DataFrame({"a": i * 37 % 101, "b": i * 53 % 89, "c": i * 7 % 5, "d": i * i % 71, "e": i % 2})
    table["f"] = np.array(list("xyz"))[i // 7 % 3]
    y = table.a - table.b + 15 * table.c + 30 * (table.f == "x") + i * i * i % 113 > 100
    return Problem(table, y, **constraints)


def tall_table():
    return noisy_table(3_000, 3)


def one_noisy_feature():
    x, noise = np.random.default_rng(0).normal(size=(2, 800))
    return Problem(x[:, None], x + 3 * noise > 0)


@pytest.fixture
def in_short_runs(monkeypatch):
    """Runs the search from its checkpoint again and again, for three small tasks at a time."""
    monkeypatch.setattr(workers.Threads, "longest", 1e6)
    monkeypatch.setattr(coordinator, "WORK_PER_ROW", 0)
    submit, tasks = workers.Threads.submit, []

    def counted(self, task):
        tasks.append(task)
        submit(self, task)

    monkeypatch.setattr(workers.Threads, "submit", counted)
    finished = coordinator.Coordinator.finished.fget

    def results(problem, path, **options):
        with monkeypatch.context() as patch:
            patch.setattr(
                coordinator.Coordinator, "finished", property(lambda c: len(tasks) > 2 or finished(c))
            )
            for _ in range(400):
                tasks.clear()
                result = searched(problem, PartSearch(ProofFiles(checkpoint=path), improve=False, **options))
                yield result
                if result.status == "optimal":
                    return

    return results


def test_every_kind_of_part_is_saved_and_resumed(in_short_runs, tmp_path, monkeypatch):
    monkeypatch.setattr(boxes, "FEW_ROWS", 0)
    flags = np.random.default_rng(0).integers(0, 2, (3_000, 16))
    cases = [
        (mixed_table(max_features=3), {"boxes_above": BOXES}),
        (Problem(flags, flags[:, :6].sum(axis=1) > 3, max_features=4), {"cells": True}),
        (mixed_table(max_features=2, signs={"d": "+"}), {"boxes_above": CONFLICTS, "cells": True}),
        (mixed_table(max_features=2, integer_weights=2, max_error_rate={True: 0.1}), {}),
        (Problem(*tied_table(1, rows=200)[:2]), {}),
        (Problem(*badly_scaled.table("both", 0, rows=1_000)[:2]), {"boxes_above": BOXES}),
    ]
    kinds = set()
    for number, (problem, options) in enumerate(cases):
        path, best, bounds = tmp_path / f"{number}.json", cold(problem, cells="cells" in options).errors, []
        for result in in_short_runs(problem, path, **options):
            kinds |= {record["kind"] for record in json.loads(path.read_text())["state"]["records"]}
            bounds.append(result.lower_bound)
        assert len(bounds) > 1
        assert bounds == sorted(bounds)
        assert_proves(result, best)
    assert kinds == set(KINDS)


def test_format_2_still_resumes(tmp_path):
    problem, saved = mixed_table(max_features=3), json.loads(FIXTURE.read_text())
    assert saved["format"] == 2
    assert saved["state"]["main"]["open"]
    result = mipdisc.fit(problem, checkpoint=shutil.copy(FIXTURE, tmp_path), warm_start=False)
    assert_proves(result, cold(problem, CONFLICTS).errors)


def test_a_run_with_a_gap_resumes_without_it_and_then_answers_at_once(tmp_path):
    problem, path = tall_table(), tmp_path / "state"
    best = cold(problem).errors
    assert mipdisc.fit(problem, checkpoint=path, gap=0.3).lower_bound < best
    assert json.loads(path.read_text())["format"] == 2
    assert_proves(mipdisc.fit(problem, checkpoint=path), best)
    assert_proves(mipdisc.fit(problem, checkpoint=path, time_limit=0), best)


def test_a_checkpoint_of_another_question_is_refused_and_left_alone(tmp_path):
    path = shutil.copy(FIXTURE, tmp_path / "state")
    cases = [
        (mixed_table(max_features=2), {}, "other side constraints"),
        (mixed_table(), {}, "other side constraints"),
        (tall_table(), {}, "another table"),
        (mixed_table(), {"certificate": tmp_path / "proof"}, "no certificate"),
    ]
    for problem, options, cause in cases:
        with pytest.raises(InputError, match=cause):
            mipdisc.fit(problem, checkpoint=path, **options)
        assert path.read_bytes() == FIXTURE.read_bytes()


def test_the_conflict_search_takes_over_after_numerical_trouble_in_a_saved_run(tmp_path, monkeypatch):
    problem = one_noisy_feature()
    best = cold(problem).errors
    monkeypatch.setattr(boxes.Box, "search", lambda _, state: state.give_up(0.0) or [])
    assert_proves(mipdisc.fit(problem, checkpoint=tmp_path / "state"), best)
    assert json.loads((tmp_path / "state").read_text())["format"] == 2


def test_a_table_that_suits_boxes_still_gets_a_certificate_on_request(tmp_path):
    problem = one_noisy_feature()
    result = mipdisc.fit(problem, certificate=tmp_path / "proof")
    assert result.errors > 250
    assert (result.lower_bound, result.certified) == (cold(problem).errors, True)


def test_a_cluster_gives_the_same_optimum(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers.Cluster, "longest", 3e6)
    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(
            **options, processes=False, protocol="tcp", scheduler_kwargs=loopback
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        for problem in (tall_table(), mixed_table(max_features=3)):
            assert_proves(mipdisc.fit(problem, client=client, warm_start=False), cold(problem).errors)
