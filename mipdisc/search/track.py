"""A track: one method's attempt at a search. The driver shares its workers between a few tracks."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from mipdisc.certificates.writing import StepFolder
from mipdisc.search.ladder import Ladder
from mipdisc.search.proof import Proof
from mipdisc.search.space import Forecast, Guide, Report, Space, Task
from mipdisc.search.state import SearchState

FIRST_TASK = 5e7  # the work of a track's first tasks. Later ones grow, since each task has a fixed cost.
SHORT_TASK = 1e7  # the work of a task while there are too few open nodes for all the workers
FIRST_FORECAST = 2e9  # a search that ends sooner needs no forecast
BARELY_BEGUN = 8  # a main proof has barely begun if it still needs this many times the work that it has had
YEAR = 365 * 86_400


class Outlook(Enum):
    """Whether a track's main proof is expected to finish in time."""

    UNKNOWN = "there is no forecast yet"
    IN_REACH = "the forecast fits in the time that is left"
    UNSURE = "there should be a forecast by now, but none could be completed"
    OUT_OF_REACH = "the forecast does not fit, or the track can only give a bound"


class Track(ABC):
    """A source of tasks, and of the bound that they prove.

    Args:
        name: What a checkpoint calls the track.
        entry_work: A guess at the work of a useful first try, from what is known of the best rule. The track
            with the least goes first. It is infinite while the method cannot be used.

    Attributes:
        credit: The work that the driver owes the track, while another track leads.
    """

    def __init__(self, name: str, state: SearchState, entry_work: Callable[[Guide], float]) -> None:
        self.name, self.state, self._entry_work = name, state, entry_work
        self.bound = self.work = self.credit = 0.0
        self.is_exhausted = False
        self.fragility: str | None = None

    @property
    def entry_work(self) -> float:
        return math.inf if self.is_exhausted else self._entry_work(self.state.guide)

    @property
    def outlook(self) -> Outlook:
        return Outlook.OUT_OF_REACH

    @property
    def work_needed(self) -> float:
        """The forecast of the work that would close the search from here."""
        return math.inf

    @property
    def awaits_first_bound(self) -> bool:
        """Whether the track has begun, and has time to complete its first rung. Until then its bound is 0."""
        return False

    @abstractmethod
    def next_task(self, longest: float) -> Task | None:
        """A task of at most this much work, or None if the track must wait for its running tasks."""

    @abstractmethod
    def absorb(self, task: Task, report: Report) -> None: ...

    def look_ahead(self, *, is_leading: bool) -> None:  # noqa: B027 (a track without a proof has no forecast)
        """Renew the forecast, if that is due."""


