"""The SQL of every kind of rule, run in SQLite, DuckDB, PostgreSQL and MariaDB, against `predict`."""

import itertools
import math
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pymysql
import pytest

from mipdisc import InputError, Plane, Rule
from mipdisc.encoding import Column
from mipdisc.rule.card import Card, Line, Risk, digest_of
from mipdisc.rule.condition import COMPARISONS, Condition
from tests import databases
from tests.command import refusal, run

pytestmark = pytest.mark.filterwarnings("ignore:.*never saw")
TENTHS = pd.DataFrame(itertools.product(np.arange(-5, 6) / 10, repeat=3), columns=list("abc"))
ODD = ['a "b"` \\', "it\\'s; --", "größe %s ? /*", "select"]
REFUSALS = (sqlite3.OperationalError, duckdb.Error, psycopg.Error, pymysql.Error)
OPENERS = {
    "sqlite": lambda: closing(sqlite3.connect(":memory:")),
    "duckdb": lambda: duckdb.connect(config={"threads": 1}),
    "postgres": databases.postgresql,
    "mysql": databases.mariadb,
}
TYPES = {"b": "BOOLEAN", "i": "BIGINT", "f": "DOUBLE PRECISION", "O": "TEXT"}


class Database:
    def __init__(self, name, connection):
        self.name, self.cursor = name, connection.cursor()

    def fill(self, frame, declared=None):
        """Make the table t. In a column of objects a NaN is stored, and in a column of floats it is NULL."""
        quote, mark = "`" if self.name == "mysql" else '"', "?" if self.name in ("sqlite", "duckdb") else "%s"
        columns = [
            f"{quote}{name.replace(quote, 2 * quote)}{quote} {declared or TYPES[cells.dtype.kind]}"
            for name, cells in frame.items()
        ]
        self.cursor.execute("DROP TABLE IF EXISTS t")
        self.cursor.execute(f"CREATE TABLE t(place INTEGER, {', '.join(columns)})")
        cells = frame if declared else frame.astype(object).where(frame.notna(), None)
        rows = [(place, *row) for place, row in enumerate(cells.to_numpy(dtype=object).tolist())]
        marks = f"({', '.join([mark] * len(rows[0]))})"
        values = [cell for row in rows for cell in row]
        self.cursor.execute(f"INSERT INTO t VALUES {', '.join([marks] * len(rows))}", values)

    def select(self, expression):
        self.cursor.execute(f"SELECT {expression} FROM t ORDER BY place")
        return [value for (value,) in self.cursor.fetchall()]

    def __call__(self, rule, frame, gives="label", declared=None, portable=True):
        """What this database's dialect gives. The default must give the same or, if not `portable`, fail."""
        self.fill(frame, declared)
        own = self.select(rule.to_sql(gives, self.name))
        if portable and self.name != "mysql":
            assert self.select(rule.to_sql(gives)) == own
        else:
            with pytest.raises(REFUSALS, match="use the dialect mysql" if self.name == "mysql" else None):
                self.select(rule.to_sql(gives))
        return own

    def refuses(self, rule, frame, declared=None):
        self.fill(frame, declared)
        for dialect in (None, self.name):
            with pytest.raises(REFUSALS):
                self.select(rule.to_sql(dialect=dialect))


@pytest.fixture(params=list(OPENERS), scope="module")
def query(request):
    with OPENERS[request.param]() as connection:
        yield Database(request.param, connection)


def card_of(column, *conditions):
    lines = tuple(Line(condition, 2**k) for k, condition in enumerate(conditions))
    return Card(lines, 1, ("no", "yes"), (Risk(0, 1, 0, 0.1), Risk(1, 1, 1, 0.9)), (column,))


def objects(name, cells):
    return pd.DataFrame({name: pd.Series(cells, dtype=object)})


def planes_of_every_kind(rng, features, labels):
    def plane():
        weights = rng.integers(-7, 8, len(features)) / 10
        return {"weights": weights.tolist(), "offset": int(rng.integers(-9, 10)) / 100}

    leaves = [{"label": label} for label in labels]
    fork = plane() | {"above": leaves[0], "below": leaves[1]}
    kinds = [
        {"format": 2, "planes": [plane() | leaves[0], plane() | leaves[1]], "otherwise": labels[2]},
        {"format": 3, "kind": "machine", "classes": [plane() | leaf for leaf in leaves]},
        {
            "format": 3,
            "kind": "tree",
            "root": plane() | {"above": fork, "below": fork | plane() | {"above": leaves[2]}},
        },
    ]
    return [kind | {"features": list(features)} for kind in kinds]


