"""Tables and ways of running the search that several test files share."""

import math
import os
import signal
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import mipdisc
from mipdisc.deadline import Deadline
from mipdisc.families.planes import OnePlane
from mipdisc.runs.engines.search import ExactSearch, ProofFiles
from mipdisc.runs.outcome import conclude
from mipdisc.runs.question import Question, Settings
from mipdisc.search.workers import ClusterError, Threads


class SmallTasks(Threads):
    """Threads, to be passed as `client`, whose tasks are tiny. They fail after `tasks` tasks."""

    def __init__(self, work, jobs=1, tasks=math.inf):
        super().__init__(jobs)
        self.longest, self.tasks_left = work, tasks

    def submit(self, task):
        self.tasks_left -= 1
        if self.tasks_left < 0:
            raise ClusterError("no tasks are left")
        super().submit(task)


def noisy_table(rows, features, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)).round(2)
    return mipdisc.Problem(X, X[:, 0] + rng.normal(size=rows) > 0)


def searched(problem, method, start=None, **files):
    """The result of one method alone, "boxes" or "conflicts", with no heuristic to find the rule for it."""
    deadline, engine = Deadline(300), ExactSearch(files=ProofFiles(**files), only=method)
    result = conclude(
        problem, engine.run(Question(problem, OnePlane(), Settings()), start, deadline), deadline.log
    )
    assert result.rule is None or problem.admits(result.rule)
    return result


def assert_proves(result, best):
    assert result.status == ("optimal" if best < math.inf else "infeasible")
    assert best == math.inf or result.errors == pytest.approx(best, rel=1e-9)


def interrupted_when(problem, enough, time_limit=300, **options):
    """The result and the progress reports of a run that gets Ctrl-C once they are `enough`."""
    reports, sent = [], []

    def listen(progress):
        reports.append(progress)
        if enough(reports) and not sent:
            sent.append(os.kill(os.getpid(), signal.SIGINT))

    return mipdisc.fit(problem, progress=listen, time_limit=time_limit, **options), reports


@contextmanager
def local_cluster(**options):
    distributed = pytest.importorskip("distributed")
    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    options |= {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options, scheduler_kwargs=loopback) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def mixed_table(**constraints):
    """Numbers, few numbers and text, by formulas, so that the fixture never depends on a generator."""
    i = np.arange(240)
    table = pd.DataFrame({"a": i * 37 % 101, "b": i * 53 % 89, "c": i * 7 % 5, "d": i * i % 71, "e": i % 2})
    table["f"] = np.array(list("xyz"))[i // 7 % 3]
    y = table.a - table.b + 15 * table.c + 30 * (table.f == "x") + i * i * i % 113 > 100
    return mipdisc.Problem(table, y, **constraints)


def tied_table(seed, rows=90):
    """Many errors, on columns of several awkward kinds, with weights or None."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2 + seed % 3))
    y = X @ rng.normal(size=X.shape[1]) + rng.normal(0, 1.5, rows) > 0
    kinds = (np.round, np.sign, np.positive, lambda x: np.maximum(x, 0).round(1), lambda x: 1e6 * x.round(1))
    X = np.column_stack([kinds[rng.integers(5)](column) for column in X.T])
    if seed % 5 == 0:
        X[0, 0] = 1e7
    if seed % 7 == 0:
        X = np.column_stack([X.round(), X[:, 0].round() - 2 * X[:, 1].round()])
    return X, y, (None, None, rng.integers(1, 6, rows), np.exp(rng.normal(size=rows)))[seed % 4]
