import itertools
import json
import pickle
import signal
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from mipdisc import InputError, MipdiscWarning, Rule, fit_card
from mipdisc.cards.candidates import roundest
from tests.cards.tables import QUICK, candidates, loans

X, Y = loans()
pytestmark = pytest.mark.filterwarnings("ignore:The card ranks the rows")


def test_the_card_behind_a_raw_table_is_found_and_noise_gets_no_line():
    table, y = loans(2000)
    result = fit_card(table, y, **QUICK)
    assert set(result.rule.features) == {
        "age 30 or under",
        "income is missing",
        "home is rent or shared",
        "late 2 or more",
    }
    assert ((result.rule.predict(table) == "yes") == (result.rule.transform(table).sum(axis=1) >= 2)).all()
    assert list(result.left_out) == ["loan id", "name", "opened"]
    assert "person" not in json.dumps(result.to_dict())


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (27.3, 33, 30),
        (31, 36, 35),
        (0.0712, 0.0799, 0.075),
        (-3, 2, 0),
        (-48, -41, -45),
        (2, 3, 2),
        (8e4, 12e4, 1e5),
    ],
)
def test_a_threshold_is_the_roundest_number_in_its_band(low, high, expected):
    assert roundest(low, high) == expected


def messy(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": np.where(rng.random(200) < rng.choice([0, 0.01, 0.3]), np.nan, rng.normal(size=200)),
            "b": rng.choice(np.array([*"pqrstu", None]), 200, p=[0.3, 0.2, 0.2, 0.15, 0.02, 0.03, 0.1]),
            "c": rng.poisson(2, 200),
        }
    )
    frame["twice c"] = 2 * frame.c
    odds = 2 * np.cos(2 * frame.a.fillna(0)) + frame.b.map(
        dict(zip("pqrstu", rng.normal(0, 2, 6), strict=True))
    )
    return (
        frame,
        (odds.fillna(1) + frame.c - 2 + rng.logistic(size=200) > 0).to_numpy(),
        rng.integers(0, 4, 200),
    )


@pytest.mark.parametrize("seed", range(6))
def test_every_number_is_true_of_the_saved_card_and_no_line_is_thin_or_repeated(seed):
    frame, y, weights = messy(seed)
    result = fit_card(frame, y, sample_weight=weights, max_points=3, min_support=0.05, **QUICK)
    card = Rule.from_dict(json.loads(json.dumps(result.to_dict()))["rule"])
    assert card == result.rule == pickle.loads(pickle.dumps(result)).rule
    assert result.fewest_errors <= result.errors == weights[card.predict(frame) != y].sum()
    assert result.line_rows == tuple(card.transform(frame[weights > 0]).sum(axis=0))
    frame, y = frame.loc[frame.index.repeat(weights)], y.repeat(weights)
    met, totals = card.transform(frame).astype(bool), card.totals(frame)
    assert result.errors == min(((totals >= cut) != y).sum() for cut in range(-20, 20))
    assert all(0.05 <= share <= 0.95 for share in met.mean(axis=0))
    assert all(1 <= abs(line.points) <= 3 for line in card.lines)
    for one, other in itertools.combinations(met.T, 2):
        assert 0.05 <= (one != other).mean() <= 0.95
    assert [row[:3] for row in card.risk] == [
        (t, (totals == t).sum(), y[totals == t].mean()) for t in np.unique(totals)
    ]
    assert result.auc == pytest.approx(roc_auc_score(y, totals))


@pytest.mark.parametrize("seed", range(4))
def test_a_condition_and_its_opposite_part_the_rows(seed):
    frame, y, _ = messy(seed)
    pairs = [(c.condition, c.opposite) for c in candidates(frame, y) if c.opposite]
    assert len(pairs) > 20
    assert all((one.holds(frame[one.column]) != other.holds(frame[one.column])).all() for one, other in pairs)


