"""The checker of certificates, with its parts in `checker/`. It uses nothing of the searches."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, BinaryIO

from mipdisc.arrays import Table
from mipdisc.bounds import closes
from mipdisc.certificates.checker import NoConflictError, ProofError, whole
from mipdisc.certificates.checker.plane import Claim, check_plane
from mipdisc.certificates.checker.table import ExactTable
from mipdisc.certificates.checker.trees import Rules, check_trees
from mipdisc.display import amount, errors_text
from mipdisc.errors import InputError
from mipdisc.files import PathLike, require_format
from mipdisc.problem import Problem, as_problem


class CertificateError(InputError):
    """A certificate does not prove its claim about this table. The message names the cause."""


class InexactConflictError(CertificateError):
    """The rows of a conflict have no exact non-negative combination that is 0."""


@dataclass(frozen=True)
class Verdict:
    """What a certificate proves: no rule of a kind makes fewer errors than `lower_bound`.

    Attributes:
        errors: Those of the certificate's own rule.
        family: The kind of rule, such as "plane" or "SPS tree of depth 2".
    """

    lower_bound: float
    errors: float
    optimal: bool
    family: str = "plane"

    def __str__(self) -> str:
        if self.optimal:
            return (
                f"The proof holds: the rule makes {errors_text(self.errors)}, "
                f"and no {self.family} makes fewer."
            )
        return (
            f"The proof holds: no {self.family} makes fewer than {errors_text(self.lower_bound)}. "
            f"The rule makes {amount(self.errors)}, so it is not proved optimal."
        )


def verify(certificate: PathLike, X: Table | Problem, y: Any = None, **problem_options: Any) -> Verdict:
    """Check a certificate against a table, in exact arithmetic.

    Args:
        certificate: The file that `fit(..., certificate=)` wrote.
        X: The features, or a `Problem`.
        y: The labels, unless `X` is a `Problem`.
        **problem_options: Those of `Problem` that the fit was given, such as weights.

    Raises:
        CertificateError: The file is of another table, is damaged, or does not prove its bound.
        InputError: The problem has side constraints, of which a certificate says nothing.
    """
    problem = as_problem(X, y, **problem_options)
    if problem.constraints:
        raise InputError(
            "verify takes no side constraints: a certificate is about all planes, "
            "and does not show that its rule keeps them. Verify without them"
        )
    return check([certificate], problem, lambda: None)


def fingerprint(problem: Problem) -> str:
    """A digest of the rows, their classes and their weights, whatever these are called."""
    digest = hashlib.sha256("{}x{}".format(*problem.X.shape).encode())
    for numbers in (problem.X, problem.y == problem.y[0], problem.weights):
        digest.update((numbers + 0.0).astype("<f8", order="C", copy=False).data)
    return digest.hexdigest()


def check(parts: Iterable[PathLike | BinaryIO], problem: Problem, poll: Callable[[], None]) -> Verdict:
    """`verify`, on a certificate in parts. `poll` is called at every row and step, and may raise."""
    records = (record for part in parts for record in _records(part, poll))
    try:
        header: Any = next(records, {})
        _require_header(header, problem)
        table = ExactTable(problem, Fraction(header["unit"]), poll)
        bound, ticks = whole(header["bound"], 0), whole(header["ticks"], 1)
        claim = Claim(table, table.weights, table.constant, bound, ticks)
        family, errors = _follow(header, records, claim)
    except NoConflictError as error:
        raise InexactConflictError(str(error)) from None
    except ProofError as error:
        raise CertificateError(str(error)) from None
    except InputError:
        raise
    except RecursionError:
        raise CertificateError("the certificate is malformed: it is nested too deeply") from None
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise CertificateError(f"the certificate is malformed: {type(error).__name__}: {error}") from error
    proved = bound * table.unit
    optimal = closes(float(proved), float(errors), problem.unit)
    return Verdict(float(errors if optimal else proved), float(errors), optimal, family)


def _follow(header: dict[str, Any], records: Iterator[Any], claim: Claim) -> tuple[str, Fraction]:
    """Check the steps and the rule. Returns the kind of rule that they are about, and the rule's errors."""
    rule, family = header["rule"], "plane"
    if header["format"] == 1:
        check_plane(records, claim)
        if len(rule["planes"]) > 1:
            raise ProofError("the certificate's rule has more than one plane")
    wrong = list(claim.table.misclassified(rule))
    if header["format"] == 2:
        rules = Rules.of(header)
        check_trees(records, rules, claim)
        rules.require_member(rule, {leaf for leaf, _ in wrong}, claim.table)
        family = rules.name(claim.table)
    return family, sum((weight for _, weight in wrong), Fraction(0))


def _records(path: PathLike | BinaryIO, poll: Callable[[], None]) -> Iterator[Any]:
    try:
        with gzip.open(path) as lines:
            for line in lines:
                poll()
                yield json.loads(line)
    except EOFError as error:
        raise CertificateError(f"{path} is cut short") from error
    except (gzip.BadGzipFile, zlib.error, ValueError) as error:
        raise CertificateError(f"{path} is damaged, or is not a certificate: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _require_header(header: Any, problem: Problem) -> None:
    try:
        require_format(header, "certificate", newest=2)
    except InputError as error:
        raise CertificateError(str(error)) from error
    if header["table"] != fingerprint(problem):
        raise CertificateError(
            "the certificate was made for another table: the rows, labels or weights differ"
        )
