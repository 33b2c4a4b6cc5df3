"""The rows of a question as patterns of 0 and 1 on the candidate conditions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.cards.candidates import CandidateLine, CandidateMaker, given_candidate
from mipdisc.cards.question import CardQuestion
from mipdisc.errors import InputError
from mipdisc.side_constraints import WrongLimits


@dataclass(frozen=True, eq=False)
class CardSample:
    """Rows that no card can tell apart are merged within their class, and sorted.

    So a table of counts gives the very same sample as its rows written out, in any order.

    Attributes:
        candidates: The lines that the user keeps, and then the other conditions.
        met: For each candidate, the merged rows that meet it.
        counts: How many rows each merged row stands for.
        costs: What a mistake on it costs.
        caps: For each class, the largest share of it that may be wrong.
        limits: Those caps, and any other limits on the wrong rows.
        support: The least number of rows on each side of a line.
        merged_row: For each row of the question, its merged row.
    """

    candidates: Sequence[CandidateLine]
    met: Mask
    y: Mask
    counts: Floats
    costs: Floats
    caps: tuple[float, ...]
    limits: WrongLimits
    support: float
    merged_row: Ints

    @classmethod
    def of(cls, question: CardQuestion, candidates: Sequence[CandidateLine] | None = None) -> "CardSample":
        """The sample on candidates that are made from these rows, unless others are given."""
        problem, counts = question.problem, question.counts
        support = max(1, math.ceil(question.options.min_support * counts.sum() - 1e-9))
        if candidates is None:
            found = _candidates(question, support)
        else:
            found = [(c, c.condition.holds(question.sources[c.condition.column].values)) for c in candidates]
        bits = np.array([question.y, *(met for _, met in found)], dtype=bool)
        packed = np.ascontiguousarray(np.packbits(bits, axis=0).T)
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, firsts, merged_row = np.unique(keys, return_index=True, return_inverse=True)
        capped = [k for k, cap in enumerate(question.caps) if cap < 1]
        factors = [problem.weights * (problem.classes == k) for k in capped]
        most = [problem.allowances[k] for k in capped]
        if others := problem.constraints.limits:
            factors, most = [*factors, *others.factors], [*most, *others.most]
        merged = np.array([np.bincount(merged_row, row) for row in factors]).reshape(len(most), len(firsts))
        y, merged_counts = question.y[firsts], np.bincount(merged_row, counts)
        cost_of_a_row = np.array([problem.class_totals[k] / counts[question.y == k].sum() for k in (0, 1)])
        return cls(
            candidates=[candidate for candidate, _ in found],
            met=bits[1:].take(firsts, axis=1),
            y=y,
            counts=merged_counts.astype(float),
            costs=merged_counts * cost_of_a_row[y.astype(int)],
            limits=WrongLimits(merged.astype(float), np.array(most)),
            caps=question.caps,
            support=support,
            merged_row=merged_row,
        )

    def unavoidable_errors(self) -> float:
        """The errors that every card makes, on rows of both classes that meet the same conditions."""
        packed = np.packbits(self.met, axis=0).T
        places = np.unique(packed, axis=0, return_inverse=True)[1].ravel() if packed.size else self.y * 0
        return math.fsum(np.minimum(*(np.bincount(places, self.costs * own) for own in (self.y, ~self.y))))

    def cells(self, chosen: Sequence[int], rows: Ints | slice = slice(None)) -> tuple[Ints, Ints]:
        """The patterns of 0 and 1 that the rows have on these candidates, and each row's pattern."""
        codes = np.zeros(len(self.y[rows]), dtype=np.int16)
        for place, candidate in enumerate(chosen):
            codes += self.met[candidate, rows] * np.int16(1 << place)
        occurs = np.bincount(codes) > 0
        patterns = np.flatnonzero(occurs)[:, None] >> np.arange(len(chosen)) & 1
        return patterns, (np.cumsum(occurs) - 1)[codes]


def _candidates(question: CardQuestion, support: float) -> list[tuple[CandidateLine, Mask]]:
    options, found = question.options, []
    scores_gaps = options.missing != "no-points"
    for condition, points in options.kept:
        source = question.sources[condition.column]
        if not scores_gaps and (condition.or_missing or condition.test in ("missing", "known")):
            raise InputError(f"the line {str(condition)!r} scores missing values: remove it, or keep gaps")
        candidate = given_candidate(condition, source, question.signs.get(condition.column, {}))
        is_against = (
            candidate.sign < 0 if options.checklist else options.keep_points and candidate.sign * points < 0
        )
        if is_against:
            raise InputError(f"the points of the line {str(condition)!r} go against the sign of its column")
        found.append(
            (candidate._replace(sign=1) if options.checklist else candidate, condition.holds(source.values))
        )
    maker, kept = CandidateMaker(question.y, question.counts, support, scores_gaps), dict(options.kept)
    for name, source in question.sources.items():
        if name in options.forbid:
            continue
        for candidate, met in maker.of(source, question.signs.get(name, {})):
            if options.checklist and candidate.opposite is None:  # it cannot be turned round to earn a point
                if candidate.sign < 0:
                    continue
                candidate = candidate._replace(sign=1)
            if candidate.condition not in kept or options.checklist:
                found.append((candidate, met))
    return found
