"""A model that went through pickle is the same model, and shows the user's changes and only those."""

import pickle

import pyomo.environ as pyo
import pytest

import mipdisc
from mipdisc import Problem, build
from mipdisc.formulations.kit.link import current_edits
from tests.mips import clouds

SIDE = {"max_features": 1, "signs": {"x0": "+"}, "integer_weights": 3, "max_error_rate": {1: 0.6}}
CASES = [
    ("rlp", {}, {}),
    *((name, {"cuts": True}, {}) for name in ("lw", "lwtight", "glover1", "strong", "sps", "glen")),
    *((name, {"cuts": True, "depth": 2}, {}) for name in ("strong", "sps", "glen")),
    ("lw", {"face": 1}, {}),
    ("ramp", {}, {}),
    ("gehrlein", {}, {}),
    ("oct", {"depth": 2, "min_leaf": 2, "split_price": 1}, {"max_features": 1}),
    *((name, {}, SIDE) for name in ("strong", "lwtight", "glover1")),
]


def pickled(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(("name", "options", "side"), CASES)
def test_a_pickled_model_is_unchanged(tmp_path, name, options, side):
    model = build(Problem(*clouds(0, rows=14), **side), name, **options)
    copy = pickled(model.clone())
    assert not current_edits(copy)
    files = [mipdisc.export(each, tmp_path / "model.lp")[0].read_text() for each in (copy, model)]
    assert files[0] == files[1]


def test_a_pickled_model_keeps_the_users_changes():
    model = build(Problem(*clouds(0, rows=14)), "lwtight")
    model.mine = pyo.Constraint(["x0", "x1"], rule=lambda m, feature: m.weight[feature] >= 0)
    model.gamma.setub(0.5)
    changes = current_edits(pickled(pickled(model)))
    assert [limit.name for limit in changes.limits] == ["mine[x0]", "mine[x1]", "gamma"]
    assert changes.objective is None


def test_a_model_pickles_before_and_after_a_solve():
    model = build(Problem([[1], [2], [3]], [0, 1, 0]))
    for _ in range(2):
        model = pickled(model)
        result = mipdisc.solve(model)
        assert (result.errors, result.status) == (1, "optimal")
