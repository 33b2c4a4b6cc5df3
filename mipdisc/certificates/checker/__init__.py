"""The parts of the checker of certificates. They work in whole numbers and fractions.

Read `plane.py` first, which specifies the steps for one plane. `trees.py` extends them to several planes, and
`table.py` holds the rows in exact arithmetic.
"""


class ProofError(Exception):
    """The certificate does not hold. `verification` passes the cause on to the user."""


class NoConflictError(ProofError):
    """The rows of a conflict have no exact non-negative combination that is 0."""


def whole(number: object, least: int) -> int:
    if type(number) is not int or number < least:
        raise ValueError(f"{number!r} is not a whole number of at least {least}")
    return number
