"""Tiny tables full of ties, and every labelling of them that a plane can give."""

from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pytest

import mipdisc
from tests.brute import grid_table, half_spaces

WEIGHTS = {
    "equal": lambda rng, rows: np.ones(rows),
    "whole": lambda rng, rows: np.r_[np.ones(4), rng.integers(0, 4, rows - 4)],
    "tenths": lambda rng, rows: rng.integers(1, 9, rows) / 10,
    "real": lambda rng, rows: rng.uniform(0.1, 3, rows),
}
CONSTRAINTS = {
    "free": {},
    "signs": {"signs": {"x0": "+"}},
    "one column": {"max_features": 1},
    "points": {"integer_weights": 2},
    "cap": {"max_error_rate": {1: 0.3}},
    "fair": {"max_disparity": {"fnr": 0.25}},
}


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    options: dict

    @classmethod
    def of(cls, seed, weights="equal", constraints="free", *, features=2, groups=2, scale=1.0):
        (X, y), rng = grid_table(seed, rows=14, features=features), np.random.default_rng(seed)
        members = rng.integers(0, groups, len(y))
        y[: 2 * groups], members[: 2 * groups] = np.tile([0, 1], groups), np.arange(groups).repeat(2)
        costs = WEIGHTS[weights](rng, len(y))
        costs[: 2 * groups] += costs[: 2 * groups] == 0
        X[:, 0] *= scale
        return cls(X, y, costs, members, CONSTRAINTS[constraints])

    @property
    def keywords(self):
        return {"sample_weight": self.weights, "sensitive_features": self.groups} | self.options

    @property
    def problem(self):
        return mipdisc.Problem(self.X, self.y, **self.keywords)

    def errors(self, said):
        return (said != self.y) @ self.weights

    def mistakes(self, said):
        return tuple(((said != self.y) * (self.y == label)) @ self.weights for label in (0, 1))

    def disparity(self, said, rate):
        counted = {"fpr": self.y == 0, "fnr": self.y == 1}.get(rate, True) * self.weights
        hits = said == 1 if rate == "selection" else said != self.y
        rates = [hits @ own / own.sum() for own in (counted * (self.groups == g) for g in set(self.groups))]
        return np.ptp(rates, axis=0)

    def labellings(self, max_features=None):
        """A row of labels for each rule that keeps the constraints."""
        width = self.X.shape[1]
        limit, signs = max_features or self.options.get("max_features", width), np.zeros(width, dtype=int)
        signs[0] = "signs" in self.options
        if most := self.options.get("integer_weights"):
            rows = [[Fraction(repr(x)) for x in row] for row in self.X.tolist()]
            vectors = (
                w for w in product(range(-most, most + 1), repeat=width) if np.count_nonzero(w) <= limit
            )
            scores = (np.array(rows) @ w for w in vectors)
            said = np.array([own > cut for own in scores for cut in {min(own) - 1, *own}])
        else:
            subsets = map(list, combinations(range(width), limit))
            said = np.vstack([half_spaces(self.X[:, subset], signs[subset]) for subset in subsets])
        for label, rate in self.options.get("max_error_rate", {}).items():
            said = said[self.mistakes(said)[label] <= rate * self.weights[self.y == label].sum() + 1e-9]
        for rate, limit in self.options.get("max_disparity", {}).items():
            said = said[self.disparity(said, rate) <= limit + 1e-11]
        return said.astype(int)


def each_case(test):
    """Every kind of weights with every kind of constraint, each on a table of its own."""
    kinds = list(product(WEIGHTS, CONSTRAINTS))
    cases = [Case.of(seed, *kind, scale=1e6 if seed % 5 == 0 else 1.0) for seed, kind in enumerate(kinds)]
    return pytest.mark.parametrize("case", cases, ids=[", ".join(kind) for kind in kinds])(test)