def test_a_category_of_one_row_is_never_listed():
    frame = X.assign(home=["castle", *X.home[1:]])
    assert not any("castle" in f"{c.condition} {c.opposite}" for c in candidates(frame, Y))
    assert "home is rent or shared" in fit_card(frame, Y, **QUICK).rule.features


def test_a_sign_makes_the_card_monotone():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.uniform(-3, 3, 500)})
    y, grid = frame.x.abs() + rng.normal(0, 0.5, 500) > 1.5, pd.DataFrame({"x": np.linspace(-3, 3, 99)})
    steps = {
        s: np.diff(fit_card(frame, y, signs=s and {"x": s}, **QUICK).rule.totals(grid))
        for s in ("", "+", "-")
    }
    assert {s: set(np.sign(step)) for s, step in steps.items()} == {"": {-1, 0, 1}, "+": {0, 1}, "-": {-1, 0}}


def test_signs_hold_for_a_category_and_for_an_order():
    homes = X.iloc[[0] * 4].assign(home=["own", "rent", "shared", "family"])
    assert fit_card(X, Y, signs={"home=own": "+"}, **QUICK).rule.totals(homes).argmax() == 0
    ordered = X.assign(home=pd.Categorical(X.home, homes.home, ordered=True))
    totals = fit_card(ordered, Y, signs={"home": "+"}, **QUICK).rule.totals(homes)
    assert totals[0] < totals[1] <= totals[2] <= totals[3]


def test_columns_are_forced_and_forbidden():
    used = fit_card(X, Y, lines=3, force=["noise"], forbid="age", **QUICK).rule.used_columns
    assert "noise" in used
    assert "age" not in used


def test_costs_and_caps_move_the_threshold_but_not_the_risks():
    plain, costly, capped = (
        fit_card(X, Y, **options, **QUICK).rule
        for options in ({}, {"class_weight": {"yes": 20}}, {"max_error_rate": {"yes": 0.02}})
    )
    missed = [np.mean(card.predict(X)[Y == "yes"] == "no") for card in (plain, costly, capped)]
    assert missed[1] < missed[0]
    assert missed[2] <= 0.02 < missed[0]
    assert costly.risks(X).mean() == pytest.approx(np.mean(Y == "yes"), abs=0.01)


def test_the_print_and_the_report_say_what_was_asked_for():
    options = {"class_weight": {"yes": 3}, "max_error_rate": {"yes": 0.25}, "force": "late", "lines": 2}
    result = fit_card(X, Y, signs={"age": "-", "home=rent": "+"}, **options, **QUICK)
    assert result.terms == (
        "Errors are counted by cost: a wrong row costs 3 in class yes, and 1 in class no.",
        "At most 25% of class yes may be wrong in training.",
        "Points may only fall with age.",
        "No home may earn more points than rent.",
        "The card must use late.",
    )
    baseline = f"makes {(Y == 'no').sum()} errors, with accuracy {np.mean(Y == 'yes'):.1%}"
    for text in (" ".join(str(result).split()), result.report()):
        assert all(words in text for words in (*result.terms, baseline))


def test_caps_that_no_card_keeps_give_no_card():
    result = fit_card(X[["late"]], Y, lines=1, max_error_rate={"yes": 0, "no": 0}, **QUICK)
    assert result.rule is None
    assert str(result).startswith("No card was found.")


def test_the_hold_out_figures_are_those_of_cards_that_never_saw_the_rows():
    said = np.empty_like(Y)
    for train, test in StratifiedKFold(3, shuffle=True, random_state=4).split(X, Y):
        said[test] = fit_card(X.iloc[train], Y[train], lines=3, **QUICK).rule.predict(X.iloc[test])
    held = fit_card(X, Y, lines=3, folds=3, seed=4, heuristic_only=True).holdout
    assert held.confusion == pd.crosstab(Y, said).to_numpy().tolist()
    assert held.accuracy == np.mean(said == Y)


