"""A start that breaks the user's constraints becomes a good rule that keeps them.

The heuristic gets every row of the written model that speaks only of the plane, or only of the wrong rows.
The other rows, which have variables of their own, are satisfied by diving through the model itself.
"""

import math
from collections.abc import Mapping

import numpy as np
from scipy import sparse

from mipdisc.arrays import Floats
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.forms import Values, form_of
from mipdisc.formulations.kit.link import link_of
from mipdisc.formulations.kit.readout import Claim
from mipdisc.heuristics.constrained import TINY, Cone, Limits, fewest_wrong
from mipdisc.heuristics.effort import Effort
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.runs.engines.mip.solutions import assigned_to, conformed, patience, real_solution, widened
from mipdisc.solvers.matrix import Matrix
from mipdisc.solvers.writer import Written

REPAIR_SHARE = 0.5  # of the time, for the searches; the LP that makes a rule of their rows may take longer
LONGEST_DIVE = 30.0  # seconds
GIVEN_UP_SHARE = 1 / 3  # of the rows that a dive's LP gets wrong, in each round


def repaired(model: Model, written: Written, rule: Rule, deadline: Deadline) -> Rule | None:
    """For a start that may break the user's constraints: a rule that keeps them, or None if none is found."""
    link, assigned = link_of(model), assigned_to(model, written, rule)
    same_rows = conformed(model, written, rule, deadline)
    breaks_fixings = any(v.fixed and abs(v.value - x) > 1e-9 for v, x in link.assign(model, link, rule))
    if same_rows and not breaks_fixings and written.matrix.completed(assigned, patience(deadline)):
        return same_rows[0]
    found = same_rows[0] if same_rows else None
    if not found and link.formulation.counts_errors:
        with deadline.log.phase("heuristic"):
            found = _found_afresh(model, written, assigned, deadline)
    outcome = "was repaired" if found else "could not be repaired, and was dropped"
    deadline.log.warn(f"The warm start breaks a constraint that was added to the model. It {outcome}.")
    return found


def _found_afresh(model: Model, written: Written, start: Values, deadline: Deadline) -> Rule | None:
    """The heuristic's rule if the model admits it. If not, dive, and search again with the dive's values."""
    problem, share = link_of(model).sample.problem, deadline.share(REPAIR_SHARE)

    def rule_of(pattern: Values | None) -> Rule | None:
        seconds = max(patience(deadline), deadline.remaining / 2)
        kept = widened(problem, written, pattern, seconds) if pattern else None
        return kept[0] if kept else None

    pattern = _searched(problem, written, {}, share.share(0.5))
    if rule := rule_of(pattern):
        return rule
    values = _dived(model, written, pattern or start, share.share(0.5).within(LONGEST_DIVE))
    if values is None:
        return None
    dived = real_solution(model, written, values, deadline)
    return problem.best(rule_of(_searched(problem, written, values, share)), dived[0] if dived else None)


def _dived(model: Model, written: Written, guide: Values, deadline: Deadline) -> Values | None:
    """Relax the rows' binaries, give up the rows that are most wrong, and solve again until none is.

    It begins with the guide's wrong rows given up or, if the model forbids that, with none. It returns the
    last solution, which is fractional if the dive ran into a constraint or out of time.
    """
    matrix, sample = written.matrix, link_of(model).sample
    forms = [form_of(model.wrong[row], lambda v: written.names.get(id(v))) for row in sample.rows]
    if len(written.readout.planes) == 1 == len(written.readout.rows):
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
            astray = sorted((name for name in doubt if doubt[name] < 1 - TINY), key=doubt.__getitem__)
            if not astray:
                break
            fixed |= {name: when_wrong[name] for name in astray[: math.ceil(GIVEN_UP_SHARE * len(astray))]}
        if values:
            return values
    return None


def _searched(problem: Problem, written: Written, known: Values, deadline: Deadline) -> Values | None:
    """The values of the rows' binaries for the heuristic's plane, with the other variables as in `known`."""
    matrix, readout = written.matrix, written.readout
    is_simple = len(readout.planes) == 1 == len(readout.rows) and all(len(f) <= 1 for _, f in readout.rows[0])
    if not is_simple or deadline.expired:
        return None
    plane, plane_shift = matrix.of_forms(readout.planes[0])
    flags, flag_shift = matrix.of_forms(readout.rows[0])
    home = np.array(readout.home)
    live = np.flatnonzero(home >= 0)
    first = live[np.unique(home[live], return_index=True)[1]]
    signed = Claim(readout.planes[0], first, problem.y[first], np.ones(len(problem.features), dtype=bool))
    in_plane, in_flags = np.unique(plane.indices), np.unique(flags.indices)
    searched = {matrix.names[column] for column in (*in_plane, *in_flags)}
    others = {name: value for name, value in known.items() if name not in searched}

    # The plane's variables get one more coordinate, t > 0, which multiplies every constant.
    rows = signed.signed_rows(problem) @ np.column_stack([plane[:, in_plane].toarray(), plane_shift])
    factors, most = _upper_limits(matrix, in_plane, others)
    if (most >= -TINY).all() and not plane_shift.any():  # a small enough multiple of any plane keeps these
        factors, most = factors[most <= TINY], most[most <= TINY]
    is_fixed = np.diff(flags.indptr) == 0
    scale = np.eye(len(in_plane) + 1)[-1:]
    has_constants = plane_shift.any() or (np.abs(most) > TINY).any()
    cone = Cone(
        equal=scale[: int(not has_constants)],
        at_least=np.column_stack([-factors.toarray(), most]),
        above=np.vstack([scale[: int(has_constants)], rows[is_fixed & (flag_shift < 0.5)]]),
    )

    # Each flag is a binary or its complement, so the transpose of `flags` is its inverse.
    factors, most = _upper_limits(matrix, in_flags, others)
    factors = factors @ flags[:, in_flags].T
    weights = np.bincount(home[live], problem.weights[live]) * np.where(
        is_fixed & (flag_shift > 0.5), TINY, 1.0
    )
    effort = Effort(deadline, np.random.default_rng(0), 1.0)
    wrong = fewest_wrong(rows, weights, cone, Limits(factors.tocsr(), most + factors @ flag_shift), effort)
    if wrong is None:
        return None
    values = (flags.T @ (wrong - flag_shift)).tolist()
    return {matrix.names[column]: values[column] for column in in_flags}


def _upper_limits(
    matrix: Matrix, columns: np.ndarray, known: Mapping[str, float]
) -> tuple[sparse.csr_array, Floats]:
    """As (A, b) for A x <= b: the bounds of these columns, and the rows whose other columns are known."""
    is_unknown = np.array([name not in known for name in matrix.names])
    is_unknown[columns] = False
    rows = matrix.rows.tocsr()
    used = (abs(rows) @ is_unknown == 0) & (abs(rows[:, columns]).sum(axis=1) > 0)
    shift = rows[used] @ matrix.vector(known)
    factors = sparse.vstack([rows[used][:, columns], sparse.eye_array(len(columns))], format="csr")
    high = np.append(np.array(matrix.lp.row_upper_)[used] - shift, matrix.upper[columns])
    low = np.append(np.array(matrix.lp.row_lower_)[used] - shift, matrix.lower[columns])
    most = np.append(high, -low)
    return sparse.vstack([factors, -factors], format="csr")[np.isfinite(most)], most[np.isfinite(most)]
