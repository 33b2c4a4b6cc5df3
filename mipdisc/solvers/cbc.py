"""CBC, through the `cbc` program: the output of 2.10 and of the development version is understood."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from mipdisc.solvers.adapter import (
    CAN_INTERRUPT,
    INFINITE,
    NUMBER,
    SOLUTION,
    START,
    WHOLE,
    Adapter,
    Feature,
    Solution,
    SolveRequest,
    SolverStatus,
    Start,
    Termination,
    flags,
    program_version,
)

MAX_THREADS = 99  # the hundreds of this option choose a mode
_NUMBER = r"(-?\d[\d.e+-]*)"
_BOUND = re.compile(rf"^(?:Cbc0010I|Cbc0005I).*best possible {_NUMBER}|^Lower bound: +{_NUMBER}")
_ROOT = re.compile(rf"^Continuous objective value is {_NUMBER}")
_NODES = re.compile(r"^Cbc0010I After (\d+) nodes|^Enumerated nodes: +(\d+)")
# The development version's table: nodes, open nodes, depth, incumbent, its source, bound, gap and time.
_TREE_ROW = re.compile(rf"^\W*(\d+) +\d+ +\d+ +\S+ +(?:[A-Za-z].*? +)?{_NUMBER} +(?:\S+%|[—-]) +[\d.]+$")
_REFUSAL = re.compile(
    r"^No match for|^Short match for|^Multiple matches for|^Unrecognized parameter|"
    r"valid range is|is illegal for"
)
_TERMINATIONS = {  # the first that matches counts
    r"Result - Optimal solution found \(within gap|Cbc0011I Exiting as integer gap": Termination.GAP,
    r"Result - Optimal solution found": Termination.OPTIMAL,
    r"Optimal - objective value|\S+ Optimal \S+ Obj: \S+ +Iters:": Termination.OPTIMAL,  # a linear program
    r"Result - (Problem proven|Linear relaxation) infeasible": Termination.INFEASIBLE,
    r"Problem is infeasible|Pre-processing says infeasible": Termination.INFEASIBLE,
    r"Result - Stopped on time": Termination.TIME_LIMIT,
    r"Result - (Stopped on (node|solution) limit|.*ctrl-c)": Termination.OTHER_LIMIT,
    r"Result - |Problem is ": Termination.UNKNOWN,
}


def _spellings(names: str) -> str:
    """A pattern for names as CBC lists them: maxN(odes) stands for maxN, maxNo and so on."""
    parts = (name.removesuffix(")").partition("(") for name in names.split())
    return "|".join(stem + rest[:length] for stem, _, rest in parts for length in range(len(rest) + 1))


class Cbc(Adapter):
    name = "cbc"
    install = "install the cbc program: apt install coinor-cbc, or brew install cbc"
    layout = re.compile(r"(Optimal|Stopped|Infeasible|Integer infeasible|Unbounded).* objective value")
    features = frozenset({Feature.SOS})
    tolerance = 1e-5  # it prints some bounds to six digits
    cutoff_options = ("cuto", "inc")  # cutoff and increment, which CBC lets users shorten
    proves_when_late = False  # it can take a step that ran out of time for an infeasible one
    # Not here, among others: `seconds` and `maxIterations`, whose stop can read as "infeasible".
    harmless_options: ClassVar[Mapping[str, str]] = {
        _spellings("maxN(odes) maxSo(lutions) randomC(bcSeed) randomS(eed)"): WHOLE,
        _spellings("strong(Branching) trust(PseudoCosts) passF(easibilityPump)"): WHOLE,
        _spellings("ratio(Gap) allow(ableGap)"): NUMBER,
        _spellings("thread(s)"): r"\d\d?",
        _spellings("log(Level)"): "1",  # above, it prints the bounds of sub-MIPs as if they were its own
        _spellings("node(Strategy)"): r"hybrid|(up|down)?(fewest|depth)",
        _spellings(
            "heur(isticsOnOff) feas(ibilityPump) round(ingHeuristic) greedy(Heuristic) Rins presolve"
        ): "on|off",
        _spellings(
            "cuts(OnOff) preprocess clique(Cuts) flow(CoverCuts) gomory(Cuts) knapsack(Cuts) "
            "mixed(IntegerRoundingCuts) probing(Cuts) two(MirCuts) zero(HalfCuts)"
        ): "off",
    }

    def version(self) -> str | None:
        return program_version("cbc", "-quit", r"(?m)(?:Version:|^CBC) +(\S+)")

    def own_limit(self, seconds: float) -> float:
        """CBC saves its rule only as it stops, so where it cannot be asked to stop it gets time to spare."""
        return seconds if CAN_INTERRUPT else max(0.8 * seconds, seconds - 0.9)

    def command(self, request: SolveRequest) -> list[str]:
        options: dict[str, object] = {"timeMode": "elapsed", "ratioGap": request.gap}
        options["cutsOnOff"] = "off"  # its cuts cut off optima of big-M models
        options |= {"randomCbcSeed": request.seed + 1, "randomSeed": request.seed + 1}  # 0 means the clock
        if request.seconds is not None:
            options["sec"] = self.own_limit(request.seconds)
        if request.threads > 1:
            options["threads"] = min(request.threads, MAX_THREADS)
        if request.has_good_rule:
            options["heuristicsOnOff"] = "off"
        if request.has_start:
            options["mipstart"] = START
        arguments = flags(options | dict(request.options), "-")
        return ["cbc", request.model.name, *arguments, "-solve", "-solution", SOLUTION]

    def follow(self, line: str, status: SolverStatus) -> None:
        if found := _BOUND.match(line) or _ROOT.match(line):
            bound = float(found[found.lastindex or 1])
            status.bound = bound if abs(bound) < INFINITE else status.bound
        if found := _NODES.match(line):
            status.nodes = int(found[1] or found[2])
        if (found := _TREE_ROW.match(line)) and abs(bound := float(found[2])) < INFINITE:
            status.nodes, status.bound = int(found[1]), bound - 5e-4 * abs(bound)  # it has few digits
        if _REFUSAL.search(line):
            status.refusal = status.refusal or line
        said = next((end for pattern, end in _TERMINATIONS.items() if re.match(pattern, line)), None)
        # A search that restarted and then stopped at its gap goes on to call itself optimal.
        if said and (status.termination, said) != (Termination.GAP, Termination.OPTIMAL):
            status.termination, status.message = said, line.removeprefix("Result - ")

    def start_text(self, start: Start) -> str:
        return "".join(f"{j} {name} {value!r}\n" for j, (name, value) in enumerate(start.values.items()))

    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        heading, *lines = text.splitlines()
        if "nfeasible" in heading:
            return Solution("infeasible", None)
        if "no integer solution" in heading or heading.startswith("Unbounded"):
            return Solution("unfinished", None)
        fields = (line.removeprefix("**").split() for line in lines if line.strip())
        values = {name: float(value) for _, name, value, _ in fields}
        return Solution("optimal" if heading.startswith("Optimal -") else "unfinished", values)
