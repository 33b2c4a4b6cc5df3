"""Which method each request gets, as its result shows, and which combinations are refused."""

import pytest

import mipdisc
from mipdisc import InputError, LinearMachine, ObliqueTree, Problem, Rule
from tests.brute import grid_table

X, Y = grid_table(0, rows=9, features=1, levels=12)
TABLES = {"plain": Problem(X, Y), "signs": Problem(X, Y, signs={"x0": "+"})}

# A table and the options of `fit`; then the kind of rule, the solver and the formulation in the result.
ROUTES = [
    ("plain", {}, Rule, "builtin", None),
    ("plain", {"family": "plane", "warm_start": False}, Rule, "builtin", None),
    ("plain", {"heuristic": "paper"}, Rule, "builtin", None),
    ("plain", {"heuristic_only": True}, Rule, None, None),
    ("plain", {"solver": "highs"}, Rule, "highs", "strong"),
    ("plain", {"margin": 0.01}, Rule, "highs", "strong"),
    ("plain", {"formulation": "lw"}, Rule, "highs", "lw"),
    ("plain", {"depth": 2}, Rule, "builtin", None),
    ("plain", {"family": "sps", "depth": 2, "solver": "highs"}, Rule, "highs", "strong"),
    ("plain", {"family": "region", "depth": 2}, Rule, "builtin", None),
    ("plain", {"formulation": "glen", "depth": 2}, Rule, "highs", "glen"),
    ("plain", {"formulation": "glen", "depth": 2, "solver": "builtin"}, Rule, "builtin", None),
    ("plain", {"family": "machine", "heuristic_only": True}, LinearMachine, None, None),
    ("plain", {"family": "tree", "depth": 2, "heuristic_only": True}, ObliqueTree, None, None),
    ("plain", {"formulation": "oct", "depth": 3}, ObliqueTree, "highs", "oct"),
    ("signs", {}, Rule, "builtin", None),
    ("signs", {"solver": "highs"}, Rule, "highs", "strong"),
]

REFUSALS = [
    ("plain", {"heuristic_only": True, "warm_start": False}, "choose one of the two"),
    ("plain", {"solver": "builtin", "formulation": "lw"}, "cannot be used with a formulation"),
    ("plain", {"certificate": "proof", "solver": "highs"}, "a certificate needs the builtin"),
    ("plain", {"checkpoint": "state", "heuristic_only": True}, "a heuristic-only run"),
    ("plain", {"formulation": "lw", "depth": 2}, "takes no depth"),
    ("plain", {"formulation": "rlp", "margin": 1}, "has no option 'margin'"),
    ("plain", {"heuristic_only": True, "model_options": {"convex": 1}}, "has no option 'convex'"),
    ("plain", {"family": "forest"}, "unknown family 'forest'"),
    ("plain", {"family": "plane", "depth": 2}, "has no depth"),
    ("plain", {"family": "tree", "formulation": "lw"}, "not a model of the family 'tree'"),
    ("signs", {"depth": 2}, "one plane only"),
    ("signs", {"certificate": "proof"}, "under side constraints has no certificate"),
    ("signs", {"heuristic": "paper"}, "without side constraints"),
    ("signs", {"formulation": "sps"}, "cannot honour side constraints"),
]


@pytest.mark.parametrize(("table", "options", "kind", "solver", "formulation"), ROUTES, ids=str)
def test_a_request_gets_its_method(table, options, kind, solver, formulation):
    result = mipdisc.fit(TABLES[table], budget=0.05, **options)
    assert (type(result.rule), result.solver, result.formulation) == (kind, solver, formulation)


@pytest.mark.parametrize(("table", "options", "reason"), REFUSALS, ids=str)
def test_a_combination_is_refused(table, options, reason):
    with pytest.raises(InputError, match=reason):
        mipdisc.fit(TABLES[table], **options)
