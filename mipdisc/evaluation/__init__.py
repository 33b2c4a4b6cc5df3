"""How a method, or a saved rule, does on rows that it has not seen.

Read `folds` first: it cross-validates `fit` beside the baselines of `guesses`. `cards` does a fold's work
for a scorecard, `saved` scores a rule that is already fitted, and `report` holds the result. Pickles name
`Evaluation` and `Scores` in this module.
"""

from mipdisc.evaluation.folds import evaluate
from mipdisc.evaluation.report import Evaluation
from mipdisc.validation import Scores

__all__ = ["Evaluation", "Scores", "evaluate"]
