import pickle

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from mipdisc import ScorecardClassifier, fit_card
from tests.cards.tables import loans


@pytest.mark.filterwarnings("ignore::mipdisc.MipdiscWarning")
@parametrize_with_checks([ScorecardClassifier(2, heuristic_only=True)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_chances_rise_with_the_total_and_hold_on_new_rows():
    model, (X, y) = ScorecardClassifier(heuristic_only=True).fit(*loans(2000)), loans(4000, seed=1)
    chances, totals = model.predict_proba(X)[:, 1], model.rule_.totals(X)
    assert (np.diff(chances[np.argsort(totals)]) >= 0).all()
    assert ((chances > 0.5) == (model.predict(X) == "yes")).all()
    for total in np.flatnonzero(np.bincount(totals) > 300):
        assert chances[totals == total][0] == pytest.approx(np.mean(y[totals == total] == "yes"), abs=0.07)


def test_the_event_can_be_the_first_class():
    X, y = loans()
    model = ScorecardClassifier(positive="no", signs={"late": "-"}, heuristic_only=True).fit(X, y)
    assert (model.rule_.labels, model.classes_.tolist()) == (("yes", "no"), ["no", "yes"])
    assert model.predict_proba(X)[:, 0].tolist() == model.rule_.risks(X).tolist()
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()


def test_the_bound_waits_until_it_is_wanted_and_a_pickle_holds_no_rows():
    X, y = loans()
    model, direct = ScorecardClassifier(2).fit(X, y).fit(X, y), fit_card(X, y, lines=2, folds=0)
    assert model.score(X, y) > 0.65
    assert "bound" not in vars(model)["result_"].phases
    saved = pickle.dumps(model)
    assert X.age.to_numpy().tobytes()[:64] not in saved
    for result in (pickle.loads(saved).result_, model.result_):
        assert (result.rule, result.lower_bound, result.status) == (
            direct.rule,
            direct.lower_bound,
            direct.status,
        )
        assert result.lower_bound > 0
