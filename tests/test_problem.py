import numpy as np
import pandas as pd
import pytest

from mipdisc import InputError, Problem

X, Y = [[1.0, 5.0], [2.0, 3.0], [3.0, 8.0], [4.0, 1.0]], ["no", "no", "yes", "yes"]


def column(*cells):
    return pd.DataFrame({"c": list(cells)})


@pytest.mark.parametrize(
    ("table", "labels", "cause"),
    [
        (X, ["no"] * 4, "only one class: 'no'"),
        (X, [1, 2, 3, 3], "3 classes"),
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
        (column(1, 2, 3j, 4), Y, "complex"),
        (column("1", "2", "x", "4"), Y, "row 2 has 'x'"),
        (column("1,5", "2,5", "1,5", "2,5"), Y, "--decimal"),
        (column("5%", "10%", "5%", "10%"), Y, "row 0 has '5%'"),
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