class ProofTrack(Track):
    """The search of one space: a main proof that aims at the goal, and a ladder that raises the bound.

    Args:
        make_space: It is called when the track is first used, since preparing a large table takes time.
        folder: Where the steps of proofs are collected. None if a certificate cannot cover this space.
        is_relaxation: Whether the space holds more rules than the question allows. Its bound is then true,
            but its best rule may be of no use.

    Attributes:
        proved: The closed proof with the highest bound.
        is_recording: Whether the proofs' steps are written down.
        is_resumable: Whether a checkpoint lets a later run finish the main proof.
        has_poor_start: Whether the search runs without the heuristic, and its starting rule proved poor.
    """

    def __init__(
        self,
        name: str,
        state: SearchState,
        entry_work: Callable[[Guide], float],
        make_space: Callable[[], Space[Any]],
        folder: StepFolder | None = None,
        *,
        is_relaxation: bool = False,
    ) -> None:
        super().__init__(name, state, entry_work)
        self._make_space, self.folder, self.is_relaxation = make_space, folder, is_relaxation
        self.main: Proof | None = None
        self.proved: Proof | None = None
        self.is_recording = self.is_resumable = self.has_poor_start = self._was_late = False
        self._incumbent = np.array([math.inf]) if is_relaxation else state.shared
        self._memories: list[dict[str, dict[Hashable, Any]]] = []
        self._ladder_credit = self._main_work_at_rung = 0.0
        # Two forecasts of the main proof's work in all: the space's own, and the ladder's.
        self._sampled: Forecast | None = None
        self._extrapolated: Forecast | None = None
        self._next_forecast = 0.0

    @cached_property
    def space(self) -> Space[Any]:
        """On a fragile table only a checked proof counts, so the steps are recorded or the track ends."""
        space = self._make_space()
        self.fragility = space.fragility
        if space.fragility:
            self.is_recording, self.is_exhausted = self.folder is not None, self.folder is None
        return space

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder(self.space.least_proof_work, self.space.rung_step)

    @property
    def proofs(self) -> dict[str, Proof]:
        rung = self.ladder.rung if self.main else None
        named = {"main": self.main, "rung": rung, "proved": None if self.proved is self.main else self.proved}
        return {name: proof for name, proof in named.items() if proof}

    @property
    def _forecast(self) -> Forecast | None:
        """The space's own forecast is the better one, unless it was cut short and so is too low."""
        sampled, extrapolated = self._sampled, self._extrapolated
        if sampled and extrapolated and not sampled.is_complete and extrapolated.work > sampled.work:
            return extrapolated._replace(is_complete=False)
        return sampled or extrapolated

    @property
    def work_needed(self) -> float:
        if not self._forecast or not self.main:
            return math.inf
        return max(self._forecast.work - self.main.work, self.main.work / 4)

    @property
    def awaits_first_bound(self) -> bool:
        if not self.main or self.proved or self.is_relaxation or self.ladder.is_stuck:
            return False
        return min(self.space.least_proof_work, self.work_needed / 4) <= self.state.work_left

    @property
    def share_done(self) -> float | None:
        if not self.main or self.outlook is not Outlook.IN_REACH:
            return None
        return self.main.work / (self.main.work + self.work_needed)

    @property
    def outlook(self) -> Outlook:
        """Forecasts can be too high, so early in a run only one that is far beyond the time counts."""
        state, forecast = self.state, self._forecast
        if self.is_relaxation:
            return Outlook.OUT_OF_REACH
        if not forecast:
            return Outlook.UNSURE if state.is_late else Outlook.UNKNOWN
        work_left = min(state.work_left, YEAR * state.work_per_second)
        if self.work_needed > (1.5 if state.is_late else forecast.error) * work_left:
            return Outlook.OUT_OF_REACH
        return Outlook.IN_REACH if forecast.is_complete else Outlook.UNSURE

    def resume(self, proofs: dict[str, Proof]) -> None:
        """Go on from a checkpoint. A main proof that aimed below this run's goal becomes a rung."""
        self.main, self.proved = proofs.get("main"), proofs.get("proved")
        self.ladder.rung = proofs.get("rung")
        if self.main and self.main.is_closed:
            self._completed(self.main)
        if self.main and (self.main.is_closed or self.main.cutoff < self.state.goal):
            self.ladder.rung = self.ladder.rung if self.main.is_closed else self.main
            self.main = None
        self.main = self.main or self._new_proof(self.state.goal)
        self.ladder.allowance = 2 * self.ladder.rung.work + FIRST_TASK if self.ladder.rung else 0.0

    def next_task(self, longest: float) -> Task | None:
        state, space = self.state, self.space
        if self.is_exhausted:
            return None
        self.main = self.main or self._new_proof(state.goal)
        rung = self._rung() if self._ladder_credit > 0 or not self.main.open else None
        proof = rung if rung and rung.open else self.main
        if not proof.open:
            return None
        is_short_of_nodes = len(proof.open) + len(proof.running) < state.width
        work = SHORT_TASK if is_short_of_nodes else max(FIRST_TASK, self.work / (8 * state.width))
        proof.cutoff = min(proof.cutoff, state.goal)
        task = self._task(
            proof,
            proof.take(state.width),
            max(min(work, longest), space.least_task_work),
            recording=bool(proof.steps and not proof.failure),
            is_short_of_nodes=is_short_of_nodes,
            memory=self._memories.pop() if self._memories else {},
        )
        proof.running.append(task)
        return task

    def absorb(self, task: Task, report: Report) -> None:
        assert self.main
        if not self.is_relaxation:
            self.state.lower_best(report.errors)
        self.state.offer_planes(report.planes)
        proof = self.main if task in self.main.running else self.ladder.rung
        assert proof
        proof.absorb(task, report)
        self._memories.append(task.memory)
        self._ladder_credit += report.work * (self._ladder_share() - (proof is not self.main))
        if proof.is_closed and proof is self.main:
            self.is_exhausted = True
        elif proof.is_closed:
            self.ladder.complete(self.bound)
            if forecast := self.ladder.forecast(self.state):
                self._extrapolated = forecast._replace(work=self._main_work_at_rung + forecast.work)
        if proof.is_closed:
            self._completed(proof)

    def look_ahead(self, *, is_leading: bool) -> None:
        """Ask the space for a forecast, so seldom that forecasts take about a twentieth of the work."""
        state, work = self.state, self.work / self.state.width
        seconds = state.deadline.remaining
        first = min(FIRST_FORECAST, 1e8 * seconds if is_leading else self.entry_work)
        if not self.main or self.is_exhausted or self.is_relaxation or work < max(first, self._next_forecast):
            return
        allowance = max(work, min(0.03 * seconds, 20.0) * 1e9 * is_leading)
        if (last := self._sampled) and 4 * (last.cost if last.is_complete else allowance) > state.work_left:
            return  # a forecast this late is of little use, and would keep the last rung from finishing
        sample = self._task(self.main, self.main.unfinished, allowance)
        forecast = self.space.forecast(sample, self.main.work, state.deadline)
        if forecast and not state.deadline.expired:
            self._sampled = forecast._replace(work=self.main.work + forecast.work)
            self._next_forecast = max(work + 20 * forecast.cost, 1.05 * work)

    def _task(self, proof: Proof, nodes: list[Any], work: float, **options: Any) -> Task:
        return Task(
            space=self.space,
            nodes=nodes,
            cutoff=proof.cutoff,
            work=work,
            incumbent=self._incumbent,
            stop=self.state.stop,
            guide=self.state.guide,
            branching=proof.branching,
            **options,
        )

    def _new_proof(self, cutoff: float, *, branching: bool = True) -> Proof:
        sections = range(self.space.sections if self.is_recording else 0)
        steps = [self.folder.new() for _ in sections] if self.folder else []
        return Proof(cutoff, self.space.roots(self.state.guide), steps, branching)

    def _completed(self, proof: Proof) -> None:
        if not self.proved or proof.bound > self.proved.bound or (self.proved.failure and not proof.failure):
            self.proved = proof
        self.bound = max(self.bound, proof.bound)

    def _ladder_share(self) -> float:
        """The ladder's share of the work. It rises as the chance of finishing the main proof falls."""
        state, outlook, usual = self.state, self.outlook, self.space.ladder_share
        if outlook is Outlook.OUT_OF_REACH:
            is_for_later_run = self.is_resumable and self.work_needed <= YEAR * state.work_per_second
            return max(usual, 1 / 8) if is_for_later_run else 15 / 16
        # Under a poor rule the main proof prunes little, and the rungs find good rules sooner.
        if outlook is Outlook.UNSURE or self.has_poor_start:
            return max(usual, 1 / 2)
        return max(usual, 1 / 4) if state.is_late and 2 * self.work_needed > state.work_left else usual

    def _rung(self) -> Proof | None:
        """The rung to work on, or None if the next cutoff would only repeat the main proof."""
        state, ladder, main = self.state, self.ladder, self.main
        assert main
        bound, work_left = (
            max(self.bound, float(self.space.rows.lost.sum())),
            self._ladder_share() * state.work_left,
        )
        if state.is_late and not self._was_late and not (ladder.rung and ladder.rung.running):
            # The main proof has had most of the work, so it has fewer nodes left than an old rung has.
            self._was_late = True
            if ladder.rung and not self.is_recording and 2 * main.work > self.work:
                ladder.rung = None
        if ladder.rung:
            ladder.ease(bound, work_left)
        elif self.space.has_root_bound and not self.proved:
            ladder.rung = self._new_proof(state.goal, branching=False)
        elif state.incumbent.rule and not ladder.is_stuck and bound < main.cutoff:
            ladder.rung = self._new_rung(main, ladder.next_cutoff(state, bound, work_left))
        return ladder.rung

    def _new_rung(self, main: Proof, cutoff: float) -> Proof | None:
        """A rung needs to close only the nodes that the main proof has left open.

        It begins at the roots instead if it has to stand alone as a certificate, or if the main proof has
        barely begun. A low cutoff prunes most of a new tree near its root, which is then cheaper than
        bounding each of the main proof's many open nodes.
        """
        goal, self._main_work_at_rung = min(self.state.goal, main.cutoff), 0.0
        if self.space.gains_by_restarts:
            return self._new_proof(min(cutoff, goal))
        if cutoff >= goal:
            return None
        is_barely_begun = self.outlook is Outlook.UNSURE or self.work_needed > BARELY_BEGUN * main.work
        if self.is_recording or main.bound < cutoff or (is_barely_begun and self.space.has_root_bound):
            return self._new_proof(cutoff)
        self._main_work_at_rung = main.work
        return Proof(cutoff, main.unfinished)
