"""The map file of an export: all that is needed, beside the table, to make a rule of a solution file.

A form is `[constant, {variable: factor}]`, a linear function of the file's variables.

- `formulation`: Its name.
- `question`: The table's `columns`, `features` and `labels` (negative first, as text); `missing`; the
  `rows` whose weight is not 1 and their `weights`; the `side` constraints; and `sha256`, of the rows as
  little-endian doubles, each followed by its class's position and its weight.
- `variables`, `integers`: The file's columns in order, and those that are whole.
- `objective`: A form. `counts_errors` says whether it is the weight of the wrong rows.
- `planes`: For each plane, the forms of its `weights` and `offset` in the table's units, towards the
  positive class; of `gives_positive`, 1 if it gives that class; and of `flags`, 0 for each model row that
  it holds.
- `home`: For each row of the table, its place among the `flags`, or -1 at weight 0.
- `polish`: `tree`, `region`, `widest`, or `none` to keep the solver's planes.
- `cutoff`: The errors that the cutoff row excludes, or null.
- `start`: The warm start as a rule, or null.

That is format 1. Format 2 has a `kind` in place of `planes`, and writes a plane as the forms of its
weights, then its offset.

- A `machine` has `classes`, a plane for each, and `flags`.
- A `tree` has its `options`; `splits`, each with a `plane` and its `usable` features; and `leaves`, each
  with forms that are 1 for the class that it `gives` and for its `rows`. Nodes are listed level by level,
  the lower side first.

Format 3 is either of those with one or both of two more keys, and is written only when one is needed.

- `products`: The quadratic part of the objective, as a list of `[variable, variable, factor]`.
- `edits`: What the user added to the model, and the problem's own linear constraints, such as a limit on a
  disparity. With them a solution's rule is checked by recounting. Each of the `limits` has a `name`, `terms`,
  and the ends `low` and `high`, which are null where there is none. The `objective` is null, or has a `name`,
  `terms`, a `constant` and a `sense`. The `terms` have factors for the `plane` (by place among the planes'
  weights and offsets), for `wrong` (by row of the table) and for other `variables` (by name), as lists of
  pairs, and the flags `is_internal` and `is_linear`. `formulations/kit/edits.py` explains each of them.

Format 4 is any of those with the key `prices`, and is written only for a model such as `hard_margin` whose
objective has not been replaced. The key holds the fields of `Prices` (see `prices.py`), by which the
objective is recounted from a solution's rule.
"""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.arrays import Table
from mipdisc.encoding import as_frame
from mipdisc.errors import InputError
from mipdisc.families import Family
from mipdisc.families.machines import Machines
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.families.planes import ConvexRegion, PlaneList, plane_or_tree
from mipdisc.files import PathLike, read_json, require_format
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.edits import Edits, Limit, OwnObjective, Terms
from mipdisc.formulations.kit.forms import Form, evaluate
from mipdisc.formulations.kit.link import link_of
from mipdisc.formulations.kit.readout import Readout
from mipdisc.formulations.kit.statement import limits_of
from mipdisc.prices import Prices
from mipdisc.problem import Problem, as_problem
from mipdisc.rule import Rule
from mipdisc.rule.base import BaseRule
from mipdisc.runs.engines.mip.handover import Handover
from mipdisc.runs.engines.mip.starts import reader_of

NEWEST_FORMAT = 4