@pytest.mark.parametrize("seed", range(2))
def test_rows_exactly_on_planes_of_decimal_weights(query, seed):
    for document in planes_of_every_kind(np.random.default_rng(seed), "abc", [0, 1, 2]):
        rule = Rule.from_dict(document)
        assert query(rule, TENTHS) == rule.predict(TENTHS).tolist()


def test_plain_floating_point_would_not_agree(query):
    rule = Rule(("a", "b", "c"), (Plane((0.1, 0.2, 0.3), 0.06, True),), False)
    query.fill(TENTHS)
    naive = query.select("0.1 * a + 0.2 * b + 0.3 * c > 0.06")
    assert naive != query(rule, TENTHS) == rule.predict(TENTHS).tolist()


@pytest.mark.parametrize(
    ("weight", "offset"), [(0.1, 0.03), (-0.7, 0.21), (3, 1), (-3, 2), (1e-7, 12345.678)]
)
def test_a_plane_on_one_column_agrees_to_the_last_bit(query, weight, offset):
    rule, edge = Rule(("x",), (Plane((weight,), offset, "up"),), "down"), offset / weight
    frame = pd.DataFrame({"x": edge + math.ulp(edge) * np.arange(-3, 4)})
    assert query(rule, frame) == rule.predict(frame).tolist()
    assert set(rule.predict(frame)) == {"up", "down"}


@pytest.mark.parametrize("seed", range(2))
def test_gaps_categories_and_odd_names(query, seed):
    rng, kinds = np.random.default_rng(seed), ("plain", "o'clock", "é\n%", '"\\')
    columns = [
        Column(ODD[0], fill=0.1, marks_gaps=seed > 0),
        Column(ODD[1], kinds, "o'clock", marks_gaps=seed > 0),
        Column(ODD[2], ("only",)),
        Column(ODD[3]),
    ]
    cells = [
        [0.3, -0.2, None],
        [*kinds, " o'clock\r", "O'Clock", "e\n%", "", "NA", "e\u0301\n%", "new", None],
        ["only"],
        [-1, 0, 1],
    ]
    frame = pd.DataFrame(itertools.product(*cells), columns=ODD)
    saved = {"columns": [vars(column) for column in columns]}
    for document in planes_of_every_kind(rng, [name for c in columns for name in c.features], ODD[:3]):
        rule = Rule.from_dict(document | saved)
        assert query(rule, frame) == rule.predict(frame).tolist()


def test_a_gap_that_predict_refuses_gives_null(query):
    rule = Rule(("a", "b"), (Plane((1, 0), 0, "up"),), "down")
    assert query(rule, pd.DataFrame({"a": [1, None, -1], "b": None})) == ["up", None, "down"]


@pytest.mark.parametrize(
    ("categories", "cells"),
    [
        *itertools.product(
            [("1", "2", "20", "2.5"), ("1.0", "2.0", "20.0", "2.50")],
            [
                [1, 2, 20, 200],
                [1.0, 2.0, 2.5, 20.0],
                ["2", "2.0", "2.00", "2,0", "02", "20", "2.500", "2.05"],
            ],
        ),
        (("1", "2", "2.0", "1.10", "1.1"), ["2", "2.0", "2.00", "1.1", "1.10", "1.100"]),
        (("False", "True"), [True, False]),
    ],
)
def test_a_category_matches_in_every_spelling(query, categories, cells):
    column, frame = Column("grade", categories), pd.DataFrame({"grade": cells})
    planes = [Plane(weights, 0.5, k) for k, weights in enumerate(np.eye(len(categories) - 1), 1)]
    rule = Rule(column.features, planes[::-1], 0, (column,))
    assert query(rule, frame) == rule.predict(frame).tolist()


