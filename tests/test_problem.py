import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from mipdisc import InputError, MipdiscWarning, Problem, evaluate, fit

X, Y = [[1.0, 5.0], [2.0, 3.0], [3.0, 8.0], [4.0, 1.0]], ["no", "no", "yes", "yes"]


def column(*cells):
    return pd.DataFrame({"c": list(cells)})


@pytest.mark.parametrize(
    ("table", "labels", "cause"),
    [
        (X, ["no"] * 4, "only one class: 'no'"),
        (X, [1.5, 2.25, 3, 4.75], "4 different values in 4 rows.*group its values"),
        (np.ones((30, 1)), list(range(30)), "not classes"),
        (np.ones((600, 1)), np.arange(600) % 60, "limit of 50 classes"),
        (X, Y[:3], "X has 4 rows and y has 3"),
        (X, ["no", None, "yes", "no"], "label of row 1 is missing"),
        (np.empty((0, 2)), [], "no rows"),
        (np.empty((4, 0)), Y, "no features"),
        ({"a": [1, 2, 3, 4]}, Y, "not dict"),
        ([1, 2, 3, 4], Y, "rows by features"),
        ([[1, 2], [3], [4, 5], [6, 7]], Y, "differ in length"),
        (np.zeros((4, 1001)), Y, "past the limit"),
        (column(1, np.nan, 3, 4), Y, r"'c' has a missing value \(NaN\) in row 1"),
        (column(1, 2, np.inf, 4), Y, "'c' has inf in row 2"),
        (column(0, 1e-320, 2e-320, 3e-320), Y, "too little"),
        (column(1e-200, 2e-200, 3e-200, 1), Y, "too little"),
        (column(1e-100, 2e-100, 3e-100, 1e100), Y, "too little"),
        (sparse.coo_array((10**7, 1000)), Y, "past the limit"),
        (pl.DataFrame({"c": [[1], [2], [3], [4]]}), Y, "lists"),
        (column(1, 2, 3j, 4), Y, "complex"),
        (column("1", "2", "x", "4"), Y, "row 2 has 'x'"),
        (column("1,5", "2,5", "1,5", "2,5"), Y, "--decimal"),
        (column("5%", "10", "5%", "10%"), Y, "row 1 has '10'"),
        (column("North", "north", "South", "South"), Y, "differ only in case"),
        (column(None, None, None, None), Y, "'c' is empty"),
        (column(*pd.date_range("2020", periods=4)), Y, "dates"),
        (column(*(f"customer {i}" for i in range(20))), Y * 5, "identifier"),
        (pd.DataFrame(X, columns=["a", "a"]), Y, "two columns are named 'a'"),
    ],
)
def test_a_bad_table_is_refused_in_one_line(table, labels, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        Problem(table, labels)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sample_weight": [1, -1, 1, 1]}, "row 1 has -1"),
        ({"sample_weight": [1, 1]}, "lengths differ"),
        ({"sample_weight": [1, 1, 0, 0]}, "class 'yes' has zero weight"),
        ({"class_weight": {"maybe": 2}}, "'maybe'"),
        ({"class_weight": {"yes": 0}}, "above 0"),
        ({"positive": "maybe"}, "neither 'no' nor 'yes'"),
        ({"missing": "mean"}, "refuse, drop, median"),
        ({"max_features": 0}, "at least 1"),
        ({"integer_weights": 2.5}, "whole number"),
        ({"signs": {"age": "+"}}, "not one of the features"),
        ({"signs": {"x0": "up"}}, "'up'"),
        ({"max_error_rate": {"yes": 5}}, "between 0 and 1"),
    ],
)
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Problem(X, Y, **options)


def test_sample_and_class_weights_multiply():
    problem = Problem(X, Y, sample_weight=[1, 2, 3, 4], class_weight={"yes": 5})
    assert problem.weights.tolist() == [1, 2, 15, 20]
    assert Problem(X, [0, 0, 0, 1], class_weight="balanced").weights == pytest.approx([2 / 3] * 3 + [2])


def test_the_most_common_category_is_the_baseline():
    problem = Problem(column("b", "c", "c ", "a"), Y)
    assert problem.features == ("c=a", "c=b")
    assert problem.X.tolist() == [[0, 1], [0, 0], [0, 0], [1, 0]]


def test_declared_categories_may_look_like_numbers_and_choose_their_baseline():
    cells = pd.Categorical(["1", "3+", "1", "0"], ["0", "1", "3+"], ordered=True)
    assert Problem(pd.DataFrame({"c": cells}), Y).features == ("c=1", "c=3+")


def test_a_median_is_the_decimal_between_its_neighbours():
    assert Problem(column(0.1, 0.2, None, None), Y, missing="median").columns[0].fill == 0.15


def test_missing_values_are_dropped_or_filled():
    table = column(1, None, 3, 10).assign(d=["u", "v", None, "v"])
    assert Problem(table, Y, missing="drop").row_numbers.tolist() == [0, 3]
    assert Problem(table, Y, missing="median").X.tolist() == [[1, 1], [3, 0], [3, 0], [10, 0]]


def test_a_few_tiny_values_or_a_small_spread_are_solved():
    for cells in ([0, 1e-320, 2, 3], [1e-149, 2e-149, 3e-149, 4e-149]):
        assert fit(column(*cells), Y).rule.predict(column(*cells)).tolist() == Y


def test_a_code_is_one_category_however_it_is_spelled():
    table = column("2", "2.0", "2", "1.1", "1.10", "02").astype("category")
    problem = Problem(table, [0, 0, 0, 1, 1, 1])
    assert problem.columns[0].categories == ("2", "02", "1.1", "1.10")
    assert problem.X.sum(axis=1).tolist() == [0, 0, 0, 1, 1, 1]


def test_a_repeated_column_and_a_sparse_matrix_read_like_the_plain_table():
    assert Problem(pd.DataFrame(X)[[0, 1, 0]], Y).X.tolist() == X
    assert Problem(sparse.csr_matrix(X), Y).X.tolist() == X


@pytest.mark.parametrize("library", ["polars", "lazy", "table", "record_batch"])
def test_any_data_frame_is_matched_by_name(library):
    makers = {"polars": pl.DataFrame, "lazy": pl.LazyFrame}
    make = makers.get(library) or getattr(pytest.importorskip("pyarrow"), library)
    cells = {"a": [1, 2, 8, None], "b": [9, 8, 2, 1], "town": ["u", None, "v", "u"], "new": [True, None] * 2}
    problem, same = (Problem(frame(cells), Y, missing="median") for frame in (make, pd.DataFrame))
    assert (problem.columns, problem.X.tolist()) == (same.columns, same.X.tolist())
    assert fit(problem).rule.predict(make(dict(reversed(cells.items())))).tolist() == Y


def test_polars_categories_are_declared_ones_in_every_fold():
    table = pl.DataFrame({"c": pl.Series(["2", "2", "1", "1"] * 2, dtype=pl.Enum(["2", "1"]))})
    assert Problem(table, pl.Series(Y * 2)).features == ("c=1",)
    assert evaluate(table, pl.Series(Y * 2), folds=2, baselines=False).accuracy == 1


def test_a_rule_without_names_takes_a_polars_frame_in_order():
    with pytest.warns(MipdiscWarning, match="in their order"):
        assert fit(X, Y).rule.predict(pl.DataFrame(X, ["a", "b"], orient="row")).tolist() == Y
