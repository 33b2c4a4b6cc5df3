"""Each frontier against brute force, and what it returns when it is cut short."""

import pickle
import signal

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull

import mipdisc
from tests.analyses.cases import Case, each_case

RATES = ["fpr", "fnr", "error", "selection"]


def hull_of(case):
    """The corners of the lower left hull, by Qhull. Three far points hide the other sides."""
    points = np.unique(np.column_stack(case.mistakes(case.labellings())).round(9), axis=0)
    (left, low), far = points.min(axis=0), 1_000.0
    points = np.vstack([points, [(left, far), (far, low), (far, far)]])
    corners = points[ConvexHull(points).vertices]
    return np.array(sorted(map(tuple, corners[corners.max(axis=1) < far])))


@each_case
def test_the_frontier_between_the_classes_is_the_hull_of_all_planes(case):
    points = mipdisc.frontier(case.problem, "classes", time_limit=None)
    found = points[["false_positives", "false_negatives"]].to_numpy()
    assert found == pytest.approx(hull_of(case))
    assert found == pytest.approx(np.array([case.mistakes(rule.predict(case.X)) for rule in points.rule]))
    assert all(map(case.problem.admits, points.rule))
    assert (set(points.status), set(points.edge_proved)) == ({"optimal"}, {True})
    assert points.errors.tolist() == points.lower_bound.tolist() == pytest.approx(found.sum(axis=1))
    alarms, misses = case.mistakes(case.labellings())
    for alarm, miss, bound in points.attrs["bounds"]:
        assert (alarm * alarms + miss * misses).min() >= bound * (1 - 1e-9)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 3.7}])
def test_class_weights_move_no_point_of_the_roc_hull(class_weight):
    case = Case.of(3, "whole")
    problem = mipdisc.Problem(case.X, case.y, class_weight=class_weight, **case.keywords)
    plain, weighted = (
        mipdisc.frontier(own)[["sensitivity", "specificity"]] for own in (case.problem, problem)
    )
    assert weighted.to_numpy() == pytest.approx(plain.to_numpy())


def test_caps_on_both_classes_leave_a_part_of_the_hull_or_no_rule():
    case = Case.of(1)._replace(options={"max_error_rate": {0: 0.6, 1: 0.6}})
    points = mipdisc.frontier(case.problem)
    assert points[["false_positives", "false_negatives"]].to_numpy().tolist() == hull_of(case).tolist()
    impossible = case._replace(options={"max_error_rate": {0: 0, 1: 0}})
    for over in ("classes", "features", "disparity"):
        points = mipdisc.frontier(impossible.problem, over)
        assert (set(points.status), set(points.rule)) == ({"infeasible"}, {None})


def test_separable_classes_have_one_point():
    points = mipdisc.frontier(mipdisc.Problem([[0], [1], [2], [3]], [0, 0, 1, 1]))
    assert points[["errors", "status", "edge_proved"]].to_numpy().tolist() == [[0, "optimal", True]]


