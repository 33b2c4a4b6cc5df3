"""The conflict search for one plane, which suits tables with few errors or many features.

A conflict is a set of rows that no plane gets all right. A node fixes some rows as right or wrong, and is
bounded by a packing of conflicts among the other rows. Read `space.py` first, which connects the search to
the driver, and then `descent.py`, the compiled loop over nodes. `blocks.py` bounds tables that are too large
for one search tree. `multipliers.py` brings caps and limits on the wrong rows into a node's bound.
"""
