"""The driver of every exact search: it hands tasks to the workers until the bound meets the best rule.

A question may have several tracks, such as boxes and conflicts, and nobody can tell beforehand which one is
quicker. So one track leads and gets most of the work, while the others get a small share. The lead goes
first to the track that looks cheapest, and later to the one with the best forecast. The search's bound is
the highest bound of any track.
"""

import math
from contextlib import suppress

from mipdisc.certificates.writing import StepFolder
from mipdisc.errors import WriteError
from mipdisc.geometry.frame import OutOfTime
from mipdisc.search.checkpoints import Checkpoint
from mipdisc.search.improver import Improver
from mipdisc.search.space import Report, Task
from mipdisc.search.state import SearchState
from mipdisc.search.ticks import meets
from mipdisc.search.track import YEAR, Outlook, ProofTrack, Track
from mipdisc.search.workers import Workers

RIVAL_SHARE = 1 / 16  # of the leader's work, for each other track
PATIENCE = 8  # another track is tried once the search has cost this multiple of that track's entry work


class Driver:
    """One search, from its first task to its last checkpoint.

    Args:
        improver: Runs the heuristic between tasks. None for a search without the heuristic.
        folder: Where the steps of recorded proofs are collected.
    """

    def __init__(
        self,
        state: SearchState,
        tracks: list[Track],
        improver: Improver | None,
        folder: StepFolder,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.state, self.deadline, self.tracks = state, state.deadline, tracks
        self.improver, self.folder, self.checkpoint = improver, folder, checkpoint
        self.proof_tracks = [track for track in tracks if isinstance(track, ProofTrack)]
        if checkpoint:
            checkpoint.restore(self.tracks)
        self.is_unsaved = False  # whether the last attempt to write the checkpoint failed
        self._owners: dict[Task, Track] = {}
        self._first_best, self._next_save, self._has_warned = state.best, 0.0, False

    def bound(self, *, trusted: bool = False) -> float:
        """The highest bound so far, in ticks. A `trusted` bound needs no exact check."""
        bounds = [track.bound for track in self.tracks if not (trusted and track.fragility)]
        return min(self.state.best, max([self.state.plain_bound, *bounds]))

    @property
    def has_reached_goal(self) -> bool:
        return meets(self.bound(), self.state.goal)

    @property
    def has_closed_proof(self) -> bool:
        """Whether a main proof has ended. If the goal is not reached, floating point kept it from that."""
        return any(
            track.main and track.main.is_closed and not track.is_relaxation for track in self.proof_tracks
        )

    def run(self, workers: Workers) -> None:
        """Search until the goal or the deadline, or until nothing more can be done."""
        try:
            self._save()
            with suppress(OutOfTime):  # the deadline passed while a space was being prepared
                while not self.has_reached_goal and not self.deadline.expired and self._advance(workers):
                    self._report()
        finally:
            self.state.stop[0] = True
            self._absorb(workers.close())
            self._save()

    def _advance(self, workers: Workers) -> bool:
        """Keep the workers busy, and take in what they have finished. False if nothing is left to do."""
        state, log = self.state, self.deadline.log
        state.width = workers.width
        while len(workers.running) < workers.width and (task := self._next_task(workers.longest)):
            workers.submit(task)
        if not workers.running:
            return self._improve_alone()
        began = log.elapsed
        finished = workers.finished(min(0.05, self.deadline.remaining))
        state.waited += log.elapsed - began
        self._absorb(finished)
        if finished and not self.has_reached_goal and (leader := self._leader()):
            for track in self.tracks:
                track.look_ahead(is_leading=track is leader)
            self._improve_beside(self._leader() or leader)
            if log.elapsed >= self._next_save:
                self._save()
        return True

    def _leader(self) -> Track | None:
        """The track that is most likely to finish first or, if none will, the one with the highest bound."""
        usable = [track for track in self.tracks if track.entry_work < math.inf]
        in_reach = [track for track in usable if track.outlook is Outlook.IN_REACH]
        unknown = [track for track in usable if track.outlook is Outlook.UNKNOWN]
        unknown = [track for track in unknown if track.work or track.entry_work <= self.state.work_left]
        quickest = min(in_reach, key=lambda track: track.work_needed, default=None)
        cheapest = min(unknown, key=lambda track: track.entry_work, default=None)
        if quickest and cheapest:
            # A track without a forecast is assumed to need a few times the work that it has had so far.
            is_overdue = quickest.work_needed <= 4 * cheapest.work
            return quickest if is_overdue or quickest.entry_work <= cheapest.entry_work else cheapest
        return quickest or cheapest or max(usable, key=_promise_of_a_bound, default=None)

    def _rivals(self, leader: Track) -> list[Track]:
        """The other tracks that are worth a share of the work."""
        outlook, rivals = leader.outlook, [track for track in self.tracks if track is not leader]
        if outlook is Outlook.IN_REACH:
            rivals = [track for track in rivals if track.outlook is Outlook.UNKNOWN]
            affordable = min(self.state.work, leader.work_needed) / PATIENCE
        else:
            affordable = self.state.work / (PATIENCE if outlook is Outlook.UNKNOWN else 1)
        return [track for track in rivals if track.entry_work <= affordable]

    def _next_task(self, longest: float) -> Task | None:
        while leader := self._leader():
            for track in [*(rival for rival in self._rivals(leader) if rival.credit >= 0), leader]:
                if task := track.next_task(longest):
                    self._owners[task] = track
                    track.credit -= task.work * (track is not leader)
                    return task
            if not leader.is_exhausted:
                break
        return None

    def _absorb(self, finished: list[tuple[Task, Report]]) -> None:
        state = self.state
        for task, report in finished:
            track, leader = self._owners.pop(task), self._leader()
            bound_before = track.bound
            track.absorb(task, report)
            track.work += report.work
            state.nodes, state.work = state.nodes + report.nodes, state.work + report.work
            if track is leader:
                for rival in self._rivals(track):
                    rival.credit += RIVAL_SHARE * report.work
            else:
                track.credit = min(track.credit + task.work - report.work, 0.0)
            if track.bound > bound_before and task.recording:
                self._save()  # which deletes the steps of the rung before
        if not self.improver and state.best < self._first_best:
            for track in self.proof_tracks:
                track.has_poor_start = True

    def _improve_beside(self, leader: Track) -> None:
        """Run the heuristic now and then while a proof may finish, and for much of the time if none will."""
        is_hopeless = leader.outlook is Outlook.OUT_OF_REACH
        if is_hopeless:
            self._warn(leader.work_needed / self.state.work_per_second)
        if is_hopeless and leader.awaits_first_bound:
            return  # a run without any bound needs one more than it needs a slightly better rule
        is_for_later_run = self.checkpoint and leader.work_needed <= YEAR * self.state.work_per_second
        if self.improver and (is_hopeless or leader.outlook is Outlook.UNSURE) and not is_for_later_run:
            self.improver.run_within_time_share()
        elif self.improver and isinstance(leader, ProofTrack) and leader.work:
            self.improver.run_if_due(leader.space.heuristic_after)

    def _improve_alone(self) -> bool:
        """With no track left, the time goes to the heuristic, unless a main proof has seen every rule."""
        if self.has_closed_proof:
            return False
        self._warn(math.inf)
        return bool(self.improver and self.improver.run_unless_stalled())

    def _warn(self, seconds: float) -> None:
        """Tell the user, once, that the proof is not expected to finish in this run."""
        if self._has_warned or self.deadline.expired:
            return
        if self.checkpoint and seconds <= YEAR:
            message = f"A proof would take {_duration(seconds)}. Run this again to go on from the checkpoint."
        else:
            forecast = f" (it would take {_duration(seconds)})" if seconds < math.inf else ""
            message = f"A proof looks out of reach{forecast}, so the time is spent on the rule and the bound."
        self.deadline.log.report(message=message)
        self._has_warned = True

    def _report(self) -> None:
        state, leader = self.state, self._leader()
        self.deadline.log.report(
            bound=state.scale.to_weight(self.bound(trusted=True)) if state.incumbent.rule else None,
            nodes=state.nodes,
            done=leader.share_done if isinstance(leader, ProofTrack) else None,
        )

    def _save(self) -> None:
        """Write the checkpoint, and only then delete the steps that it no longer needs."""
        if self.state.shared[0] < self.state.best:
            return  # the proofs may rest on a rule that a running task has not reported yet
        began = self.deadline.log.elapsed
        try:
            if self.checkpoint:
                self.is_unsaved = True
                self.checkpoint.save(self.tracks)
                self.is_unsaved = False
            proofs = [proof for track in self.proof_tracks for proof in track.proofs.values()]
            self.folder.keep_only(file for proof in proofs for file in proof.steps)
        except WriteError as error:
            self.deadline.log.alert(f"A checkpoint was not saved, so resuming may repeat work: {error}.")
        # Save often at first, then every ten seconds, and never for more than a thirtieth of the time.
        self._next_save = began + max(min(began / 4, 10.0), 30 * (self.deadline.log.elapsed - began))


def _promise_of_a_bound(track: Track) -> tuple[bool, float, float]:
    return track.awaits_first_bound, track.bound, -track.entry_work


def _duration(seconds: float) -> str:
    if seconds > 100 * YEAR:
        return "centuries"
    units = (("years", YEAR), ("days", 86_400), ("hours", 3_600), ("minutes", 60))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"about {math.ceil(seconds / size)} {name}"