def test_the_widest_rule_and_a_constant_one(query):
    width = 1000 if query.name == "sqlite" else 90  # only SQLite's limit on depth is within reach
    rng, names = np.random.default_rng(0), [f"x{j}" for j in range(width)]
    rule = Rule(names, (Plane(rng.normal(size=width), 0, 1),), "none")
    frame = pd.DataFrame(rng.normal(size=(9, width)), columns=names)
    assert query(rule, frame) == [str(label) for label in rule.predict(frame)]
    assert query(Rule(("a",), (), -1), TENTHS[:2]) == [-1, -1]


def test_a_cards_label_score_and_risk(query):
    number, text = ODD[:2]
    conditions = [Condition(number, test, 0.1, gap) for test in COMPARISONS for gap in (False, True)]
    conditions += [Condition(name, test) for name in (number, text) for test in ("missing", "known")]
    conditions += [Condition(text, "in", ["it's", "2"], gap) for gap in (False, True)]
    lines = tuple(Line(condition, k + 1) for k, condition in enumerate(conditions))
    risks = (Risk(0, 1, 0, 0.01), Risk(70, 1, 1, 2 / 3))
    card = Card(
        lines,
        50,
        ("no", "it's"),
        risks,
        (Column(number), Column(text, ("b", "it's", "2"))),
        risk_digest=digest_of(lines),
    )
    cells = itertools.product([0, 0.1, 0.2, None], ["b", "it's ", "2.0", "new", " ", "NA", None])
    later = pd.DataFrame(cells, columns=[number, text])
    assert set(card.predict(later)) == set(card.labels)
    assert query(card, later) == card.predict(later).tolist()
    assert query(card, later, "score") == card.totals(later).tolist()
    assert list(map(float, query(card, later, "risk"))) == pytest.approx(card.risks(later), abs=1e-15)


@pytest.mark.parametrize("declared", ["FLOAT4", "DOUBLE PRECISION", "DECIMAL(20, 10)", "TEXT"])
def test_a_value_on_a_cut_stays_there_in_every_type(query, declared):
    values = [0.1, 0.3, 0.7, -1.1, 0.0, 12345.67, 0.12345678, 1234567.9, 0.0000254]
    card = card_of(Column("x"), *(Condition("x", test, v) for v in values for test in (">", ">=")))
    frame = objects("x", list(map(str, values)) if declared == "TEXT" else values)
    assert query(card, frame, "score", declared) == card.totals(frame).tolist()


def test_planes_in_single_precision(query):
    for document in planes_of_every_kind(np.random.default_rng(0), "abc", [0, 1, 2]):
        rule = Rule.from_dict(document)
        assert query(rule, TENTHS, declared="FLOAT4") == rule.predict(TENTHS.astype("float32")).tolist()


def test_boolean_columns(query):
    frame, plane = objects("new", [True, False, None]), Rule(("new",), (Plane((1,), 0.5, 1),), 0)
    card = card_of(Column("new"), Condition("new", "=", True), Condition("new", "=", False))
    assert query(card, frame, "score", "BOOLEAN") == [1, 2, 0]
    assert query(plane, frame, declared="BOOLEAN", portable=query.name != "postgres") == [1, 0, None]
    assert query(plane, objects("new", ["TRUE", "false"])) == [1, 0]


def test_a_stored_nan_is_a_gap_and_infinity_is_a_number_only_on_a_card(query):
    if query.name == "mysql":
        pytest.skip("MySQL can store neither")
    card = card_of(Column("x"), Condition("x", ">", 5), Condition("x", "<=", -5), Condition("x", "missing"))
    frame = objects("x", [-math.nan, math.inf, -math.inf, 0.0])
    assert query(card, frame, "score", "DOUBLE PRECISION") == card.totals(frame).tolist() == [4, 1, 2, 0]
    plane = Rule(("x",), (Plane((1,), 5, 1),), 0)
    assert query(plane, frame[:1], declared="DOUBLE PRECISION") == [None]
    query.refuses(plane, frame[1:], "DOUBLE PRECISION")


