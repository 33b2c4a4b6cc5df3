"""Pictures of rules and runs. Each function draws on the Axes `ax`, or on a new one, and returns it.

They need matplotlib, which the extra `plot` installs.
"""

from mipdisc.plots.cards import calibration, card
from mipdisc.plots.diagram import tree
from mipdisc.plots.frontiers import frontier
from mipdisc.plots.profiles import profile
from mipdisc.plots.rows import regions, scores
from mipdisc.plots.runs import features, history

__all__ = ["calibration", "card", "features", "frontier", "history", "profile", "regions", "scores", "tree"]
