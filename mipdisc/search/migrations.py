"""Checkpoints of formats 1 and 2, turned into format 3, which `checkpoints.py` specifies.

Format 1 is the conflict search without side constraints. Its bounds and cutoffs leave out what equal rows of
opposite class cost. Its state has `table`; `certifying`, for whether steps are recorded; `planes`, the best
rule's weights and offset, towards either class; `bound`; and `proofs`. A proof is as in format 3, but it may
be null, it counts its own `nodes`, and `steps` and `written` name its one file.

Format 2 is the search of `subsets/`. Its state has `table`; `question`, which includes `first_is_positive`;
`plane`, the best rule's weights towards the positive class and its offset, or null; `proved`, the bound;
`nodes`; and `main` and `scheduled`, which are null or a proof's `cutoff`, `work` and `open` nodes. Those
refer to the state's `records` and `merges`, as `subsets/saving.py` specifies.
"""

from mipdisc.geometry.conditioning import condition
from mipdisc.geometry.rows import Rows
from mipdisc.search.space import Json
from mipdisc.search.state import SearchState
from mipdisc.search.ticks import proved_by


def migrated(number: int, saved: Json, state: SearchState) -> dict[str, Json]:
    """The state of a checkpoint of this format, in format 3."""
    if number > 2:
        return dict(saved)
    new = (
        _from_format_1(saved, float(state.rows.lost.sum()))
        if number == 1
        else _from_format_2(saved, state.step)
    )
    if _has_nearly_dependent_columns(state.rows):
        state.deadline.log.warn(
            "Only the checkpoint's rule was kept. Some columns are nearly dependent, and the version that "
            "wrote the checkpoint could prove a false bound on such a table."
        )
        new["tracks"] = {}
    return new


def _has_nearly_dependent_columns(rows: Rows) -> bool:
    rebasing = condition(rows.points, rows.signs)[0] if len(rows) else None
    return bool(rebasing and any(len(terms) > 1 for terms in rebasing.combinations.values()))


def _from_format_1(saved: Json, lost: float) -> dict[str, Json]:
    proofs = {
        name: proof
        | {
            "cutoff": proof["cutoff"] + lost,
            "bound": None if proof["bound"] is None else proof["bound"] + lost,
            "steps": [[proof["steps"], proof["written"]]] if proof["steps"] else [],
        }
        for name, proof in saved["proofs"].items()
        if proof
    }
    return {
        "question": {},
        "first_is_positive": None,
        "rules": [[[*plane, gives]] for plane in saved["planes"] for gives in (True, False)],
        "nodes": proofs["main"]["nodes"] if "main" in proofs else 0,
        "tracks": {
            "conflicts": {"bound": saved["bound"] + lost, "recording": saved["certifying"], "proofs": proofs}
        },
    }


def _from_format_2(saved: Json, step: float) -> dict[str, Json]:
    question = dict(saved["question"])
    first_is_positive = question.pop("first_is_positive")
    limits = (question["max_features"], question["integer_weights"], *question["signs"])
    is_constrained = any(limits) or min(question["max_error_rates"]) < 1
    proofs = {
        name: {
            "cutoff": proof["cutoff"],
            "bound": proved_by(proof["cutoff"], step),
            "branching": True,
            "work": proof["work"],
            "steps": [],
            "open": {
                "open": proof["open"],
                "records": saved["records"],
                "merges": saved["merges"],
                "column_of": question["column_of"],
            },
        }
        for name, proof in (("main", saved["main"]), ("rung", saved["scheduled"]))
        if proof
    }
    return {
        "question": question if is_constrained else {},
        "first_is_positive": first_is_positive,
        "rules": [[[*saved["plane"], first_is_positive]]] if saved["plane"] else [],
        "nodes": saved["nodes"],
        "tracks": {
            "boxes": {"bound": proved_by(saved["proved"], step), "recording": False, "proofs": proofs}
        },
    }