def test_the_blanks_of_an_imported_file_are_gaps(query):
    frame = objects("x", ["", " ", "NA", "n/a", "NaN", "?", None, " -7 ", "+1.5e1", ".5", "9.", "-2E-3"])
    card = card_of(Column("x"), Condition("x", "<=", 1), Condition("x", ">", 1, or_missing=True))
    assert query(card, frame, "score") == card.totals(frame).tolist()
    filled = Rule(("x",), (Plane((1,), 1, 1),), 0, (Column("x", fill=3.0),))
    assert query(filled, frame) == filled.predict(frame).tolist()
    assert query(Rule(("x",), filled.planes, 0), frame) == [None] * 7 + [0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    "cell", ["many", "1,5", "$5", "7 kg", "10-14", "65+", "1.2.2024", "-", ".", "e5", "--5"]
)
def test_text_among_numbers_is_an_error(query, cell):
    query.refuses(Rule(("x",), (Plane((1,), 1, 1),), 0), objects("x", ["1", cell]))
    query.refuses(card_of(Column("x"), Condition("x", ">", 0)), objects("x", ["1", cell]))


@pytest.mark.parametrize("name", ["debt", "Debt ratio", "2019", "na", "true", "own", *ODD[:2]])
def test_an_absent_column_is_an_error(query, name):
    text = Column(name, ("own", "rent"))
    query.refuses(Rule((name,), (Plane((1,), 1, 1),), 0), objects("other", ["1"]))
    query.refuses(Rule(text.features, (Plane((1,), 0.5, 1),), 0, (text,)), objects("other", ["1"]))
    query.refuses(card_of(text, Condition(name, "in", ["rent"])), objects("other", ["1"]))


def test_a_column_may_hold_its_own_name(query):
    card = card_of(Column("smoker", ("smoker", "never")), Condition("smoker", "in", ["smoker"]))
    assert query(card, objects("smoker", ["never", "smoker"])) == ["no", "yes"]
    rule = Rule(("1",), (Plane((1,), 1.5, 1),), 0)
    assert query(rule, pd.DataFrame({"1": [2.5, 1.0, 0.5]})) == [1, 0, 0]


def test_a_collation_that_ignores_case_does_not_merge_categories(query):
    if query.name == "postgres":
        pytest.skip("its collations that ignore case need ICU")
    card = card_of(Column("grade", ("a", "A")), Condition("grade", "in", ["A"]))
    query.fill(objects("grade", ["a", "A"]), "TEXT" if query.name == "mysql" else "TEXT COLLATE NOCASE")
    assert query.select(card.to_sql(dialect=query.name)) == ["no", "yes"]


def test_labels_stay_text_whatever_the_database_makes_of_backslashes(query):
    modes = {
        "postgres": ["SET standard_conforming_strings = off", "RESET standard_conforming_strings"],
        "mysql": ["SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'", "SET sql_mode = DEFAULT"],
    }
    labels = ["C:\\new\\", "\\' OR ''='"]
    rule, frame = Rule(("x",), (Plane((1,), 0, labels[1]),), labels[0]), pd.DataFrame({"x": [0, 1]})
    assert query(rule, frame) == labels
    assert query(Rule(("x",), (), labels[0]), frame) == labels[:1] * 2
    for mode in modes.get(query.name, ()):
        query.cursor.execute(mode)
        assert query.select(rule.to_sql(dialect=query.name)) == labels


def test_the_command_takes_a_dialect(tmp_path):
    rule = Rule(("x",), (Plane((1,), 0, 1),), 0)
    rule.save(tmp_path / "rule.json")
    assert (
        run("sql", tmp_path / "rule.json", "--dialect", "MariaDB").out == rule.to_sql(dialect="mysql") + "\n"
    )
    assert "postgres" in refusal("sql", tmp_path / "rule.json", "--dialect", "access")


def test_duckdb_reads_yes_and_no_as_booleans(tmp_path):
    (tmp_path / "t.csv").write_text("paid\nyes\nno\n")
    column = Column("paid", ("no", "yes"))
    sql = Rule(column.features, (Plane((1,), 0.5, 1),), 0, (column,)).to_sql()
    assert duckdb.read_csv(tmp_path / "t.csv").select(sql).fetchall() == [(1,), (0,)]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (("a", "A"), "only in case"),
        (("a", "\0"), "NUL"),
        (("a", ""), "name"),
        (("a" * 63, "a" * 64), "63 bytes"),
    ],
)
def test_names_that_sql_cannot_hold_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        Rule(names, (Plane((1, 1), 0, 1),), 0).to_sql()
