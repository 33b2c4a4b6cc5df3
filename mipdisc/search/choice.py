"""Which methods can answer a question, and a guess at what each costs. This is the one place that chooses.

The guesses only say which track the driver tries first. If one is wrong, the driver's forecasts and its
sharing of the work correct it.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from mipdisc.certificates.writing import StepFolder
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.search.checklists.space import ChecklistSpace, is_checklist_question
from mipdisc.search.conflicts.blocks import Blocks
from mipdisc.search.conflicts.space import MAX_NODE_WORK, ConflictSpace, node_work
from mipdisc.search.margins.space import MarginSpace
from mipdisc.search.priced.space import PricedSpace
from mipdisc.search.space import Guide, Space
from mipdisc.search.state import SearchState
from mipdisc.search.subsets.nodes import FEW_VALUES
from mipdisc.search.subsets.space import Chooser, SubsetSpace
from mipdisc.search.ticks import Scale
from mipdisc.search.track import ProofTrack, Track
from mipdisc.search.trees.space import TreeSpace, is_searchable

MOST_BOXED = 7  # features. With more, boxes close no table that conflicts do not close sooner.
BOXES_BESIDE_CHECKLISTS = 3e10  # their entry work: boxes get a turn only once checklists have had a long one
NARROW = 20  # columns
MANY_WRONG = 300  # rows, above which blocks give a higher bound than one search tree does


def tracks_for(state: SearchState, folder: StepFolder, *, certifying: bool) -> list[Track]:
    """The tracks that can bound this question. If `certifying`, those that a certificate can cover."""
    if state.problem.prices and state.problem.prices.whole_offset:
        return _priced_tracks(state)
    if state.problem.prices and state.problem.prices.margin:
        return _margin_tracks(state)
    tracks = (
        _tree_tracks(state, folder) if state.family.depth > 1 else _plane_tracks(state, folder, certifying)
    )
    for track in tracks:
        if isinstance(track, ProofTrack):
            track.is_recording = certifying
    return tracks


def _tree_tracks(state: SearchState, folder: StepFolder) -> list[Track]:
    entry_work = 0.0 if is_searchable(state.rows, state.family) else math.inf
    make = partial(TreeSpace.of, state.problem, state.family, state.rows, state.step, state.deadline)
    return [ProofTrack("trees", state, lambda _: entry_work, make, folder)]


def _priced_tracks(state: SearchState) -> list[Track]:
    """Every wrong row is charged, so the blocks' bound on the errors is a bound on the objective too."""
    rows, prices = state.rows, state.problem.prices
    assert prices
    free = replace(rows, signs=0 * rows.signs, caps=np.full(2, np.inf)).merged()
    subsets = ProofTrack("priced subsets", state, lambda _: 0.0, partial(_priced_space, state))
    # This holds for every rule but the two constant ones, and the state already has those.
    subsets.bound = float(free.lost.sum() + prices.linear()[0].min() / state.scale.unit)

    def block_work(guide: Guide) -> float:
        return 1e8 + 500 * rows.points.size if guide.wrong_rows > MANY_WRONG and len(free) else math.inf

    return [subsets, Blocks("blocks", state, block_work, lambda: free)]


def _margin_tracks(state: SearchState) -> list[Track]:
    """Every wrong row is charged, so on a large table the blocks' bound on the errors is of use too."""
    rows = state.rows
    if not np.ptp(rows.points, axis=0).any():  # the constant rules are the only ones
        known = Blocks("blocks", state, lambda _: math.inf, lambda: rows)
        known.bound = state.best
        return [known]
    work = partial(conflict_work, len(rows), min(rows.points.shape))
    make = partial(MarginSpace.of, state.problem, rows, state.scale.unit)

    def block_work(guide: Guide) -> float:
        return 1e8 + 500 * rows.points.size if work(guide) == math.inf else math.inf

    return [ProofTrack("margins", state, work, make), Blocks("blocks", state, block_work, cache(rows.merged))]


def _plane_tracks(state: SearchState, folder: StepFolder, certifying: bool) -> list[Track]:
    problem, rows, constraints = state.problem, state.rows, state.problem.constraints
    conflicts = partial(conflict_work, len(rows), rows.points.shape[1])
    for_boxes, is_relaxed = _without_linear_constraints(rows, state.beyond_any)
    tracks: list[Track] = []

    def add(
        name: str, work: Callable[[Guide], float], make: Callable[[], Space[Any]], **options: Any
    ) -> None:
        tracks.append(ProofTrack(name, state, work, make, **options))

    if constraints.max_features or constraints.integer_weights:
        box_entry = 0.0
        if is_checklist_question(problem):
            capped = state.scale.rows(problem.constrained(limits=None))  # the space reads the limits itself
            add("checklists", lambda _: 0.0, partial(ChecklistSpace.of, problem, capped, state.step))
            box_entry = BOXES_BESIDE_CHECKLISTS
        subsets = partial(_subset_space, state, for_boxes, quicker_by_conflicts)
        by_conflicts = partial(_subset_space, state, rows, _affordable)
        if constraints.integer_weights and is_relaxed:  # the bound, in case the vectors are too many to try
            add(
                "real weights",
                lambda _: box_entry,
                lambda: replace(by_conflicts(), max_weight=0),
                is_relaxation=True,
            )
        add("boxes", lambda _: box_entry, subsets, is_relaxation=is_relaxed)
        # Conflicts take over if boxes are held up by ties, or cannot keep the constraints.
        if not constraints.integer_weights or is_relaxed:
            work = (
                box_entry + _vector_work(state) if is_relaxed else 8 * box_work(constraints.max_features or 0)
            )
            add("conflicts", lambda _: work, by_conflicts)
    else:
        space = partial(ConflictSpace.of, rows, state.step, state.deadline)
        add("conflicts", conflicts, space, folder=None if constraints else folder)
        boxed = rows.points.shape[1] - max(len(column.features) for column in problem.columns) + 1
        if not certifying and (boxed <= MOST_BOXED or constraints):
            boxes = partial(_subset_space, state, for_boxes, _never)
            add("boxes", lambda _: box_work(boxed), boxes, is_relaxation=is_relaxed)

    @cache
    def free() -> Rows:
        """Without the side constraints there are more rules, so a bound on those holds with them too."""
        if not constraints:
            return rows
        return replace(rows, signs=0 * rows.signs, caps=np.full(2, np.inf), plane=None, limits=None).merged()

    def block_work(guide: Guide) -> float:
        is_needed = conflicts(guide) == math.inf or (guide.wrong_rows > MANY_WRONG and not certifying)
        return 1e8 + 500 * rows.points.size if is_needed and len(free()) else math.inf

    if constraints:
        add(
            "relaxation",
            lambda guide: conflicts(guide) if len(free()) else math.inf,
            lambda: ConflictSpace.of(free(), state.step, state.deadline),
            is_relaxation=True,
        )
    return [*tracks, Blocks("blocks", state, block_work, free)]