@pytest.mark.parametrize("status", ["time_limit", "interrupted"])
def test_a_run_that_is_cut_short_still_gives_a_card(status):
    pressed = []

    def press_once(_):
        if not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    with pytest.warns(MipdiscWarning, match="no hold-out figures"):
        result = fit_card(X, Y, **{"time_limit": 0} if status == "time_limit" else {"progress": press_once})
    assert (result.status, result.holdout, result.coverage.bound) == (status, None, 0)
    assert result.errors == (result.rule.predict(X) != Y).sum() < (Y == "yes").sum()


def test_folds_that_are_cut_short_say_how_many_rows_their_errors_are_on():
    pressed = []

    def press_after_a_fold(progress):
        if progress.done and not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    with pytest.warns(MipdiscWarning, match="1 of 3 folds"):
        result = fit_card(X, Y, lines=2, folds=3, progress=press_after_a_fold)
    assert result.holdout.rows == np.sum(result.holdout.confusion) == 200
    assert "figures, on 200 rows" in str(result)


def test_a_large_table_is_searched_on_a_seeded_sample_and_counted_whole():
    rng = np.random.default_rng(0)
    wide = rng.normal(size=(14_000, 60))
    y = wide[:, 7] + rng.normal(0, 0.3, len(wide)) > 0.5
    first, again = (fit_card(wide, y, lines=1, seed=3, **QUICK) for _ in range(2))
    assert first.rule == again.rule
    assert first.rule.used_columns == ("x7",)
    assert first.errors == (first.rule.predict(wide) != y).sum() < 0.1 * len(y)


def test_a_table_with_no_usable_column_gets_a_constant_card():
    with pytest.warns(MipdiscWarning, match="no lines"):
        result = fit_card(X[["name"]].assign(empty=None), Y)
    assert (str(result.rule), result.status) == ("always predict no", "optimal")


def test_one_bad_cell_does_not_cost_a_column_in_silence():
    with pytest.warns(MipdiscWarning, match="'age' was left out, since .* row 0 has '#VALUE!'"):
        result = fit_card(X.assign(age=["#VALUE!", *X.age[1:]]), Y, lines=1, **QUICK)
    assert "#VALUE!" in result.report()


def test_rows_without_a_label_are_left_out():
    with pytest.warns(MipdiscWarning, match="without a label"):
        result = fit_card(X, [None, *Y[1:]], **QUICK)
    assert result.rule == fit_card(X[1:], Y[1:], **QUICK).rule


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lines": 0}, "lines must be"),
        ({"lines": 13}, "at most 12"),
        ({"min_support": 5}, "share from 0 to 0.5"),
        ({"folds": 1}, "folds must be"),
        ({"force": ["height"]}, "no column 'height'"),
        ({"force": ["name"]}, "identifier or free text"),
        ({"force": ["age"], "forbid": ["age"]}, "both"),
        ({"force": ["age", "late"], "lines": 1}, "2 columns are forced"),
        ({"force": ["late"], "signs": {"late": "-"}}, "keeps the signs"),
        ({"signs": {"home": "+"}}, "have no order"),
        ({"signs": {"age": "up"}}, "must be '\\+' or '-'"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        fit_card(X, Y, **QUICK | options)


def test_the_report_stands_alone_and_keeps_users_text_as_text():
    frame = X.rename(columns={"age": "<script>age", "name": "<img src=x>"}).replace("rent", "</td><b>")
    result = fit_card(frame, np.where(Y == "yes", "<i>", "&amp;"), folds=2, heuristic_only=True)
    parser, tags, texts = HTMLParser(), set(), []
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(result.report("<u>"))
    assert not tags & {"script", "img", "b", "i", "u", "link", "src", "href"}
    assert {"<u>", *result.rule.features, result.claim(), f"{result.holdout.auc:.3f}"} <= set(texts)
    assert "<script>" not in result._repr_html_()