@dataclass(frozen=True)
class ModelMap:
    formulation: str
    polish: str
    counts_errors: bool
    variables: list[str]
    integers: list[str]
    objective: Form
    readout: Readout
    cutoff: float | None
    start: BaseRule | None
    question: dict[str, Any]
    products: list[tuple[str, str, float]]
    edits: Edits
    prices: Prices | None

    def objective_at(self, values: Mapping[str, float]) -> float:
        quadratic = sum(q * values.get(i, 0.0) * values.get(j, 0.0) for i, j, q in self.products)
        return evaluate(self.objective, values) + quadratic

    def problem(self, X: Table | Problem, y: Any, options: Mapping[str, Any]) -> Problem:
        """The exported problem. Its columns, weights, side constraints and prices need not be given again."""
        if not isinstance(X, Problem) and y is not None:
            frame = as_frame(X, self.question["columns"])
            if absent := [name for name in self.question["columns"] if name not in frame.columns]:
                raise InputError(f"the table has no column {absent[0]!r}, which the exported model uses")
            remembered = self._options(y, len(frame))
            if options.get("class_weight") is not None:
                remembered.pop("sample_weight", None)  # the remembered weights include the classes'
            X, options = frame[self.question["columns"]], remembered | dict(options)
        problem = as_problem(X, y, **options)
        if _digest(problem) != self.question["sha256"]:
            raise InputError(
                "the table's rows, labels or weights are not those that the model was exported for"
            )
        if _side(problem) != self.question["side"]:
            raise InputError("the side constraints are not those that the model was exported with")
        return problem.restated(prices=self.prices)

    def _options(self, y: Any, rows: int) -> dict[str, Any]:
        question, side = self.question, self.question["side"]
        by_text = {str(label): label for label in pd.unique(np.asarray(y, dtype=object).ravel())}
        if any(text not in by_text for text in question["labels"]) or max(question["rows"] or [0]) >= rows:
            raise InputError("the table's rows or labels are not those that the model was exported for")
        labels = [by_text[text] for text in question["labels"]]
        options = side | {"positive": labels[1] if len(labels) == 2 else None, "missing": question["missing"]}
        options["max_error_rate"] = dict(zip(labels, side["max_error_rate"], strict=True))
        if question["rows"]:
            options["sample_weight"] = np.ones(rows)
            options["sample_weight"][question["rows"]] = question["weights"]
        return options


def map_of(model: Model, given: Handover, edits: Edits) -> dict[str, Any]:
    link, written = link_of(model), given.written
    problem, matrix = link.sample.problem, written.matrix
    counts_errors = link.formulation.counts_errors and not edits.objective
    costs = {
        name: cost * written.scale for name, cost in zip(matrix.names, matrix.costs.tolist(), strict=True)
    }
    weighted, forms = problem.weights != 1, _saved(written.readout)
    if matrix.quadratic.nnz:
        terms = matrix.quadratic.todok().items()
        products = [[matrix.names[i], matrix.names[j], float(q) * written.scale] for (i, j), q in terms]
        forms |= {"format": 3, "products": products}
    edits = replace(edits, limits=[*edits.limits, *limits_of(problem)])
    if edits.limits or edits.objective:
        forms |= {"format": 3, "edits": _saved_edits(reader_of(model, edits, written).edits)}
    if problem.prices and not edits.objective:
        forms |= {"format": 4, "prices": problem.prices.record()}
    return {
        "format": forms.pop("format"),
        "formulation": link.name,
        "polish": _polish_of(link.family) if link.formulation.counts_errors else "none",
        "counts_errors": counts_errors,
        "question": {
            "sha256": _digest(problem),
            "columns": [column.name for column in problem.columns],
            "features": problem.features,
            "labels": [str(label) for label in problem.labels],
            "missing": problem.missing,
            "rows": problem.row_numbers[weighted].tolist(),
            "weights": problem.weights[weighted].tolist(),
            "side": _side(problem),
        },
        "variables": matrix.names,
        "integers": [name for name, whole in zip(matrix.names, matrix.integer, strict=True) if whole],
        "objective": [
            matrix.lp.offset_ * written.scale,
            {name: cost for name, cost in costs.items() if cost},
        ],
        **forms,
        "cutoff": given.threshold,
        "start": given.start.to_dict() if given.start else None,
    }


def read_map(path: PathLike) -> ModelMap:
    document = read_json(path, "model map")
    require_format(document, "model map", NEWEST_FORMAT)
    try:
        plain = (
            "formulation",
            "polish",
            "counts_errors",
            "variables",
            "integers",
            "objective",
            "cutoff",
            "question",
        )
        return ModelMap(
            readout=_readout(document),
            start=Rule.from_dict(document["start"]) if document["start"] else None,
            edits=_edits(document["edits"]) if "edits" in document else Edits(),
            prices=Prices.from_record(document["prices"]) if "prices" in document else None,
            products=document.get("products", []),
            **{key: document[key] for key in plain},
        )
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is not a model map, as export writes beside a model: {error!r}") from error


