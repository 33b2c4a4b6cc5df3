"""The exact search for the hard-margin SVM, which is the conflict search with a limit on the norm.

A node fixes some rows as kept outside the margin or as charged, and confines the cost of the norm to a range.
A set of rows is a conflict in that node if no plane whose norm is in the range keeps them all. The more rows
a node is known to pay for, the less a better plane can spend on its norm, so the range shrinks and the
conflicts get shorter. Read `space.py` first, and then `descent.py`. `pricing.py` finds the conflicts. The
packing of conflicts and the choice of a row to branch on are those of `search/conflicts/`.
"""
