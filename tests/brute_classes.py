"""Independent answers for machines and oblique trees on tiny tables. Nothing here imports the package."""

from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.optimize import linprog

from tests import brute


def class_table(seed, rows=10, classes=3, features=2, levels=3):
    """Whole numbers from a small grid, full of ties and duplicates, with every class and whole weights."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, levels, (rows, features)).astype(float)
    return X, rng.permutation(np.arange(rows) % classes), rng.integers(1, 4, rows)


def predictions(rule, X):
    """The labels that a saved machine or tree (a dict) gives, as the format defines them."""

    def score(plane, row):
        pairs = zip(plane["weights"], row, strict=True)
        return sum(Fraction(str(w)) * x for w, x in pairs) - Fraction(str(plane["offset"]))

    def label(row):
        if rule["kind"] == "machine":
            return max(rule["classes"], key=lambda entry: score(entry, row))["label"]
        node = rule["root"]
        while "weights" in node:
            node = node["above" if score(node, row) > 0 else "below"]
        return node["label"]

    return np.array([label(row) for row in brute.exact(X)])


def keeps_caps(lost, y, weights, caps):
    """`lost` is each class's wrong weight, and `caps` maps a class to its greatest error rate."""
    return all(lost[k] <= rate * weights[y == k].sum() + 1e-9 for k, rate in caps.items())


def best_machine(X, y, weights, caps=None):
    """The lightest set of rows without which a linear program finds a machine that gets all others right.

    It is None if no such set keeps the caps.
    """
    count, lifted = y.max() + 1, np.c_[X, np.ones(len(X))]
    leads = [
        [np.outer(np.eye(count)[own] - np.eye(count)[k], x).ravel() for k in range(count) if k != own]
        for x, own in zip(lifted, y, strict=True)
    ]
    rows = range(len(X))
    clashes = [{i, j} for i, j in combinations(rows, 2) if y[i] != y[j] and (X[i] == X[j]).all()]
    subsets = (set(chosen) for size in rows for chosen in combinations(rows, size))
    for wrong in sorted(subsets, key=lambda chosen: sum(weights[i] for i in chosen)):
        lost = np.bincount(y, weights * np.isin(rows, list(wrong)))
        if all(clash & wrong for clash in clashes) and keeps_caps(lost, y, weights, caps or {}):
            A = np.concatenate([leads[i] for i in rows if i not in wrong])
            if linprog(np.zeros(A.shape[1]), -A, -np.ones(len(A)), bounds=(None, None)).success:
                return sum(weights[i] for i in wrong)
    return None


def _sides(X, max_features):
    subsets = combinations(range(X.shape[1]), max_features or X.shape[1])
    return {
        frozenset(np.flatnonzero(side)) for columns in subsets for side in brute.half_spaces(X[:, columns])
    }


def fewest_tree_errors(X, y, weights, depth, *, min_leaf=1, split_price=0, max_features=None):
    """The least errors of a tree whose every branch saves more than the price of its splits."""
    sides = _sides(X, max_features)

    @cache
    def trees(rows, levels):
        """Pairs of errors and splits."""
        totals = np.bincount(y[list(rows)], weights[list(rows)])
        leaf = totals.sum() - totals.max()
        branches = {
            (above[0] + below[0], above[1] + below[1] + 1)
            for cut in ({rows & side for side in sides} if levels else ())
            if min_leaf <= len(cut) <= len(rows) - min_leaf
            for above, below in product(trees(cut, levels - 1), trees(rows - cut, levels - 1))
        }
        return {(leaf, 0)} | {(e, splits) for e, splits in branches if e + split_price * splits < leaf - 1e-9}

    return min(trees(frozenset(range(len(X))), depth))[0]


def best_oblique_tree(X, y, weights, depth, *, min_leaf=1, price=0, max_features=None):
    """The least errors plus `price` for each split, over every way to cut the rows by planes."""
    return _least_cost(_sides(X, max_features), y, weights, depth, min_leaf, price)


def _least_cost(sides, y, weights, depth, min_leaf, price):
    @cache
    def least(rows, levels):
        totals = np.bincount(y[list(rows)], weights[list(rows)])
        cuts = {rows & side for side in sides} if levels else ()
        costs = [
            price + least(cut, levels - 1) + least(rows - cut, levels - 1)
            for cut in cuts
            if min_leaf <= len(cut) <= len(rows) - min_leaf
        ]
        return min([totals.sum() - totals.max(), *costs])

    return least(frozenset(range(len(y))), depth)


def best_capped_tree(X, y, weights, depth, caps, *, min_leaf=1, max_features=None):
    """The least errors over every tree and every labelling of its leaves that keeps the caps, or None."""
    sides, count = _sides(X, max_features), y.max() + 1

    @cache
    def losses(rows, levels):
        """Each class's wrong weight, for every branch on these rows that is within the caps."""
        totals = np.bincount(y[list(rows)], weights[list(rows)], count)
        found = {tuple(totals * (np.arange(count) != label)) for label in range(count)}
        for cut in {rows & side for side in sides} if levels else ():
            if min_leaf <= len(cut) <= len(rows) - min_leaf:
                pairs = product(losses(cut, levels - 1), losses(rows - cut, levels - 1))
                found |= {tuple(a + b for a, b in zip(*pair, strict=True)) for pair in pairs}
        return {lost for lost in found if keeps_caps(lost, y, weights, caps)}

    return min(map(sum, losses(frozenset(range(len(X))), depth)), default=None)


def best_one_column_tree(X, y, weights, depth, *, min_leaf=1, price=0):
    """As `best_oblique_tree` with one column in each split, but quick enough for some dozens of rows."""
    sides = {frozenset(np.flatnonzero(column > value).tolist()) for column in X.T for value in column}
    return _least_cost(sides, y, weights, depth, min_leaf, price)
