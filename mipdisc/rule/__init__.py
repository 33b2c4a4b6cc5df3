"""The classifiers that the user gets, as plain values that predict, print and save themselves.

Read `base` first: it has what every kind shares. The kinds are in `planes`, `machine`, `tree` and `card`.
`printing` and `sql` write a rule for people and for databases. Released pickles name `Rule` and `Plane` here.
"""

from mipdisc.rule.card import Card
from mipdisc.rule.machine import LinearMachine
from mipdisc.rule.planes import KINDS, Plane, Rule
from mipdisc.rule.tree import ObliqueTree

KINDS.update(planes=Rule, card=Card, machine=LinearMachine, tree=ObliqueTree)

__all__ = ["Plane", "Rule"]
