"""Write a search's proof, check it as a user would, and say how much of the bound it confirms."""

from dataclasses import replace
from typing import BinaryIO

from mipdisc.bounds import closes
from mipdisc.certificates.verification import CertificateError, check, fingerprint
from mipdisc.certificates.writing import part_of, write_certificate
from mipdisc.errors import WriteError
from mipdisc.families.planes import ConvexRegion
from mipdisc.files import PathLike
from mipdisc.rule import Rule
from mipdisc.runs.outcome import Ending, Outcome, StopReason
from mipdisc.search.driver import Driver
from mipdisc.search.proof import Proof
from mipdisc.search.state import SearchState
from mipdisc.search.trees.rows import shapes_of

GRACE = 0.7  # seconds past the time limit that checking may take


def certify(outcome: Outcome, driver: Driver, path: PathLike | None) -> None:
    """Set `certified` if there is a `path` to write to. On a fragile table, doubt an unproved bound."""
    state, log, trusted = driver.state, driver.deadline.log, driver.bound(trusted=True)
    track = next(track for track in driver.proof_tracks if track.folder)
    failure = track.proved.failure if track.proved else None
    proof = track.proved if track.proved and track.proved.steps and not failure else None
    fragility = track.fragility if driver.bound() > trusted else None
    if path is not None and not failure:
        try:
            write_certificate(path, _parts(state, outcome.rule, proof))
        except WriteError as error:
            failure = str(error)
    if path is not None and failure:
        outcome.certified, outcome.unwritten, path = False, (*outcome.unwritten, "certificate"), None
        log.warn(f"No certificate was written: {failure}.")
        if not fragility:
            return
    proved, cause = _checked(state, _parts(state, outcome.rule, proof), is_written=path is not None)
    holds = not cause and closes(proved, outcome.bound.value)
    cause = (
        cause
        or failure
        or "the bound adds up separate bounds for blocks of rows, which a certificate cannot record"
    )
    if path is not None:
        outcome.certified = holds
    if not holds and fragility:
        doubt = f"The search's bound is not trusted: {fragility}, and {cause}."
        verified = max(proved, state.scale.to_weight(trusted))
        outcome.bound = replace(outcome.bound, doubts=(doubt,), verified=verified)
        outcome.stop_reason = StopReason.NUMERICAL_TROUBLE if outcome.ending is Ending.STOPPED else None
    elif not holds:
        log.warn(f"The bound is not certified: {cause}.")


def _parts(state: SearchState, rule: Rule, proof: Proof | None) -> list[BinaryIO]:
    """The certificate's bytes. Without a proof, its bound is what equal rows of opposite class cost."""
    family, scale = state.family, state.scale
    bound = min(proof.bound, state.best) if proof else state.rows.lost.sum()
    header = {
        "kind": "mipdisc certificate",
        "table": fingerprint(state.problem),
        "unit": scale.unit,
        "ticks": scale.ticks,
        "bound": int(bound) // scale.ticks,
        "rule": rule.to_dict(),
    }
    if family.depth == 1:
        steps = proof.steps[0].as_part() if proof else part_of(["subtree", []], ["leaf", []])
        return [part_of({"format": 1, **header}), steps]
    first = bool(state.problem.y[0])  # a class is written as whether it is the first row's
    inside = [side == first for side in family.inside] if isinstance(family, ConvexRegion) else []
    header |= {"family": "region" if inside else "sps", "depth": family.depth, "inside": inside}
    parts = [part_of({"format": 2, **header})]
    for shape, file in zip(shapes_of(family), proof.steps, strict=True) if proof else ():
        parts += [part_of(["shape", [gives == first for gives in shape.gives]]), file.as_part()]
    return parts


def _checked(state: SearchState, parts: list[BinaryIO], *, is_written: bool) -> tuple[float, str | None]:
    """The bound that the exact check confirms, or 0 and the reason why it confirms none."""
    overtime = state.deadline.extended(GRACE)

    def poll() -> None:
        if overtime.expired:
            raise _OutOfGraceError

    try:
        return check(parts, state.problem, poll).lower_bound, None
    except _OutOfGraceError:
        return (
            0.0,
            "the run ended before the proof was checked" + is_written * ". Run `mipdisc verify` on the file",
        )
    except CertificateError as error:
        return 0.0, str(error)


class _OutOfGraceError(Exception):
    pass
