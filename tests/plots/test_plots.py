import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

import mipdisc
from mipdisc import InputError, Plane, Rule, datasets, plots
from mipdisc.plots.canvas import COLOURS

X, Y = datasets.ndc(80, 2, seed=1)
PLANE = Rule(("x1", "x2"), (Plane((1, -0.5), 2.5, 1),), 0)
TREE = Rule(("x1", "x2"), (Plane((1, 0), 30, 0), Plane((0, 0), 1, 0), Plane((0.3, 1), -4, 1)), 0)
CONSTANT = Rule(("x1", "x2"), (), 1)


@pytest.fixture
def ax():
    return Figure().subplots()


def drawn_texts(ax):
    ax.figure.savefig(io.BytesIO(), format="png")
    return [text.get_text() for text in ax.findobj(Text)]


@pytest.mark.parametrize("rule", [PLANE, TREE, CONSTANT])
def test_each_row_lies_in_a_region_of_its_predicted_class(rule, ax):
    assert plots.regions(rule, X, Y, ax=ax) is ax
    for point, label in zip(X.to_numpy(), rule.predict(X), strict=True):
        around = [patch for patch in ax.patches if patch.get_path().contains_point(point)]
        assert [to_hex(patch.get_facecolor()).upper() for patch in around] == [COLOURS[label]]
    assert ax.collections[-1].get_offsets().tolist() == X[rule.predict(X) != Y].to_numpy().tolist()


def test_scores_ring_the_rows_on_the_wrong_side(ax):
    along, height = plots.scores(PLANE, mipdisc.Problem(X, Y), ax=ax).collections[-1].get_offsets().T
    assert len(along) == (PLANE.predict(X) != Y).sum() > 0
    assert ((along > 0) == (height < 0.5)).all()


def test_a_history_ends_at_the_result(ax):
    result = mipdisc.fit(X, Y)
    errors, bound = plots.history(result, ax=ax).lines
    assert errors.get_xydata()[-1].tolist() == [result.seconds, result.errors]
    assert (np.diff(bound.get_ydata()) >= 0).all()


def test_errors_are_drawn_against_the_feature_limit(ax):
    results = {limit: mipdisc.fit(X, Y, max_features=limit, heuristic_only=True) for limit in (2, 1)}
    drawn = plots.features(results, ax=ax).lines[0].get_xydata()
    assert drawn.tolist() == [[1, results[1].errors], [2, results[2].errors]]


def test_a_diagram_has_every_question_and_leaf(ax):
    texts = drawn_texts(plots.tree(TREE, ax=ax))
    assert {"x1 > 30", "0.3*x1 + 1*x2 > -4"} <= set(texts)
    assert (texts.count("predict 0"), texts.count("predict 1"), texts.count("yes")) == (3, 1, 3)


@pytest.mark.parametrize("draw", [plots.regions, plots.scores, lambda rule, *_, ax: plots.tree(rule, ax=ax)])
def test_users_text_is_not_mathematics(draw, ax):
    names, labels = (r"$\bad$", "$a_$"), np.array([r"_$\no$", "$^$"])
    rule = Rule(names, (Plane((1, -0.5), 2.5, labels[1]),), labels[0])
    texts = drawn_texts(draw(rule, X.set_axis(names, axis=1), labels[Y], ax=ax))
    assert any(labels[0] in text for text in texts)


def test_a_picture_that_does_not_fit_the_rule_is_refused(ax):
    with pytest.raises(InputError, match="one plane"):
        plots.scores(TREE, X, Y, ax=ax)
    wide = Rule(("a", "b", "c"), (Plane((1, 1, 1), 0, 1),), 0)
    with pytest.raises(InputError, match="two features"):
        plots.regions(wide, pd.DataFrame(np.eye(3), columns=wide.features), [0, 1, 1], ax=ax)
