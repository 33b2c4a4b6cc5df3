"""`fit` and `fit_card` read a column in the same way."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from mipdisc import InputError, Plane, Problem, Rule, evaluate, fit_card
from mipdisc.column_kinds import judge_column
from mipdisc.numerals import shortest_decimals

pytestmark = pytest.mark.filterwarnings("ignore::mipdisc.MipdiscWarning")
DAYS = [datetime.date(2024, month, day) for month in (3, 11) for day in (1, 13)]


def card_of(X, y, **options):
    return fit_card(X, y, folds=0, heuristic_only=True, time_limit=None, **options)


def table_of(cells):
    """The cells ten times over, with a label that parts their first half from their second."""
    y = np.arange(len(cells)) >= len(cells) / 2
    return pd.DataFrame({"c": pd.Series(list(cells) * 10, dtype=object)}), np.tile(y, 10)


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%Y", "%d/%m/%y", "%Y-%m", "%b %Y"),
        *("%d-%b-%y", "%a %dth %B %Y", "%B %d, %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", None),
    ],
)
def test_dates_that_repeat_are_dates_unless_they_are_declared_categories(form):
    X, y = table_of([day.strftime(form) if form else day for day in DAYS])
    with pytest.raises(InputError, match="'c' holds dates"):
        Problem(X, y)
    assert card_of(X, y).left_out == {"c": "it holds dates or times"}
    assert Problem(X.astype("category"), y).columns[0].categories


@pytest.mark.parametrize(
    "bands",
    [
        [f"{low}-{low + 4}" for low in range(5, 70, 5)],
        ["<18", "18_25", "26 to 99", "100+"],
        ["0", "1", "2", "3+"],
        ["(-10, -5]", "(-5, 0]", "(0, 2.5]", "(2.5, 10]"],
        ["$0 - $9,999", "$10,000 - $49,999", "$50,000 - $99,999", ">= $100,000"],
    ],
)
def test_bands_are_categories_in_their_order(bands):
    X, y = table_of(bands)
    assert sorted(Problem(X, y).columns[0].categories) == sorted(bands)
    assert judge_column("c", X.c[::-1]).bands == tuple(bands)
    assert card_of(X, y, signs={"c": "+"}).errors == 0


@pytest.mark.parametrize("cells", [["May", "June"], ["08:00", "14:00"], ["v1.2.3", "v1.10.2"], ["$", "$$"]])
def test_words_that_resemble_dates_or_money_are_categories(cells):
    assert sorted(Problem(*table_of(cells)).columns[0].categories) == sorted(cells)


@pytest.mark.parametrize("gap", ["", " ", "NA", "na", "n/a", "#N/A", "null", "None", "?", None, pd.NA])
def test_a_gap_among_numbers(gap):
    X, y = table_of(["1", "2", "8", gap])
    assert Problem(X, y, missing="median").X[:4, 0].tolist() == [1, 2, 8, 2]
    assert len(Problem(X, y, missing="drop").X) == 30
    assert str(card_of(X, y).rule.lines[0].condition).endswith("or missing")


@pytest.mark.parametrize(("word", "is_gap"), [("NA", True), ("?", True), ("", True), ("None", False)])
def test_a_gap_among_categories(word, is_gap):
    X, y = table_of(["own", "rent", "shared", word])
    problem = Problem(X, y, missing="drop")
    assert len(problem.X) == (30 if is_gap else 40)
    assert set(card_of(X, y).rule.columns[0].categories) == set(problem.columns[0].categories)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200.50", "-$3", "($4.25)", "7"], [1200.5, -3, -4.25, 7]),
        (["$1,200", "$300"], [1200, 300]),
        (["1.200,50 €", "-3 €"], [1200.5, -3]),
        (["7.5%", "1.1 %", "0", "-100%"], [0.075, 0.011, 0, -1]),
    ],
)
def test_money_and_percentages_are_numbers(cells, numbers):
    X, y = table_of(cells)
    assert Problem(X, y).X[: len(cells), 0].tolist() == numbers
    assert card_of(X, y).rule.columns[0].categories == ()


@pytest.mark.parametrize("cells", [["$5", "€7"], ["5%", "7"], ["5 €", "1.200 €"], ["5 €", "1,200 €"]])
def test_amounts_in_two_units_or_with_two_readings_are_refused(cells):
    with pytest.raises(InputError, match="row 1 has"):
        Problem(*table_of(cells))


def test_single_precision_is_read_as_numpy_prints_it():
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2**32, 50_000, dtype=np.uint32).view(np.float32)
    typed = rng.integers(0, 10**6, 20_000) / 10.0 ** rng.integers(0, 12, 20_000)
    edges = np.r_[2.0 ** np.arange(-149, 128), 10.0 ** np.arange(-40, 39), 0, np.inf].astype(np.float32)
    values = np.r_[bits[~np.isnan(bits)], typed.astype(np.float32), edges, np.nextafter(edges, -np.inf)]
    assert shortest_decimals(values).tolist() == [float(str(value)) for value in values]


@pytest.mark.parametrize(
    "make",
    [
        lambda cells: cells[:, None],
        lambda cells: cells[:, None].astype(np.float16),
        lambda cells: np.array([[cell] for cell in cells], dtype=object),
        lambda cells: pd.DataFrame({"x0": cells}),
        lambda cells: pd.DataFrame({"x0": cells}, dtype="Float32"),
        lambda cells: pd.DataFrame({"x0": cells}, dtype="float32[pyarrow]"),
        lambda cells: pd.DataFrame({"x0": cells}).astype("category"),
        lambda cells: pl.DataFrame({"x0": cells}),
        lambda cells: pa.table({"x0": cells}),
    ],
)
def test_a_row_on_the_plane_stays_there_in_single_precision(make):
    rule = Rule(("x0",), (Plane((1,), 0.3, "above"),), "not")
    assert rule.predict(make(np.float32([0.2, 0.3, 0.4]))).tolist() == ["not", "not", "above"]


def test_weights_in_single_precision_keep_their_unit():
    assert Problem([[0], [1]], [0, 1], sample_weight=np.float32([0.1, 0.3])).weights.tolist() == [0.1, 0.3]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())])
def test_arrow_text_is_text(kind):
    X = pa.table({"home": pa.array(["own", "rent", "own", None], kind)}).to_pandas(types_mapper=pd.ArrowDtype)
    assert Problem(X, [0, 1, 0, 0], missing="median").X.tolist() == [[0], [1], [0], [0]]


def test_one_label_in_two_unicode_forms_is_one_class():
    X, y = [[0], [1], [2], [3]], ["admis", "refus\u00e9", "refus\u00e9", "refuse\u0301"]
    assert Problem(X, y).labels == ("admis", "refus\u00e9")
    rule = Rule(("x0",), (Plane((1,), 0.5, "refuse\u0301"),), "admis")
    assert evaluate(X, y, rule=rule).accuracy == 1


@pytest.mark.parametrize("cells", [["(1.5)", "(2.5)"], ["1.5-", "2.5-"]])
def test_accountants_negatives_do_not_become_categories(cells):
    with pytest.raises(InputError, match="row 0 has"):
        Problem(*table_of(cells))


def test_pandas_other_types_and_a_repeated_index():
    values = pd.Series(np.float32([0.1, 0, 0.3, 0]), index=[7, 7, 8, 8])
    X = pd.DataFrame({"sparse": values.astype(pd.SparseDtype("float32", 0)), "band": pd.cut(values, 2)})
    X["amount"] = pd.array(
        [Decimal("1.10"), None, Decimal(3), Decimal(4)], pd.ArrowDtype(pa.decimal128(5, 2))
    )
    X["new"] = pd.array([True, None, False, True], "bool[pyarrow]")
    expected = [[0.1, 0, 1.1, 1], [0, 0, 3, 1], [0.3, 1, 3, 0], [0, 0, 4, 1]]
    assert Problem(X, [0, 0, 1, 1], missing="median").X.tolist() == expected


def test_amounts_are_read_once_for_all_folds():
    X = pd.DataFrame({"owed": ["1.200,50 €", "5 €", "6 €", "7 €", "2.000 €", "3.000 €"]})
    assert evaluate(X, [1, 0, 0, 0, 1, 1], folds=3, heuristic_only=True, budget=0.02).errors <= 1
