"""The plan as a table of requests and steps. Nothing here runs an engine or needs a solver."""

import numpy as np
import pytest

from mipdisc import InputError, Problem
from mipdisc.runs.engines.search import ProofFiles
from mipdisc.runs.plan import Choices, family_of, plan
from mipdisc.runs.plan.one_plane import CONSTRAINED_BOXES_ABOVE
from mipdisc.runs.question import Question, SolverChoice
from tests.mips import clouds

TABLES = {
    "plain": Problem(*clouds(0)),
    "signs": Problem(*clouds(0), signs={"x0": "+"}),
    "large": Problem(*clouds(0, rows=30_000, features=3)),
    "huge": Problem(*clouds(0, rows=30_000, features=34)),
    "few values": Problem(np.eye(20), np.arange(20) % 2, max_features=3),
    "one point": Problem(np.ones((4, 2)), [0, 1, 0, 1]),
}
CBC, BUILTIN = SolverChoice("cbc"), SolverChoice("builtin")
HALF = ", for 50% of the time left"
QUARTER = ", for 25% of the time left"
TREES = "TreeSearch(heuristic_share=0.7, heuristic_after=0.15)"
STRONG = "Mip(strong on highs)"
FEW, MANY = ", if unproved with 0 to 200 rows wrong", ", if unproved with 201 or more rows wrong"
FIRST = ", for 60% of the time left, for at most 120 s"
BOXES = "PartSearch(), and after numerical trouble ConflictSearch()"
LIMITS = f"boxes_above={CONSTRAINED_BOXES_ABOVE}"
COLD_PARTS = f"PartSearch(improve=False, {LIMITS})"

PLANS = [
    ("plain", {}, [f"QuickStart(){HALF}", "ConflictSearch()"]),
    ("plain", {"solver": BUILTIN}, [f"QuickStart(){HALF}", "ConflictSearch()"]),
    ("plain", {"start": "none"}, ["ConflictSearch(improve=False)"]),
    ("plain", {"start": "given"}, ["ConflictSearch(improve=False)"]),
    (
        "plain",
        {"heuristic": "paper"},
        [f"Heuristic(method=paper_search){HALF}", "ConflictSearch(improve=False)"],
    ),
    ("plain", {"heuristic_only": True}, ["Heuristic(method=plane_search)"]),
    ("plain", {"heuristic_only": True, "depth": 3}, ["Heuristic(method=tree_search)"]),
    ("plain", {"solver": CBC}, [f"SizedStart(){HALF}", "Mip(strong on cbc)"]),
    ("plain", {"model_options": {"margin": 0.1}}, [f"SizedStart(){HALF}", STRONG]),
    ("plain", {"formulation": "lw", "start": "none"}, ["Mip(lw on highs)"]),
    ("plain", {"formulation": "rlp"}, ["Mip(rlp on highs)"]),
    ("plain", {"formulation": "ramp"}, [f"OwnStart(ramp){HALF}", "Mip(ramp on highs)"]),
    ("plain", {"formulation": "ramp", "heuristic_only": True}, ["OwnStart(ramp)"]),
    (
        "plain",
        {"formulation": "glen", "depth": 2},
        [
            f"Heuristic(method=tree_search){HALF}",
            f"HullBound(){QUARTER}, if unproved",
            f"TreeSearch(){QUARTER}, for at most 60 s, if unproved",
            "Mip(glen on highs)",
        ],
    ),
    (
        "plain",
        {"formulation": "glen", "depth": 2, "solver": CBC},
        [f"Heuristic(method=tree_search){HALF}", "Mip(glen on cbc)"],
    ),
    (
        "plain",
        {"formulation": "glen", "depth": 2, "solver": BUILTIN},
        [f"QuickTree(){HALF}", f"HullBound(){QUARTER}, if unproved", f"{TREES}, if unproved"],
    ),
    ("plain", {"depth": 2}, [f"QuickTree(){HALF}", TREES]),
    ("plain", {"depth": 3, "solver": BUILTIN, "start": "given"}, ["TreeSearch()"]),
    ("plain", {"depth": 2, "start": "none"}, ["TreeSearch()"]),
    (
        "plain",
        {"depth": 2, "solver": SolverChoice("highs")},
        [f"Heuristic(method=tree_search){HALF}", STRONG],
    ),
    (
        "huge",
        {"depth": 2},
        [f"Heuristic(method=tree_search){HALF}", "Restarts(method=tree_search), if unproved"],
    ),
    (
        "large",
        {},
        [f"QuickStart(){HALF}", f"ConflictSearch() with up to 200 rows wrong, or else {BOXES}"],
    ),
    ("huge", {}, [f"QuickStart(){HALF}", "ConflictSearch()"]),
    (
        "signs",
        {},
        [
            f"QuickStart(){HALF}",
            f"PartSearch({LIMITS}){FIRST}{FEW}",
            f"Heuristic(method=plane_search){HALF}{FEW}",
            STRONG + FEW,
            f"PartSearch({LIMITS}), for 90% of the time left{MANY}",
            f"Unconstrained(), for 70% of the time left{MANY}",
            f"Restarts(method=plane_search){MANY}",
        ],
    ),
    ("signs", {"start": "none"}, [f"{COLD_PARTS}{FIRST}{FEW}", STRONG + FEW, COLD_PARTS + MANY]),
    ("signs", {"solver": BUILTIN}, [f"QuickStart(){HALF}", f"PartSearch({LIMITS})"]),
    ("signs", {"solver": CBC}, [f"Heuristic(method=plane_search){HALF}", "Mip(strong on cbc)"]),
    ("few values", {"solver": BUILTIN}, [f"QuickStart(){HALF}", f"PartSearch({LIMITS}, cells=True)"]),
    ("one point", {"solver": CBC}, ["ConstantRule()"]),
]

