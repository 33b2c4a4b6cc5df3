"""Write a search's proof, check it as a user would, and say how much of the bound it confirms."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from mipdisc.bounds import closes
from mipdisc.certificates.verification import CertificateError, InexactConflictError, check, fingerprint
from mipdisc.deadline import Deadline
from mipdisc.errors import WriteError
from mipdisc.families.planes import ConvexRegion
from mipdisc.files import PathLike
from mipdisc.problem import Problem
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.search.conflicts.coordinator import Coordinator
from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.proof_steps import certificate_parts, tree_certificate_parts, write_certificate
from mipdisc.search.trees.coordinator import Coordinator as TreeCoordinator

GRACE = 0.7  # seconds past the time limit that checking may take


class _Written(NamedTuple):
    """A search's proof.

    Attributes:
        parts: The certificate's bytes, from the start at each call.
        failure: Why steps were lost, if the bound rests on them.
        fragility: Why only a checked bound counts on this table, or None.
    """

    parts: Callable[[], list[BinaryIO]]
    failure: str | None
    fragility: str | None


def certify(outcome: Outcome, search: Coordinator, path: PathLike | None) -> None:
    """Set `certified` if there is a `path` to write to. On a fragile table, doubt an unproved bound."""
    presolved = search.presolved
    proof = next((p for p in search.closed_proofs if p.steps and not p.steps.failure), None)
    header = _header(outcome, presolved, proof.bound if proof else 0.0)
    parts = partial(certificate_parts, header, proof.steps if proof else None)
    failure = search.proof.steps.failure if search.proof and search.proof.steps else None
    _confirm(outcome, presolved, _Written(parts, failure, presolved.fragility), path)


def certify_trees(outcome: Outcome, search: TreeCoordinator, path: PathLike | None) -> None:
    """`certify`, for several planes. If a shape has no proof, the bound is what equal rows cost."""
    presolved, family = search.presolved, search.family
    first = bool(presolved.problem.y[0])  # a class is written as whether it is the first row's
    proofs = [
        ([gives == first for gives in schedule.shape.gives], schedule.proved.steps)
        for schedule in search.schedules
        if search.bound and schedule.proved and schedule.proved.steps
    ]
    failure = next((steps.failure for _, steps in proofs if steps.failure), None)
    inside = [side == first for side in family.inside] if isinstance(family, ConvexRegion) else []
    header = {"family": "region" if inside else "sps", "depth": family.depth, "inside": inside}
    header |= _header(outcome, presolved, 0.0 if failure else search.bound)
    parts = partial(tree_certificate_parts, header, [] if failure else proofs)
    _confirm(outcome, presolved, _Written(parts, failure, search.rows.fragility), path)


def _header(outcome: Outcome, presolved: Presolved, bound: float) -> dict[str, Any]:
    return {
        "table": fingerprint(presolved.problem),
        "unit": presolved.scale.unit,
        "ticks": presolved.scale.ticks,
        "bound": int(presolved.constant + bound) // presolved.scale.ticks,
        "rule": outcome.rule.to_dict(),
    }


def _confirm(outcome: Outcome, presolved: Presolved, written: _Written, path: PathLike | None) -> None:
    deadline, (parts, failure, fragility) = presolved.deadline, written
    if path is not None and not failure:
        try:
            write_certificate(path, parts())
        except WriteError as error:
            failure = str(error)
    if path is not None and failure:
        outcome.certified, path = False, None
        deadline.log.warn(f"No certificate was written: {failure}.")
        if not fragility:
            return
    wanted, proved, holds = path is not None, 0.0, False
    cause = failure or "the certificate proves less, since the bound comes from blocks of rows"
    try:
        proved = _checked_bound(parts(), presolved.problem, deadline)
        holds = closes(proved, outcome.bound.value)
    except _UncheckedError:
        cause = "the run ended before the proof was checked" + wanted * ". Run `mipdisc verify` on the file"
    except InexactConflictError as error:
        advice = (
            ". They are one only to rounding, as when a column is computed from others: "
            "drop such columns, and fit the values as they were recorded"
        )
        cause = str(error) + advice * (not fragility)
    except CertificateError as error:
        cause = str(error)
    outcome.certified = holds if wanted else outcome.certified
    if not holds and fragility:
        doubt = f"The search's bound is not taken as a true one: {fragility}, and {cause}."
        outcome.bound = replace(
            outcome.bound, doubts=(doubt,), verified=max(proved, presolved.in_weights(0.0))
        )
        outcome.stop_reason = "numerical trouble" if outcome.ending is Ending.STOPPED else None
    elif not holds:
        deadline.log.warn(f"The bound is not certified: {cause}.")


def _checked_bound(parts: list[BinaryIO], problem: Problem, deadline: Deadline) -> float:
    overtime = deadline.extended(GRACE)

    def poll() -> None:
        if overtime.expired:
            raise _UncheckedError

    return check(parts, problem, poll).lower_bound


class _UncheckedError(Exception):
    pass
