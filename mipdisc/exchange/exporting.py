"""`export`: a model as a file for any solver, with a start file and the map back."""

from contextlib import ExitStack
from pathlib import Path

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError, require_choice
from mipdisc.exchange.layouts import LAYOUTS
from mipdisc.exchange.model_map import map_of
from mipdisc.files import PathLike, json_bytes, replacing
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.link import current_edits, link_of
from mipdisc.result import Result
from mipdisc.rule import Rule
from mipdisc.runs.engines.mip.handover import hand_over
from mipdisc.runs.engines.mip.starts import has_default_margin, make_room, set_margin
from mipdisc.runs.outcome import raise_warnings
from mipdisc.runs.question import WARM_MODES, Question


def export(
    model: Model,
    path: PathLike,
    *,
    warm_start: Result | Rule | None = None,
    solver: str = "highs",
    warm_mode: str = "auto",
) -> list[Path]:
    """Write a model from `build` as an .lp or .mps file, and return the paths of all the files written.

    `PATH.map.json` lets `read_solution` turn a solver's solution file into a recounted rule.

    Args:
        model: The Pyomo model, with any constraints that you added.
        path: Ends in .lp or .mps.
        warm_start: A rule, or a result that has one. It is written to `PATH.start.sol`.
        solver: Whose layout the start file has: "highs", "cbc", "glpk", "scip", "gurobi", "cplex", or
            "plain" for a list of names and values. It need not be installed.
        warm_mode: "cutoff" adds the row that admits only better rules, in place of the start file.
    """
    link, target, deadline = link_of(model), Path(path), Deadline()
    require_choice("solver", solver, ("auto", *LAYOUTS))
    layout = LAYOUTS["highs" if solver == "auto" else solver]
    require_choice("warm_mode", warm_mode, WARM_MODES)
    if target.suffix.lower() not in (".lp", ".mps"):
        raise InputError(f"cannot export to {target}: the name must end in .lp or .mps")
    if link.formulation.is_lazy:
        raise InputError(
            f"{link.name} gets its conflicts while it is solved, so a file cannot hold it: export strong"
        )
    if warm_mode == "cutoff" and warm_start is None:
        raise InputError("a cutoff needs a warm start, whose errors it is taken from")
    start = Question(link.sample.problem, link.family).start_from(warm_start, deadline.log)
    edits = current_edits(model)
    paths, start_path = [target, Path(f"{target}.map.json")], Path(f"{target}.start.sol")
    with ExitStack() as files:
        if start and warm_mode != "cutoff" and has_default_margin(model, edits):
            files.callback(set_margin, model, model.margin.value)
            start = make_room(model, edits, start)
        model_file = files.enter_context(replacing(target))
        given = hand_over(model, model_file, start, warm_mode, deadline, edits, exporting=True)
        files.enter_context(replacing(paths[1])).write_bytes(json_bytes(map_of(model, given, edits)))
        if given.values and given.mode == "start":
            paths.append(start_path)
            text = layout.start_text(given.written.matrix.start(given.values))
            files.enter_context(replacing(start_path)).write_text(text, encoding="utf-8")
        elif given.start and given.mode is None:
            deadline.log.warn(
                "No start file was written: this model's sign, face, margin or big-M excludes the rule."
            )
    if start_path not in paths:
        start_path.unlink(missing_ok=True)  # it was an earlier model's, and GLPK believes a start unchecked
    raise_warnings(deadline.log)
    return paths
