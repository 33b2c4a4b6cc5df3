"""What a rule or a baseline says of some rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from mipdisc.arrays import Floats, Label, Table
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule
from mipdisc.validation import Guess

CART_LEAVES = 6  # or as many as a full tree of the depth that was asked for, if that is more


def rule_guess(rule: BaseRule, labels: Sequence[Label], X: Table) -> Guess:
    points, given = rule.transform(X), np.array([labels.index(label) for label in rule.leaf_labels])
    leanings = np.column_stack([rule.scores(points, label) for label in labels])
    return Guess(given[rule.leaves(points)], leanings)


def majority_guess(totals: Floats, rows: int) -> Guess:
    """The heaviest class for every row."""
    return Guess(np.full(rows, totals.argmax()), np.zeros((rows, len(totals))))


def learnt_guesses(problem: Problem, unseen: Floats, depth: int) -> dict[str, Guess]:
    """Logistic regression, CART and the majority class, each learnt from the problem."""
    majority = majority_guess(problem.class_totals, len(unseen))
    if not problem.features:  # every column has one category
        return dict.fromkeys(("logistic", "cart", "majority"), majority)
    scaler = StandardScaler().fit(problem.X)

    def guess(model: Any) -> Guess:
        model.fit(scaler.transform(problem.X), problem.classes, problem.weights / problem.weights.mean())
        shares = model.predict_proba(scaler.transform(unseen))
        return Guess(shares.argmax(axis=1), shares)

    cart = DecisionTreeClassifier(max_leaf_nodes=max(CART_LEAVES, 2 ** min(depth, 20)), random_state=0)
    return {"logistic": guess(LogisticRegression(max_iter=1000)), "cart": guess(cart), "majority": majority}
