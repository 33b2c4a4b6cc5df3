"""Certificates: what the checker accepts, and the cause that it gives for what it refuses."""

import gzip
import json

import numpy as np
import pytest

import mipdisc
from mipdisc import CertificateError, InputError, MipdiscWarning
from mipdisc.runs.engines import certifying
from tests import FIXTURES
from tests.brute import best_plane, grid_table
from tests.search.harness import noisy_table

FIXTURE = FIXTURES / "certificate-1.gz"
ROWS = 110


@pytest.fixture(scope="module")
def proved(tmp_path_factory):
    problem, path = noisy_table(ROWS, 4), tmp_path_factory.mktemp("proof") / "proof"
    return problem, mipdisc.fit(problem, certificate=path, time_limit=None), path


def records_of(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def saved(records, path):
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    return path


def first(records, kind):
    return next(record for record in records[1:] if record[0] == kind and record[1])


def test_a_certificate_proves_the_optimum(proved):
    problem, result, path = proved
    verdict = mipdisc.verify(path, problem)
    assert (verdict.lower_bound, verdict.errors, verdict.optimal) == (result.errors, result.errors, True)
    assert (
        str(verdict) == f"The proof holds: the rule makes {result.errors} errors, and no plane makes fewer."
    )


def test_the_choice_of_positive_class_does_not_matter(proved):
    problem, _, path = proved
    assert mipdisc.verify(path, problem.X, problem.y, positive=False).optimal


def drop_a_leaf(records):
    records.remove(first(records, "leaf"))


def drop_the_last_step(records):
    records.pop()


def swap_a_row(records):
    conflict = first(records, "leaf")[1][0][1]
    conflict[-1] = max(set(range(1, ROWS + 1)) - set(map(abs, conflict)))


def raise_the_bound(records):
    records[0]["bound"] += 1


def count_a_conflict_twice(records):
    packing = first(records, "leaf")[1]
    packing.append(max(packing))


def drop_a_conflict(records):
    packing = first(records, "leaf")[1]
    packing.remove(max(packing))


def take_the_other_branch(records):
    first(records, "branch")[1] *= -1


def make_an_amount_negative(records):
    first(records, "leaf")[1][0][0] *= -1


def inflate_the_unit(records):
    records[0]["unit"] = 1.1


def repeat_the_tree(records):
    records += records[1:]


def fix_a_row_without_cause(records):
    records.insert(2, ["fix", [abs(literal) for literal in first(records, "leaf")[1][0][1]]])


def claim_a_later_format(records):
    records[0]["format"] = 3


@pytest.mark.parametrize(
    ("mutate", "cause"),
    [
        (drop_a_leaf, "does not apply|not free|does not reach|incomplete|free rows"),
        (drop_the_last_step, "incomplete"),
        (swap_a_row, "not a conflict"),
        (raise_the_bound, "does not reach the bound"),
        (count_a_conflict_twice, "more than its weight"),
        (drop_a_conflict, "does not reach the bound"),
        (take_the_other_branch, "does not apply|does not reach|free rows|more than its weight"),
        (make_an_amount_negative, "malformed"),
        (inflate_the_unit, "not a whole number"),
        (repeat_the_tree, "not one that the proof has left open"),
        (fix_a_row_without_cause, "not a conflict|free rows"),
        (claim_a_later_format, "upgrade"),
    ],
)
def test_an_altered_proof_is_refused(proved, tmp_path, mutate, cause):
    problem, _, path = proved
    records = records_of(path)
    mutate(records)
    with pytest.raises(CertificateError, match=cause):
        mipdisc.verify(saved(records, tmp_path / "altered"), problem)


def test_a_worse_rule_is_recounted(proved, tmp_path):
    problem, result, path = proved
    records = records_of(path)
    records[0]["rule"]["planes"] = []
    verdict = mipdisc.verify(saved(records, tmp_path / "altered"), problem)
    assert (verdict.lower_bound, verdict.optimal) == (result.errors, False)
    assert verdict.errors in (problem.y.sum(), (~problem.y).sum())


def test_a_file_cut_anywhere_is_refused(proved, tmp_path):
    problem, _, path = proved
    whole = path.read_bytes()
    for length in [*np.linspace(0, len(whole) - 1, 12, dtype=int), whole.index(b"\x1f\x8b\x08", 1)]:
        (tmp_path / "cut").write_bytes(whole[:length])
        with pytest.raises(CertificateError, match=r"cut short|incomplete|not a certificate"):
            mipdisc.verify(tmp_path / "cut", problem)


def test_other_files_are_refused(proved, tmp_path):
    (tmp_path / "table.csv").write_text("x,y\n1,2\n")
    with pytest.raises(CertificateError, match="not a certificate"):
        mipdisc.verify(tmp_path / "table.csv", proved[0])
    with pytest.raises(InputError, match=r"^cannot read"):
        mipdisc.verify(tmp_path / "absent", proved[0])


@pytest.mark.parametrize("changed", ["value", "label", "weight"])
def test_another_table_is_refused(proved, changed):
    problem, _, path = proved
    X, y, weights = problem.X.copy(), problem.y.copy(), np.ones(ROWS)
    X[5, 1] += 0.01 * (changed == "value")
    y[5] ^= changed == "label"
    weights[5] += changed == "weight"
    with pytest.raises(CertificateError, match="another table"):
        mipdisc.verify(path, X, y, sample_weight=weights)


def test_a_rules_labels_must_each_be_one_of_the_tables(tmp_path):
    X, path = [[0, 0], [1, 1], [0, 1], [1, 0]], tmp_path / "proof"
    mipdisc.fit(X, [1, 1, "1", "1"], certificate=path)
    assert mipdisc.verify(path, X, [1, 1, "1", "1"]).errors == 1
    with pytest.raises(CertificateError, match="not one of this table's"):
        mipdisc.verify(path, X, ["a", "a", "b", "b"])


def test_a_computed_column_is_not_certified(tmp_path):
    problem = noisy_table(40, 2)
    X = np.column_stack([problem.X, problem.X[:, 0] / 3])
    with pytest.warns(MipdiscWarning, match="not certified.*computed"):
        result = mipdisc.fit(X, problem.y, certificate=tmp_path / "proof")
    assert (result.status, result.certified) == ("optimal", False)
    with pytest.raises(CertificateError, match="exact arithmetic"):
        mipdisc.verify(tmp_path / "proof", X, problem.y)


def test_an_unchecked_certificate_is_not_called_certified(proved, tmp_path, monkeypatch):
    monkeypatch.setattr(certifying, "GRACE", -1e6)
    with pytest.warns(MipdiscWarning, match="mipdisc verify"):
        assert mipdisc.fit(proved[0], certificate=tmp_path / "proof").certified is False
    assert mipdisc.verify(tmp_path / "proof", proved[0]).optimal


def test_an_unwritable_path_is_refused_before_the_search(proved, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        mipdisc.fit(proved[0], certificate=tmp_path / "absent" / "proof")


def test_format_1_still_opens():
    X, y = grid_table(3, rows=24, levels=6)
    assert mipdisc.verify(FIXTURE, X, y).lower_bound == best_plane(X, y)


@pytest.mark.parametrize(
    "side",
    [{"max_features": 1}, {"signs": {"x0": "+"}}, {"integer_weights": 2}, {"max_error_rate": {1: 0.1}}],
)
def test_side_constraints_are_refused(proved, side):
    problem, _, path = proved
    with pytest.raises(InputError, match="no side constraints"):
        mipdisc.verify(path, problem.X, problem.y, **side)
    with pytest.raises(InputError, match="no side constraints"):
        mipdisc.verify(path, mipdisc.Problem(problem.X, problem.y, **side))