REFUSALS = [
    ("plain", {"heuristic_only": True, "start": "none"}, "exclude each other"),
    ("plain", {"files": ProofFiles(checkpoint="state"), "depth": 2}, "a checkpoint is for one plane"),
    ("plain", {"solver": BUILTIN, "formulation": "lw"}, "does not go with a formulation"),
    ("plain", {"files": ProofFiles(certificate="proof"), "solver": CBC}, "a certificate needs the builtin"),
    ("plain", {"files": ProofFiles(checkpoint="state"), "heuristic_only": True}, "a heuristic-only run"),
    ("plain", {"formulation": "lw", "depth": 2}, "takes no depth"),
    ("plain", {"formulation": "rlp", "model_options": {"margin": 1}}, "has no option 'margin'"),
    ("plain", {"heuristic_only": True, "model_options": {"convex": 1}}, "has no option 'convex'"),
    ("signs", {"depth": 2}, "one plane only"),
    ("signs", {"files": ProofFiles(certificate="proof")}, "under side constraints has no certificate"),
    ("signs", {"heuristic": "paper"}, "without side constraints"),
    ("signs", {"formulation": "sps"}, "cannot honour side constraints"),
]


def planned(table, request, seconds=60):
    problem, choices = TABLES[table], Choices(**request)
    return [str(step) for step in plan(Question(problem, family_of(problem, choices)), choices, seconds)]


@pytest.mark.parametrize(("table", "request_", "steps"), PLANS, ids=str)
def test_a_request_gets_its_steps(table, request_, steps, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert planned(table, request_) == steps


@pytest.mark.parametrize(("table", "request_", "reason"), REFUSALS, ids=str)
def test_a_combination_is_refused(table, request_, reason):
    with pytest.raises(InputError, match=reason):
        planned(table, request_)


def test_a_cold_run_needs_more_wrong_rows_for_boxes():
    (search,) = planned("large", {"start": "none"})
    assert search.startswith("ConflictSearch(improve=False) with up to 1000 rows wrong")


def test_a_certificate_sends_a_tall_table_to_the_conflict_search():
    (search,) = planned("large", {"files": ProofFiles(certificate="proof"), "start": "given"})
    assert search.startswith("ConflictSearch(")
    assert "PartSearch" not in search


def test_the_heuristic_gets_all_the_time_if_no_model_could_be_built_in_half():
    assert planned("large", {"solver": CBC}, seconds=1) == [
        "SizedStart()",
        "Mip(strong on cbc)",
    ]