def _without_linear_constraints(rows: Rows, heavy: float) -> tuple[Rows, bool]:
    """The rows for boxes, which keep only signs and caps, and whether that lets in more rules.

    A row that must be right gets a weight that no good rule can afford. So does a row that must be wrong,
    under the other label.
    """
    if not rows.limits:
        return replace(rows, plane=None), rows.plane is not None
    (right, wrong), factors = rows.limits.forced(), rows.limits.factors
    worst = factors @ wrong + factors.clip(min=0) @ ~(right | wrong)
    is_relaxed = rows.plane is not None or bool((worst > rows.limits.most).any() or (right & wrong).any())
    weights, lost = (
        np.where(right | wrong, heavy, rows.weights),
        rows.lost + np.array([rows.weights @ wrong, 0.0]),
    )
    return replace(
        rows, classes=rows.positive ^ wrong, weights=weights, lost=lost, plane=None, limits=None
    ).merged(), is_relaxed


def _vector_work(state: SearchState) -> float:
    """The work of trying every vector of whole weights on one subset; infinite if that would take weeks."""
    constraints = state.problem.constraints
    choices = 1.0 + (constraints.integer_weights or 0) * np.where(constraints.signs, 1, 2)
    log_vectors = np.log(np.sort(choices)[: constraints.max_features]).sum()
    return 60 * len(state.rows) * math.expm1(log_vectors) if log_vectors < 25 else math.inf


def conflict_work(rows: int, features: int, guide: Guide) -> float:
    """The work of a small conflict search. It is infinite if one node would take over a second."""
    work = node_work(rows, features, guide.wrong_rows)
    return 50 * work if 0 < work <= MAX_NODE_WORK else math.inf


def box_work(features: int) -> float:
    """The work of a box search hardly depends on the errors, and grows steeply from five features."""
    return 1.25e8 * 2.0 ** min(max(features - 5, 0), 100)


def quicker_by_conflicts(rows: Rows, boxed: int, guide: Guide) -> bool:
    """The choice for one subset of the columns, where boxes would have this many dimensions.

    Most subsets are far worse than the best rule. Boxes prune those at once and conflicts do not, so the
    work of conflicts counts several times over.
    """
    guide = guide._replace(wrong_rows=min(guide.wrong_rows, len(rows) // 3))
    work = conflict_work(len(rows), rows.points.shape[1], guide)
    return work < math.inf if boxed > MOST_BOXED else 8 * work <= box_work(boxed)


def _affordable(rows: Rows, boxed: int, guide: Guide) -> bool:
    return quicker_by_conflicts(rows, MOST_BOXED + 1, guide)


def _never(rows: Rows, boxed: int, guide: Guide) -> bool:
    return False


def _subset_space(state: SearchState, rows: Rows, by_conflicts: Chooser) -> SubsetSpace:
    space = SubsetSpace.of(state.problem, rows, state.step, by_conflicts)
    suits_cells = _suits_cells(state.problem, state.problem.constraints.max_features)
    return space.with_clusters(state.deadline.extended(0.5)) if suits_cells else space


def _priced_space(state: SearchState) -> PricedSpace:
    problem = state.problem
    plain = problem.restated(prices=None).constrained(integer_weights=None)
    scale = Scale.of(plain)
    real = SubsetSpace.of(plain, scale.rows(plain), float(scale.ticks), quicker_by_conflicts)
    count = len(problem.columns)
    # Cells bound no subset that has a column of many values. On a narrow table, real planes do better then.
    is_narrow_and_mixed = count <= NARROW and real.columns.values.max() > FEW_VALUES
    if _suits_cells(problem, min(real.columns.chosen, count // 2)) and not is_narrow_and_mixed:
        real = real.with_clusters(state.deadline.extended(0.5))
    return PricedSpace.of(problem, state.rows, state.scale, real, scale)


def _suits_cells(problem: Problem, size: int | None) -> bool:
    """Whether the cell bound pays: there are 300 subsets or more, and most columns take few values.

    Clustering the columns takes the cube of their number, so it is not done for more than 1,000.
    """
    columns = len(problem.columns)
    if not size or columns > 1_000 or math.comb(columns, size) < 300:
        return False
    sample = np.sort(problem.X[:: 1 + len(problem.X) // 500], axis=0)
    changes = np.bincount(problem.column_of, np.count_nonzero(np.diff(sample, axis=0), axis=0))
    return bool(np.mean(changes < 32) > 0.6)
