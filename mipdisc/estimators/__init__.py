"""scikit-learn classifiers around `fit` and `fit_card`.

Read `base` first: it checks the input as scikit-learn expects, and runs the fit. Each other file holds the
parameters and the few extra methods of one family of rules.
"""

from mipdisc.estimators.planes import HyperplaneClassifier, PiecewiseLinearClassifier, SPSTreeClassifier
from mipdisc.estimators.ramp import RampClassifier
from mipdisc.estimators.scorecard import ScorecardClassifier
from mipdisc.estimators.trees import ObliqueTreeClassifier

__all__ = [
    "HyperplaneClassifier",
    "ObliqueTreeClassifier",
    "PiecewiseLinearClassifier",
    "RampClassifier",
    "SPSTreeClassifier",
    "ScorecardClassifier",
]
