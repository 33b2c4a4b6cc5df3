"""The `--plot` flag: what can be drawn is settled before the run, and drawn after it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mipdisc
from mipdisc.cli.inputs import LabelledTable
from mipdisc.cli.output import holding_warnings
from mipdisc.cli.progress import RunProgress, status_line
from mipdisc.errors import InputError, import_extra, require_choice
from mipdisc.files import replacing
from mipdisc.problem import Problem
from mipdisc.result import Result

KINDS = ("auto", "regions", "scores", "history", "tree", "features")
SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
MOST_LIMITS = 10  # the most feature limits that get a run of their own


def require_picture(path: Path) -> None:
    """Refuse, before a run, a picture that could not be drawn after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"--plot must end in one of {', '.join(SUFFIXES)}, not {path}")
    import_extra("matplotlib", "plot")


@contextmanager
def drawing_to(path: Path, size: tuple[float, float] = (7, 4.5), **layout: Any) -> Iterator[Any]:
    """Yield the Axes of a new figure, and write the figure to this file when the block ends."""
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=size, layout="constrained")
    yield figure.subplots(**layout)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=150, bbox_inches="tight")


@dataclass(frozen=True)
class Picture:
    path: Path
    kind: str
    labelled: LabelledTable
    problem: Problem
    options: dict[str, Any]

    def draw(self, result: Result, quiet: bool) -> None:
        with drawing_to(self.path) as ax:
            if self.kind == "features":
                mipdisc.plots.features(self._fewer_features(result, quiet), ax=ax)
            elif self.kind in ("regions", "scores"):
                getattr(mipdisc.plots, self.kind)(result, self.problem, ax=ax)
            else:
                getattr(mipdisc.plots, self.kind)(result, ax=ax)

    def _fewer_features(self, result: Result, quiet: bool) -> dict[int, Result]:
        """The result, and a run for each smaller limit; together those get the time limit once more."""
        most = self.problem.constraints.max_features or len(self.problem.columns)
        limits = range(1, min(most, MOST_LIMITS + 1))
        results = {most: result}
        options = self.options | {"time_limit": self.options["time_limit"] / max(1, len(limits))}
        with holding_warnings(), status_line(quiet) as show:
            for limit in limits:
                if any(earlier.status == "interrupted" for earlier in results.values()):
                    break
                problem = self.labelled.problem(max_features=limit)
                results[limit] = mipdisc.fit(problem, **options, progress=RunProgress(show, quiet))
                if results[limit].rule and options["warm_start"]:
                    options["warm_start"] = results[limit]
        return results


def plan_picture(
    path: Path | None, kind: str, labelled: LabelledTable, problem: Problem, options: dict[str, Any]
) -> Picture | None:
    require_choice("--plot-kind", kind, KINDS)
    if path is None:
        if kind != "auto":
            raise InputError("--plot-kind needs --plot FILE")
        return None
    require_picture(path)
    narrow = options["depth"] == 1 and all(len(column.features) <= 1 for column in problem.columns)
    few = len(problem.features) == 2 or (narrow and problem.constraints.max_features in (1, 2))
    flat, deep = few and len(problem.features) >= 2, options["depth"] > 1
    if len(problem.labels) > 2 and kind == "features":
        raise InputError("--plot-kind features is for two classes: choose regions, scores, tree or history")
    if kind == "auto":
        kind = "regions" if flat else "tree" if deep else "scores"
    if kind == "regions" and not flat:
        raise InputError("--plot-kind regions needs two features: pass --features A,B or --max-features 2")
    if kind in ("scores", "features") and deep:
        raise InputError(f"--plot-kind {kind} is for one plane: with --depth, choose tree or regions")
    if kind == "features" and (
        options["formulation"] not in (None, "strong") or options["heuristic"] != "walk"
    ):
        raise InputError("--plot-kind features needs the default formulation and heuristic")
    return Picture(path, kind, labelled, problem, options)
