"""The best few columns: forward selection, then swaps, each subset judged by a quick plane."""

import math
from collections.abc import Iterator

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.embedding import Embedding
from mipdisc.heuristics.plane import plane_vns, quick_plane
from mipdisc.heuristics.subproblem import Candidate, best_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule

SUBSETS = 200  # how many subsets are judged by a quick plane, at budget 1
FINALS = ((8, 0.1), (2, 1.0))  # how many of the best subsets go on, and the share of the budget of each
JUDGED_ROWS = 10_000  # subsets of a larger table are compared on a sample

Subset = tuple[int, ...]


class SubsetSearch:
    """One thread's search under `max_features`."""

    def __init__(self, problem: Problem, limit: int, effort: Effort) -> None:
        self.problem, self.limit, self.effort = problem, limit, effort
        self.sample = Rows.of(problem).sample(JUDGED_ROWS, effort.rng)
        self.screen = Screen(self.sample, problem.column_of, len(problem.columns))
        self.ranks: dict[Subset, tuple[float, float]] = {}
        self.planes: dict[Subset, Rule] = {}

    def rules(self, start: Rule | None) -> Iterator[Rule]:
        """Screen subsets with quick planes, yielding each new best, then search the best subsets fully."""
        quota = math.ceil(SUBSETS * self.effort.budget * min(1.0, 8 / self.limit))
        least, early = (math.inf, math.inf), self.effort.in_half_the_time()
        for subset in self._subsets(start, quota):
            embedding = self._embed(subset, self.sample)
            self._keep(subset, embedding, quick_plane(embedding.subproblem, early))
            if self.ranks[subset] < least:
                least = self.ranks[subset]
                yield self.planes[subset]
            if early.expired:
                break
        whole = Rows.of(self.problem)
        finalists = sorted(self.ranks, key=self.ranks.__getitem__)
        for (count, share), rows in zip(FINALS, (self.sample, whole), strict=True):
            finalists = finalists[: math.ceil(count * min(self.effort.budget, 2.0))]
            for subset in finalists:
                if not self.effort.expired:
                    effort = self.effort.with_budget(share * self.effort.budget)
                    is_last = rows is whole and subset == finalists[-1]
                    self._search(subset, rows, effort if is_last else effort.in_half_the_time())
                    yield self.planes[subset]
            finalists.sort(key=self.ranks.__getitem__)

    def _subsets(self, start: Rule | None, quota: int) -> Iterator[Subset]:
        """The subsets to judge. Each is in `ranks` by the time that the next is asked for."""
        chosen: Subset = ()
        for _ in range(self.limit):
            larger = self._promising([chosen], math.ceil(quota / (3 * self.limit)))
            yield from larger
            chosen = min(larger, key=self.ranks.__getitem__)
        if start and start.used_columns:
            yield tuple(np.unique(self.problem.column_of[np.flatnonzero(start.planes[0].weights)]).tolist())
        expanded: set[Subset] = set()
        while len(self.ranks) < quota:
            waiting = [
                subset for subset in self.ranks if len(subset) == self.limit and subset not in expanded
            ]
            if not waiting:
                return
            expanded.add(chosen := min(waiting, key=self.ranks.__getitem__))
            smaller = [chosen[:place] + chosen[place + 1 :] for place in range(self.limit)]
            yield from self._promising(smaller, min(quota - len(self.ranks), math.ceil(quota / 6)))

    def _promising(self, bases: list[Subset], count: int) -> list[Subset]:
        """The unjudged subsets with one more column than a base that least squares fits best."""
        fits = np.array([self.screen.fits(base) for base in bases])
        found: list[Subset] = []
        for at in np.argsort(-fits, axis=None, kind="stable"):
            base, column = bases[at // fits.shape[1]], int(at % fits.shape[1])
            subset = tuple(sorted((*base, column)))
            if column not in base and subset not in self.ranks:
                found.append(subset)
            if len(found) == count:
                break
        return found

    def _search(self, subset: Subset, rows: Rows, effort: Effort) -> None:
        embedding = self._embed(subset, rows)
        finds = plane_vns(embedding.subproblem, effort, embedding.point(self.planes[subset].planes[0]))
        self._keep(subset, embedding, best_of(*finds))

    def _embed(self, subset: Subset, rows: Rows) -> Embedding:
        return Embedding.of(
            self.problem, self.effort.deadline, rows, features=np.isin(self.problem.column_of, subset)
        )

    def _keep(self, subset: Subset, embedding: Embedding, found: Candidate) -> None:
        self.ranks[subset] = found.excess, found.errors + embedding.cancelled
        self.planes[subset] = embedding.rule((found.point,), (True,))


class Screen:
    """Least squares on the classes: a rough and very cheap guess at which column to add."""

    def __init__(self, rows: Rows, column_of: Ints, columns: int) -> None:
        shares = rows.weights / rows.weights.sum()
        table = np.column_stack([rows.points - rows.points[shares.argmax()], rows.positive])
        table = (table - shares @ table) * np.sqrt(shares)[:, None]
        lengths = np.linalg.norm(table, axis=0)
        table /= np.where(lengths > 0, lengths, 1.0)
        self.correlations: Floats = table.T @ table
        self.column_of, self.columns = column_of, columns

    def fits(self, base: Subset) -> Floats:
        """For each column, about the share of the classes' variance that it and `base` explain."""
        used = np.flatnonzero(np.isin(self.column_of, base))
        links = self.correlations[used]
        explained = np.linalg.solve(links[:, used] + 1e-9 * np.eye(len(used)), links)
        shared = self.correlations[-1] - explained[:, -1] @ links
        left = np.maximum(1 - (explained * links).sum(axis=0), 1e-6)
        return 1 - shared[-1] + np.bincount(self.column_of, (shared**2 / left)[:-1], minlength=self.columns)
