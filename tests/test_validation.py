import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import GroupKFold, PredefinedSplit, TimeSeriesSplit

from mipdisc import InputError, evaluate
from mipdisc.deadline import Deadline
from mipdisc.validation import Guess, make_folds, run_folds, scores_of

RNG = np.random.default_rng(0)
CLASSES, GROUPS, WEIGHTS = RNG.integers(0, 2, 60), RNG.choice(list("abcdef"), 60), RNG.integers(0, 4, 60)
QUICK = {"heuristic_only": True, "budget": 0.02, "baselines": False}


@pytest.mark.parametrize("cv", [3, 99, "loo", GroupKFold(2)], ids=str)
def test_each_row_with_weight_is_held_out_once_and_with_its_group(cv):
    folds = make_folds(CLASSES, cv, weights=WEIGHTS, groups=GROUPS)
    assert sorted(np.concatenate([fold.test for fold in folds])) == np.flatnonzero(WEIGHTS).tolist()
    for train, test in folds:
        assert sorted([*train, *test]) == np.flatnonzero(WEIGHTS).tolist()
        assert set(GROUPS[train]).isdisjoint(GROUPS[test])


def test_a_fold_that_the_deadline_cuts_short_is_left_out():
    deadline, folds, reports = Deadline(), make_folds(CLASSES, 4), []

    class Clock:
        expired = False

    def fit_fold(fold):
        Clock.expired = fold is folds[2]
        return len(fold.test)

    assert run_folds(folds, fit_fold, deadline=Clock, progress=lambda *a: reports.append(a)) == [15, 15]
    assert reports == [(0, 4), (1, 4), (2, 4)]
    assert run_folds(folds, fit_fold, deadline=deadline) == [15] * 4


def test_a_count_of_two_scores_as_two_rows():
    leanings, counts = np.random.default_rng(1).random(60), WEIGHTS + 1
    guess = Guess(1 * (leanings > 0.5), np.c_[-leanings, leanings])
    scores = scores_of(CLASSES, counts, [np.arange(60)], [guess], counts)
    truth, said = np.repeat(CLASSES, counts), np.repeat(guess.classes, counts)
    assert (scores.errors, np.sum(scores.confusion)) == ((truth != said).sum(), len(truth))
    assert scores.balanced_accuracy == pytest.approx(balanced_accuracy_score(truth, said))
    assert scores.auc == pytest.approx(roc_auc_score(truth, np.repeat(leanings, counts)))


def test_evaluate_takes_groups_and_splitters_that_speak_of_all_rows():
    X = np.r_[np.nan, np.arange(59.0)][:, None]
    by_group = evaluate(X, CLASSES, folds=3, groups=GROUPS, missing="drop", **QUICK)
    assert sum(len(set(GROUPS[rows])) for rows in by_group.held_out) == 6
    later = evaluate(X, CLASSES, folds=TimeSeriesSplit(2), missing="drop", **QUICK)
    assert later.held_out == (list(range(20, 40)), list(range(40, 60)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": GROUPS[1:]}, "one value for each"),
        ({"groups": [None, *GROUPS[1:]]}, "group of row 0"),
        ({"groups": ["a"] * 60}, "too few"),
        ({"folds": GroupKFold(2)}, "groups"),
        ({"folds": PredefinedSplit(CLASSES)}, "every row of class 0"),
    ],
)
def test_folds_that_cannot_be_made_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(np.arange(60.0)[:, None], CLASSES, **options, **QUICK)
