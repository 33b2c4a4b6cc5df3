"""`ambiguity` against brute force."""

import signal

import numpy as np
import pandas as pd
import pytest

import mipdisc
from tests.analyses.cases import Case, each_case


def flippable_rows(case, labels, slack):
    said = case.labellings()
    return (said[case.errors(said) <= case.errors(labels) + slack * case.weights.sum() + 1e-9] != labels).any(
        axis=0
    )


def assert_witnessed(rows, case, labels, slack):
    for row, (_, flippable, witness, errors) in enumerate(rows.itertuples(index=False)):
        assert (witness is not None) == (flippable is not pd.NA and flippable)
        if witness:
            said = witness.predict(case.X)
            assert (said[row] != labels[row], case.problem.admits(witness)) == (True, True)
            assert errors == pytest.approx(case.errors(said))
            assert errors <= case.errors(labels) + slack * case.weights.sum() + 1e-9


@each_case
@pytest.mark.parametrize("slack", [0, 1 / 14])
def test_a_row_is_flippable_exactly_if_a_nearly_best_rule_flips_it(case, slack):
    result = mipdisc.fit(case.problem, time_limit=None)
    labels, rows = (
        result.rule.predict(case.X),
        mipdisc.ambiguity(case.problem, result, slack, time_limit=None),
    )
    assert rows.label.tolist() == labels.tolist()
    assert rows.flippable.tolist() == flippable_rows(case, labels, slack).tolist()
    assert_witnessed(rows, case, labels, slack)


@pytest.mark.parametrize("planes", [(), (mipdisc.Plane((1, -1), 0, 0),), (mipdisc.Plane((0, 1), 1, 0),)])
def test_the_rule_may_be_poor_and_have_rows_on_its_plane(planes):
    case, rule = Case.of(11, "whole"), mipdisc.Rule(("x0", "x1"), planes, 1)
    rows = mipdisc.ambiguity(case.problem, rule, 0, time_limit=None)
    assert rows.flippable.tolist() == flippable_rows(case, rule.predict(case.X), 0).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_many_distinct_rows_against_every_line_through_two_of_them(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 60)
    X = (rng.normal(size=(60, 2)) + 1.5 * y[:, None]) * [1, 1e4] + [1e3, 0]
    result = mipdisc.fit(X, y, time_limit=None)
    labels, expected = result.rule.predict(X), np.zeros(60, dtype=bool)
    for a, b in zip(*np.nonzero(~np.eye(60, dtype=bool)), strict=True):
        said = np.tile((X - X[a]) @ ((X[b] - X[a])[::-1] * [1, -1]) > 0, (4, 1))
        said[:, [a, b]] = [[0, 0], [0, 1], [1, 0], [1, 1]]
        expected |= (said[(said != y).sum(axis=1) <= result.errors + 1] != labels).any(axis=0)
    rows = mipdisc.ambiguity(mipdisc.Problem(X, y), result, 1 / 60, time_limit=None)
    assert rows.flippable.tolist() == expected.tolist()


def test_after_ctrl_c_the_open_rows_are_missing_and_the_others_right():
    case, pressed = Case.of(6), []

    def press_after_the_first_search(progress):
        if progress.done and not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    rule = mipdisc.fit(case.problem).rule
    rows = mipdisc.ambiguity(case.problem, rule, 0, time_limit=None, progress=press_after_the_first_search)
    settled, labels = rows.flippable.notna().to_numpy(), rule.predict(case.X)
    assert 0 < settled.sum() < len(settled)
    assert rows.flippable[settled].tolist() == flippable_rows(case, labels, 0)[settled].tolist()
    assert_witnessed(rows, case, labels, 0)


def test_rows_are_numbered_as_in_the_table_and_keep_their_labels():
    X = pd.DataFrame({"x": [0, np.nan, 1, 2, 3, 4], "kind": list("aabbab")})
    problem = mipdisc.Problem(X, ["no", "no", "no", "yes", "yes", "yes"], missing="drop")
    rows = mipdisc.ambiguity(problem, mipdisc.fit(problem), 0)
    assert rows.label.to_dict() == {0: "no", 2: "no", 3: "yes", 4: "yes", 5: "yes"}
    assert not rows.flippable.any()


def test_bad_input_is_refused():
    problem, rule = Case.of(0).problem, mipdisc.Rule(("x0", "x1"), (), 1)
    for arguments, message in [
        ((problem, rule, 5), "slack must be a share"),
        ((problem, None), "must be one plane"),
        ((problem.X, rule), "takes a mipdisc.Problem"),
        ((mipdisc.Problem([[0], [1], [2]], [0, 1, 2]), rule), "for two classes"),
    ]:
        with pytest.raises(mipdisc.InputError, match=message):
            mipdisc.ambiguity(*arguments)
