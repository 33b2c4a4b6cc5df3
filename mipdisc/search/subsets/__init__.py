"""The space of single planes, divided by the columns that a plane uses and then into boxes or conflicts.

It takes a feature limit and whole weights. Without a feature limit there is one subset, of all the columns.
Read `space.py` first, and then `nodes.py`. `clusters.py` and `cells.py` rule out many subsets at once when
the columns have few values.
"""
