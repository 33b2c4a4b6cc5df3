"""Where tasks run: on threads, or on a Dask cluster."""

import pickle
import time
from abc import ABC, abstractmethod
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from mipdisc.errors import InputError
from mipdisc.search.space import Report, Task


class ClusterError(RuntimeError):
    """The cluster gave up on a task."""


class Workers(ABC):
    """Runs up to `width` tasks at a time."""

    longest: float  # the most work in one task

    def __init__(self, width: int) -> None:
        self.width = width
        self.running: dict[Future[Report], Task] = {}

    @abstractmethod
    def submit(self, task: Task) -> None: ...

    @abstractmethod
    def close(self) -> list[tuple[Task, Report]]:
        """The tasks and reports that are still to be had, once the tasks have been told to stop."""

    def finished(self, seconds: float | None) -> list[tuple[Task, Report]]:
        done = wait(self.running, seconds, FIRST_COMPLETED).done
        return [
            (self.running.pop(future), future.result()) for future in list(self.running) if future in done
        ]


class Threads(Workers):
    longest = 2e8

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self.executor = ThreadPoolExecutor(jobs, thread_name_prefix="mipdisc")

    def submit(self, task: Task) -> None:
        self.running[self.executor.submit(task.perform)] = task

    def close(self) -> list[tuple[Task, Report]]:
        self.executor.shutdown()
        return self.finished(0)


class Cluster(Workers):
    """Dask places the tasks, and runs one again if its worker dies: tasks are pure, and reported once."""

    longest = 2e9

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "get_executor"):
            raise InputError(f"client must be a Dask client, not {type(client).__name__}")
        super().__init__(_width_of(client))
        self.client, self.executor, self.counted = client, client.get_executor(pure=False), time.monotonic()

    def submit(self, task: Task) -> None:
        """As bytes, since Dask's own transport can leave arrays read-only or unaligned."""
        self.running[self.executor.submit(_perform_sent, pickle.dumps(task, protocol=4))] = task

    def finished(self, seconds: float | None) -> list[tuple[Task, Report]]:
        try:
            if time.monotonic() > self.counted + 1:
                self.width, self.counted = _width_of(self.client), time.monotonic()
            return super().finished(seconds)
        except Exception as error:  # whatever a worker raised, or Dask's own reason
            raise ClusterError(
                f"the cluster failed: {type(error).__name__}: {error}".splitlines()[0]
            ) from error

    def close(self) -> list[tuple[Task, Report]]:
        self.executor.shutdown(wait=False)  # which cancels the tasks: their nodes stay open
        return []


def workers_for(client: Any, jobs: int) -> Workers:
    """Threads if there is no client. A client is Dask's, or workers of another kind that are ready made."""
    if client is None:
        return Threads(jobs)
    return client if isinstance(client, Workers) else Cluster(client)


def _width_of(client: Any) -> int:
    """Two tasks in hand for each thread, so that none waits for the network."""
    return 2 * max(1, int(sum(client.nthreads().values())))


def _perform_sent(task: bytes) -> Report:
    return pickle.loads(task).perform()
