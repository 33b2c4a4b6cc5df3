"""Two repairs: of a start that breaks the user's constraints, and of a solution that is no real rule.

For a start, the heuristic runs under the edits that a `Problem` can state. The others, which have variables
of their own, are satisfied by diving through the model itself.
"""

import math
from collections.abc import Callable
from typing import Any

from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.forms import Values, form_of
from mipdisc.formulations.kit.link import link_of
from mipdisc.formulations.kit.statement import statement_of
from mipdisc.heuristics.finder import find_rule
from mipdisc.runs.engines.mip.solutions import seconds_for_lp
from mipdisc.runs.engines.mip.starts import admitted, assigned_to, conformed, reader_of
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine
from mipdisc.solvers.writer import Written

REPAIR_SHARE = 0.5  # of the time, for the searches; the LP that makes a rule of their rows may take longer
LONGEST_DIVE = 30.0  # seconds
GIVEN_UP_SHARE = 1 / 3  # of the rows that a dive's LP gets wrong, in each round
OVERTIME = 0.7  # seconds past the deadline for the repair of a solution, since the solver uses all the time
NOT_QUITE = 1e-9  # a relaxed binary that is this close to its bound counts as being at it


def repaired_solution(
    question: Question,
    heuristic: Engine,
    rule: Any,
    deadline: Deadline,
    if_kept: Callable[[Any], Any] = lambda rule: rule,
) -> Any:
    """The better of `rule` and what the heuristic makes of it, for a solution whose objective is false.

    Such a solution got its low objective from rows on its plane, and its plane may be a poor classifier.
    """
    problem = question.problem
    start = rule if rule and question.family.holds(problem, rule) else None
    with deadline.log.phase("heuristic"):
        found = heuristic.run(question, start, deadline.extended(OVERTIME).unlogged()).rule
    return problem.best(start, found and if_kept(found), rule)


def repaired_start(
    model: Model, written: Written, edits: Edits, start: Any, spare: Any, deadline: Deadline
) -> Any:
    """The best rule that keeps the edits and can be made of two that may not; None if none is found.

    `start` is the user's own rule, so they are warned if it breaks a constraint. `spare` is ours.
    """
    link, problem = link_of(model), link_of(model).sample.problem
    own, other = (_with_same_rows(model, written, edits, rule, deadline) for rule in (start, spare))
    best = edits.best(problem, own, other)
    if link.formulation.counts_errors and not (other if spare else own):
        with deadline.log.phase("heuristic"):
            best = edits.best(problem, best, _found_afresh(model, written, edits, start, spare, deadline))
    if start and not (own and _fits_as_it_is(model, written, edits, start, deadline)):
        outcome = "was repaired" if best else "could not be repaired, and was dropped"
        deadline.log.warn(f"The warm start breaks a constraint that was added to the model. It {outcome}.")
    return best


def _with_same_rows(model: Model, written: Written, edits: Edits, rule: Any, deadline: Deadline) -> Any:
    """A rule that keeps the edits and gets right all the rows that this one does, or None."""
    if not rule or (kept := admitted(model, edits, rule)):
        return rule and kept
    found = conformed(model, written, edits, rule, deadline)
    if not found or not link_of(model).formulation.counts_errors:
        return found and found[0]
    return reader_of(model, edits, written).rule(found[1], deadline, polished=True)


def _fits_as_it_is(model: Model, written: Written, edits: Edits, rule: Any, deadline: Deadline) -> bool:
    if admitted(model, edits, rule):
        return True
    link = link_of(model)
    breaks_fixings = any(v.fixed and abs(v.value - x) > 1e-9 for v, x in link.assign(model, link, rule))
    completed = written.matrix.completed(assigned_to(model, written, rule), seconds_for_lp(deadline))
    return not breaks_fixings and completed is not None


def _found_afresh(
    model: Model, written: Written, edits: Edits, start: Any, spare: Any, deadline: Deadline
) -> Any:
    """The heuristic's rule if the model admits it. If not, dive, and search again with the dive's values."""
    reader, share = reader_of(model, edits, written), deadline.share(REPAIR_SHARE)

    def searched(known: Values | None, until: Deadline) -> Any:
        if not reader.readout.is_one_plane or until.expired:
            return None
        return find_rule(statement_of(reader.problem, reader.edits, known).problem, until.unlogged())

    guide = spare or searched(None, share.share(0.5))
    if not spare and (rule := _with_same_rows(model, written, edits, guide, deadline)):
        return rule
    assigned = assigned_to(model, written, guide or start)
    values = _dived(model, written, assigned, share.share(0.5).within(LONGEST_DIVE))
    if values is None:
        return None
    again = _with_same_rows(model, written, edits, searched(values, share), deadline)
    whole = written.matrix.rounded(values)
    return edits.best(reader.problem, again, whole and reader.rule(whole, deadline, polished=True))


def _dived(model: Model, written: Written, guide: Values, deadline: Deadline) -> Values | None:
    """Relax the rows' binaries, give up the rows that are most wrong, and solve again until none is.

    It begins with the guide's wrong rows given up or, if the model forbids that, with none. It returns the
    last solution, which is fractional if the dive ran into a constraint or out of time.
    """
    matrix, sample = written.matrix, link_of(model).sample
    forms = [form_of(model.wrong[row], lambda v: written.names.get(id(v))) for row in sample.rows]
    if written.readout.is_one_plane:
        forms += written.readout.rows[0]
    when_wrong = {name: float(factor > 0) for _, factors in forms for name, factor in factors.items()}
    values = None
    for fixed in {name: x for name, x in when_wrong.items() if guide.get(name) == x}, {}:
        while not deadline.expired and (
            latest := matrix.solved(fixed, deadline.remaining, relaxed=when_wrong)
        ):
            values = latest
            whole = (
                name for name in latest if matrix.integer[matrix.places[name]] and name not in when_wrong
            )
            fixed |= {name: latest[name] for name in whole}  # so that the later rounds are LPs
            doubt = {name: abs(latest[name] - x) for name, x in when_wrong.items() if name not in fixed}
            astray = sorted((name for name in doubt if doubt[name] < 1 - NOT_QUITE), key=doubt.__getitem__)
            if not astray:
                break
            fixed |= {name: when_wrong[name] for name in astray[: math.ceil(GIVEN_UP_SHARE * len(astray))]}
        if values:
            return values
    return None
