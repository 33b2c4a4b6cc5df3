"""How a forecast divides the work between the main proof and the rising bound, and what the user is told.

The main proof would show that the incumbent is optimal. The rising bound comes from cheaper proofs of lower
cutoffs, and is what the user gets if the main proof does not finish.
"""

import math

from mipdisc.deadline import Deadline

YEAR = 365 * 86_400
OUT_OF_REACH = "A proof looks out of reach{}, so the time is shared between a better rule and a better bound."

# The rising bound's share of the work, by when the main proof is expected.
IN_THIS_RUN, IN_A_LATER_RUN, UNKNOWN, NEVER = 1 / 32, 1 / 8, 1 / 2, 15 / 16


class Allocation:
    """Whether the main proof is likely to finish. If it is not, the user is told once."""

    def __init__(self, deadline: Deadline, *, resumable: bool) -> None:
        self.deadline, self.resumable = deadline, resumable
        self.bound_share = IN_THIS_RUN
        self.expected: float | None = None  # the main proof's nodes in all
        self.out_of_reach = self.told = False

    def revise(self, seconds: float, expected: float | None) -> None:
        """Take in a forecast. If it was cut short, `expected` is None and `seconds` is an underestimate."""
        self.expected = expected
        if seconds <= min(2 * self.deadline.remaining, YEAR):
            self.bound_share = IN_THIS_RUN
        else:
            self.bound_share = IN_A_LATER_RUN if self.resumable and seconds <= YEAR else NEVER
        self.out_of_reach = False
        if expected is None:
            self.bound_share = max(self.bound_share, UNKNOWN)
            self.give_up()
        elif self.bound_share == NEVER:
            self.give_up(f" (it would take {_duration(seconds)})")
        elif self.bound_share == IN_A_LATER_RUN:
            self._say(
                f"A proof would take {_duration(seconds)}. Run this again to go on from the checkpoint."
            )

    def give_up(self, reason: str = "") -> None:
        self.out_of_reach = True
        self._say(OUT_OF_REACH.format(reason))

    def done(self, nodes: int) -> float | None:
        """The estimated share of the main proof that these nodes are."""
        return min(nodes / self.expected, 0.99) if self.expected and not self.out_of_reach else None

    def _say(self, message: str) -> None:
        if not self.told:
            self.deadline.log.report(message=message)
        self.told = True


def _duration(seconds: float) -> str:
    if seconds > 100 * YEAR:
        return "centuries"
    units = (("years", YEAR), ("days", 86_400), ("hours", 3_600), ("minutes", 60))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"about {math.ceil(seconds / size)} {name}"