@pytest.mark.parametrize(
    ("seed", "kind"),
    list(enumerate([("equal", "free"), ("whole", "signs"), ("real", "cap"), ("tenths", "points")])),
)
def test_the_frontier_over_the_features_has_the_best_rule_of_each_size(seed, kind):
    case = Case.of(seed, *kind, features=3)
    points = mipdisc.frontier(case.problem, "features", time_limit=None)
    assert points.features.tolist() == [1, 2, 3]
    for point in points.itertuples():
        best = case.errors(case.labellings(point.features)).min()
        recounted = case.errors(point.rule.predict(case.X))
        assert (point.errors, point.lower_bound, recounted) == pytest.approx((best, best, best))
        assert (point.rule.width <= point.features, point.status) == (True, "optimal")


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    ("seed", "weights", "constraints", "groups"),
    [(0, "equal", "free", 2), (1, "whole", "cap", 3), (2, "real", "signs", 2), (3, "tenths", "fair", 2)],
)
def test_the_frontier_over_the_disparity_has_every_efficient_rule(seed, weights, constraints, groups, rate):
    case = Case.of(seed, weights, constraints, groups=groups)
    said, efficient = case.labellings(), []
    for pair in sorted(zip(case.disparity(said, rate).round(9), case.errors(said).round(9), strict=True)):
        efficient += [pair] * int(not efficient or pair[1] < efficient[-1][1])
    points = mipdisc.frontier(case.problem, "disparity", rate=rate, step=0, time_limit=None)
    assert points[["disparity", "errors"]].to_numpy() == pytest.approx(np.array(efficient), abs=1e-8)
    assert set(points.status) == {"optimal"}
    for point in points.itertuples():
        labels = point.rule.predict(case.X)
        assert (case.disparity(labels, rate), case.errors(labels)) == pytest.approx(
            (point.disparity, point.errors)
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_step_answers_each_of_its_multiples(seed):
    case = Case.of(seed, "real")
    said, points = case.labellings(), mipdisc.frontier(case.problem, "disparity", step=0.1, time_limit=None)
    for limit in np.arange(1, 11) / 10:
        best = case.errors(said)[case.disparity(said, "fpr") <= limit + 1e-11].min()
        assert points.errors[points.disparity <= limit + 1e-11].min() == pytest.approx(best)
    assert (points.disparity <= points.max_disparity + 1e-11).all()


@pytest.mark.parametrize("over", ["classes", "features", "disparity"])
def test_ctrl_c_returns_what_is_settled_with_true_bounds(over):
    case, pressed = Case.of(7, "real", features=2 + (over == "features")), []

    def press_after_the_first_search(progress):
        if progress.done and not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    points = mipdisc.frontier(case.problem, over, time_limit=None, progress=press_after_the_first_search)
    assert "interrupted" in set(points.status) <= {"interrupted", "optimal"}
    for point in points.itertuples():
        said = case.labellings(getattr(point, "features", None))
        if over == "classes":
            alarms, misses = case.mistakes(said)
            said = said[(alarms <= point.false_positives) & (misses <= point.false_negatives)]
        elif over == "disparity":
            said = said[case.disparity(said, "fpr") <= point.max_disparity + 1e-11]
        assert point.lower_bound - 1e-9 <= case.errors(said).min() <= point.errors + 1e-9
    assert mipdisc.plots.frontier(points, case.problem, ax=Figure().subplots()).collections


def test_without_time_nothing_is_claimed():
    points = mipdisc.frontier(Case.of(0).problem, time_limit=0)
    assert (set(points.status), set(points.lower_bound)) == ({"time_limit"}, {0})


def test_threads_and_a_cluster_give_the_same_points():
    distributed = pytest.importorskip("distributed")
    case = Case.of(2, "whole")
    with distributed.Client(
        processes=False, n_workers=1, dashboard_address=None, set_as_default=False
    ) as client:
        for options in ({"jobs": 2}, {"client": client}):
            points = pickle.loads(pickle.dumps(mipdisc.frontier(case.problem, time_limit=None, **options)))
            assert (
                points[["false_positives", "false_negatives"]].to_numpy().tolist() == hull_of(case).tolist()
            )
            assert points.edge_proved.all()


def test_no_rule_lies_in_the_region_that_is_drawn_as_out_of_reach():
    case = Case.of(4, "whole")
    ax = mipdisc.plots.frontier(mipdisc.frontier(case.problem), case.problem, ax=Figure().subplots())
    (region,), (alarms, misses) = ax.collections[0].get_paths(), case.mistakes(case.labellings())
    negatives, positives = case.problem.class_totals
    assert not region.contains_points(np.c_[alarms / negatives + 1e-6, 1 - misses / positives - 1e-6]).any()
    assert region.contains_point((0.01, 0.99))
    assert "logistic regression" in [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("keywords", "options", "message"),
    [
        ({}, {"over": "size"}, "classes, features"),
        ({}, {"over": "features", "rate": "fpr"}, "over the disparity"),
        ({"sensitive_features": None}, {"over": "disparity"}, "needs groups"),
        ({}, {"over": "disparity", "step": -1}, "step must be"),
        ({"max_disparity": {"fpr": 0.5, "fnr": 0.5}}, {"over": "disparity"}, "name the rate"),
        ({"sensitive_features": Case.of(0).y}, {"over": "disparity"}, "has no rows of class 0"),
    ],
)
def test_a_question_without_a_meaning_is_refused(keywords, options, message):
    with pytest.raises(mipdisc.InputError, match=message):
        mipdisc.frontier(Case.of(0)._replace(options=keywords).problem, **options)
