"""The geometry that the heuristics, the searches and the models share.

Read `frame.py` first: it turns a table into unit vectors, among which a plane is one direction. Before that,
`rows.py` merges equal rows, and `conditioning.py` decides exactly which columns are redundant and which need
the exact coordinates of `rebasing.py`. `separation.py` and `conflict_lp.py` tell whether given rows can all
be right at once. `polish.py` turns a rule into one with the widest margin and short numbers.
"""
