"""Write a search's proof, check it as a user would, and keep only the bound that deserves it."""

from mipdisc.files import PathLike
from mipdisc.pipeline.outcome import Outcome, closes
from mipdisc.problem import Problem
from mipdisc.search.certificates import write_certificate
from mipdisc.search.coordinator import Coordinator
from mipdisc.search.verification import CertificateError, InexactConflictError, check, fingerprint
from mipdisc.watch import Watch

GRACE = 0.7  # seconds past the time limit that checking may take


def certify(outcome: Outcome, search: Coordinator, path: PathLike, *, wanted: bool) -> None:
    """Set `certified` if the certificate is `wanted`. On a fragile table, keep only the bound it proves."""
    assert outcome.rule
    setting, proof, watch = search.setting, search.proof, search.watch
    header = {
        "table": fingerprint(setting.problem),
        "unit": setting.scale.unit,
        "ticks": setting.scale.ticks,
        "bound": int(setting.constant + (proof.bound if proof else 0.0)) // setting.scale.ticks,
        "rule": outcome.rule.to_dict(),
    }
    write_certificate(path, header, proof.steps if proof else None)
    proved, cause = 0.0, "the certificate proves less, since the bound comes from blocks of rows"
    holds = False
    try:
        proved = _checked_bound(path, setting.problem, watch)
        holds = closes(proved, outcome.bound)
    except _UncheckedError:
        cause = "the run ended before the proof was checked" + wanted * ". Run `mipdisc verify` on the file"
    except InexactConflictError as error:
        advice = (
            ". They are one only to rounding, as when a column is computed from others: "
            "drop such columns, and fit the values as they were recorded"
        )
        cause = str(error) + advice * (not setting.fragility)
    except CertificateError as error:
        cause = str(error)
    outcome.certified = holds if wanted else None
    if not holds and setting.fragility:
        outcome.bound = max(proved, setting.in_weights(0.0))
        outcome.stop_reason = "numerical trouble" if outcome.ending == "stopped" else None
        watch.warn(f"The search's bound is not taken as a true one: {setting.fragility}, and {cause}.")
    elif not holds:
        watch.warn(f"The bound is not certified: {cause}.")


def _checked_bound(path: PathLike, problem: Problem, watch: Watch) -> float:
    overtime = Watch(None, watch.record)
    overtime.deadline = watch.deadline + GRACE

    def poll() -> None:
        if overtime.expired:
            raise _UncheckedError

    return check(path, problem, poll).lower_bound


class _UncheckedError(Exception):
    pass
