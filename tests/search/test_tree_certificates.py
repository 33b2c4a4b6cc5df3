"""Certificates for several planes: what the checker accepts, and why it refuses the rest."""

import pytest

import mipdisc
from mipdisc import CertificateError
from tests import FIXTURES
from tests.brute import best_plane, best_region, best_tree, grid_table
from tests.search.test_certificates import first, records_of, saved

FIXTURE = FIXTURES / "certificate-2.gz"
X, y = grid_table(4, rows=22, levels=8)


@pytest.fixture(scope="module")
def region(tmp_path_factory):
    path = tmp_path_factory.mktemp("region") / "proof"
    mipdisc.fit(X, y, depth=2, formulation="glen", solver="builtin", certificate=path, time_limit=None)
    return path


def test_format_2_still_opens():
    best = best_tree(X, y, 2)
    assert best < best_plane(X, y)
    for positive in (0, 1):
        assert str(mipdisc.verify(FIXTURE, X, y, positive=positive)) == (
            f"The proof holds: the rule makes {best:g} errors, and no SPS tree of depth 2 makes fewer."
        )


def test_a_regions_certificate_proves_the_optimum(region):
    verdict = mipdisc.verify(region, X, y)
    assert verdict.lower_bound == verdict.errors == min(best_region(X, y, 2, inside) for inside in (0, 1))
    assert verdict.family == "convex region of 2 planes"


def test_one_plane_is_still_written_in_format_1(tmp_path):
    mipdisc.fit(X, y, certificate=tmp_path / "proof")
    assert records_of(tmp_path / "proof")[0]["format"] == 1


@pytest.mark.parametrize("depth", [1, 2])
def test_a_bound_one_short_of_billions_of_errors_is_not_optimal(depth, tmp_path):
    rows, labels = [[x] for x in range(depth + 2)], [x % 2 for x in range(depth + 2)]
    weights = [2_000_000_000 + x for x in range(depth + 2)]
    result = mipdisc.fit(rows, labels, sample_weight=weights, depth=depth, certificate=tmp_path / "proof")
    assert (result.status, result.errors, result.certified) == ("optimal", 2_000_000_000, True)
    records = records_of(tmp_path / "proof")
    records[0]["bound"] = int(1_999_999_999 / records[0]["unit"])
    verdict = mipdisc.verify(saved(records, tmp_path / "lower"), rows, labels, sample_weight=weights)
    assert (verdict.lower_bound, verdict.optimal) == (1_999_999_999, False)


def second_shape(records):
    return [place for place, record in enumerate(records) if place and record[0] == "shape"][1]


def raise_the_bound(records):
    records[0]["bound"] += 1


def drop_a_shape(records):
    del records[second_shape(records) :]


def drop_every_step(records):
    del records[1:]


def repeat_a_shape(records):
    records[second_shape(records) :] = records[1 : second_shape(records)]


def swap_the_shapes(records):
    place = second_shape(records)
    records[1], records[place] = records[place], records[1]


def drop_the_last_step(records):
    records.pop()


def drop_the_forced_rows(records):
    records[1:] = [record for record in records[1:] if record[0] != "force"]


def force_another_row(records):
    conflict = first(records, "force")[2]
    conflict[-1] = max(set(range(1, len(y) + 1)) - set(map(abs, conflict)))


def void_a_cone_that_has_planes(records):
    first(records, "force")[0] = "void"


def swap_the_children(records):
    split = first(records, "split")
    split[3], split[4] = split[4], split[3]


def merge_the_children(records):
    split = first(records, "split")
    split[4] = split[3]


def split_on_a_level_that_is_not_there(records):
    first(records, "split")[1] = 2


def set_a_subtree_aside(records):
    records.insert(records.index(first(records, "split")), ["part", 10**6, [[1]]])


def restart_at_the_end(records):
    records.append(["restart"])


def claim_a_deeper_family(records):
    records[0]["depth"] = 3


def claim_the_other_family(records):
    was_region = records[0]["inside"]
    records[0] |= (
        {"family": "sps", "inside": []} if was_region else {"family": "region", "inside": [True, False]}
    )


def add_a_plane_to_the_rule(records):
    records[0]["rule"]["planes"] *= 3


def relabel_the_first_plane(records):
    plane = records[0]["rule"]["planes"][0]
    plane["label"] = 1 - plane["label"]


FALSE = "not reach|more than its weight|does not apply|free rows|not free|left open|not a conflict"


@pytest.mark.parametrize("family", ["sps", "region"])
@pytest.mark.parametrize(
    ("mutate", "cause"),
    [
        (raise_the_bound, "does not reach the bound"),
        (drop_a_shape, "leaves a shape out"),
        (drop_every_step, "leaves a shape out"),
        (repeat_a_shape, "repeated"),
        (swap_the_shapes, FALSE),
        (drop_the_last_step, "leaves a node open"),
        (drop_the_forced_rows, FALSE),
        (force_another_row, FALSE),
        (void_a_cone_that_has_planes, "free rows"),
        (swap_the_children, FALSE),
        (merge_the_children, "two open nodes"),
        (split_on_a_level_that_is_not_there, "malformed"),
        (set_a_subtree_aside, "left open"),
        (restart_at_the_end, "leaves a node open|left open"),
        (claim_a_deeper_family, "not one of the family's"),
        (claim_the_other_family, FALSE),
        (add_a_plane_to_the_rule, "rule is no"),
        (relabel_the_first_plane, "rule is no"),
    ],
)
def test_an_altered_proof_is_refused(family, mutate, cause, region, tmp_path):
    records = records_of(region if family == "region" else FIXTURE)
    mutate(records)
    with pytest.raises(CertificateError, match=cause):
        mipdisc.verify(saved(records, tmp_path / "altered"), X, y)