def _polish_of(family: Family) -> str:
    if isinstance(family, PlaneList):
        return "region" if isinstance(family, ConvexRegion) else "tree"
    return "widest"


def _saved(readout: Readout) -> dict[str, Any]:
    """The readout's keys in a map file, with the oldest format that has them."""
    planes, rows, labels, home = readout.planes, readout.rows, readout.labels, readout.home
    if isinstance(readout.family, Machines):
        return {"format": 2, "kind": "machine", "classes": planes, "flags": rows[0], "home": home}
    if isinstance(readout.family, ObliqueTrees):
        return {
            "format": 2,
            "kind": "tree",
            "options": {name: np.array(value).item() for name, value in asdict(readout.family).items()},
            "splits": [{"plane": p, "usable": u} for p, u in zip(planes, readout.usable, strict=True)],
            "leaves": [{"gives": gives, "rows": placed} for gives, placed in zip(labels, rows, strict=True)],
            "home": home,
        }
    levels = [
        {"weights": plane[:-1], "offset": plane[-1], "gives_positive": label[0], "flags": flags}
        for plane, label, flags in zip(planes, labels, rows, strict=True)
    ]
    return {"format": 1, "planes": levels, "home": home}


def _readout(document: Mapping[str, Any]) -> Readout:
    """The reverse of `_saved`."""

    def each(key: str, part: str) -> list[Any]:
        return [entry[part] for entry in document[key]]

    home, kind = document["home"], document.get("kind")
    if kind == "machine":
        return Readout(Machines(), home, document["classes"], [document["flags"]])
    if kind == "tree":
        tree, planes, usable = (
            ObliqueTrees(**document["options"]),
            each("splits", "plane"),
            each("splits", "usable"),
        )
        return Readout(tree, home, planes, each("leaves", "rows"), each("leaves", "gives"), usable)
    planes = [[*level["weights"], level["offset"]] for level in document["planes"]]
    labels = [[form] for form in each("planes", "gives_positive")]
    family = plane_or_tree(len(planes))
    if document["polish"] == "region":  # its planes give the class that is outside
        family = ConvexRegion(len(planes), (not labels[0][0][0],))
    return Readout(family, home, planes, each("planes", "flags"), labels)


def _saved_edits(edits: Edits) -> dict[str, Any]:
    def saved(part: Limit | OwnObjective) -> dict[str, Any]:
        terms = {
            key: list(v.items()) if isinstance(v, dict) else v for key, v in part.terms._asdict().items()
        }
        finite = {key: None if v in (-math.inf, math.inf) else v for key, v in part._asdict().items()}
        return finite | {"terms": terms}

    return {"limits": list(map(saved, edits.limits)), "objective": edits.objective and saved(edits.objective)}


def _edits(saved: Mapping[str, Any]) -> Edits:
    """The reverse of `_saved_edits`."""

    def terms(part: Mapping[str, Any]) -> Terms:
        fields: dict[str, Any] = {k: dict(v) if isinstance(v, list) else v for k, v in part["terms"].items()}
        return Terms(**fields)

    limits = [
        Limit(
            each["name"],
            terms(each),
            -math.inf if each["low"] is None else each["low"],
            math.inf if each["high"] is None else each["high"],
        )
        for each in saved["limits"]
    ]
    goal = saved["objective"]
    return Edits(limits, goal and OwnObjective(goal["name"], terms(goal), goal["constant"], goal["sense"]))


def _digest(problem: Problem) -> str:
    table = np.column_stack([problem.X, problem.classes, problem.weights]) + 0.0
    return hashlib.sha256(table.astype("<f8").tobytes()).hexdigest()


def _side(problem: Problem) -> dict[str, Any]:
    constraints = problem.constraints
    return {
        "max_features": constraints.max_features,
        "signs": {
            name: sign
            for name, sign in zip(problem.features, constraints.signs.tolist(), strict=True)
            if sign
        },
        "integer_weights": constraints.integer_weights,
        "max_error_rate": list(constraints.max_error_rates),
    }
