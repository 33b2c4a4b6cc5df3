import json
import pickle

import numpy as np
import pandas as pd
import pytest

from mipdisc import InputError, MipdiscWarning, Plane, Rule
from mipdisc.encoding import Column
from tests import FIXTURES

PLAIN, ENCODED = FIXTURES / "rule-format-1.json", FIXTURES / "rule-format-2.json"
MACHINE, TREE = FIXTURES / "rule-format-3-machine.json", FIXTURES / "rule-format-3-tree.json"


def test_format_1_predicts_by_name_or_by_position():
    rule = Rule.load(PLAIN)
    assert rule.predict([[50, 11], [50, 2]]).tolist() == ["died", "survived"]
    shuffled = pd.DataFrame({"note": ["a", "b"], "nodes": [11, 2], "age": [50, 50]})
    assert rule.predict(shuffled).tolist() == ["died", "survived"]


def test_format_2_remembers_categories_and_medians():
    table = pd.DataFrame(
        {"debt": [6, 6, None, None, 3], "region": [None, "west", "south", "north", " south"]}
    )
    assert Rule.load(ENCODED).predict(table).tolist() == ["yes", "no", "yes", "no", "yes"]


def test_whole_codes_match_their_categories_as_floats_too():
    rule = Rule(("ward=2",), (Plane((1,), 0.5, "b"),), "a", (Column("ward", ("1", "2"), "1"),))
    assert rule.predict(pd.DataFrame({"ward": [1, 2, None]})).tolist() == ["a", "b", "a"]


def test_an_unseen_category_is_reported_and_counts_as_the_baseline():
    with pytest.warns(MipdiscWarning, match="'east' in row 0"):
        assert Rule.load(ENCODED).predict(pd.DataFrame({"debt": [6], "region": ["east"]})) == ["yes"]


@pytest.mark.parametrize("fixture", [PLAIN, ENCODED, MACHINE, TREE])
def test_a_rule_is_saved_as_it_was_loaded(fixture, tmp_path):
    rule = Rule.load(fixture)
    rule.save(tmp_path / "rule.json")
    assert json.loads((tmp_path / "rule.json").read_text()) == json.loads(fixture.read_text())
    assert pickle.loads(pickle.dumps(rule)) == rule


def test_a_row_on_the_plane_is_decided_on_its_decimals():
    assert 0.1 + 0.2 > 0.3
    rule = Rule(("a", "b"), (Plane((1, 1), 0.3, "above"),), "not")
    assert rule.predict([[0.1, 0.2], [0.1, 0.20000000000000004]]).tolist() == ["not", "above"]


def test_a_machine_decides_a_tie_on_its_decimals_for_the_first_class():
    rule = Rule.load(MACHINE)
    rows = [[0.1, 0.2], [0.1, 0.20000000000000004], [0.1, 1.1], [0.1, 1.2]]
    assert rule.predict(rows).tolist() == ["x", "y", "y", "z"]
    assert str(rule).splitlines()[-2:] == ["    z:", "        2*b - 1"]


def test_a_tree_sends_a_row_on_its_plane_below():
    rule, table = Rule.load(TREE), pd.DataFrame({"a": [None, 1, 0], "town": ["west", "west", "east"]})
    assert rule.predict(table).tolist() == ["x", "y", "z"]
    assert rule.shares(rule.transform(table), "xyz").tolist() == [[0.75, 0.25, 0], [0, 1, 0], [0, 0, 1]]
    assert "else:\n    if [town=west] > 0.5:\n        predict y\n    else:" in str(rule)


def test_the_first_plane_that_takes_a_row_labels_it():
    rule = Rule(("x",), (Plane((1,), 5, "a"), Plane((1,), 2, "b")), "a")
    assert rule.predict(np.array([[6], [3], [0]])).tolist() == ["a", "b", "a"]


def test_only_used_columns_are_needed():
    rule = Rule(("a", "b"), (Plane((0, 1), 0, 1),), 0)
    assert rule.predict(pd.DataFrame({"b": [1, -1]})).tolist() == [1, 0]
    with pytest.raises(InputError, match="no column 'b'"):
        rule.predict(pd.DataFrame({"a": [1]}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age,nodes", "not JSON"),
        ("[]", "no format number"),
        ('{"format": 5}', "upgrade"),
        ('{"format": 3, "kind": "forest"}', "unknown kind, 'forest'"),
        (MACHINE.read_text().replace('"z"', '"y"'), "label of its own"),
        (TREE.read_text().replace('"below": {"label": "z"}', '"below": 3'), "damaged"),
        (TREE.read_text().replace("0.75", "7"), "between 0 and 1"),
        ('{"format": 1, "features": []}', "lacks the key 'planes'"),
        (PLAIN.read_text().replace("0.02, ", ""), "needs 2 weights"),
        (PLAIN.read_text().replace("4.1", "NaN"), "finite"),
        (ENCODED.read_text().replace('"south", ', ""), "do not match"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(text, cause, tmp_path):
    (tmp_path / "rule.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        Rule.load(tmp_path / "rule.json")
