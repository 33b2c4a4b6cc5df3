"""The space of checklists: rules that say "positive if at least M of these lines hold".

A plane with weights of -1, 0 and 1 on 0/1 features is such a rule, where a weight of -1 is a line for the
feature's opposite. The search lists sets of lines, and counts their errors on rows that are packed into bits.
Checklists as a learning problem are from Zhang, Morris, Ustun and Ghassemi (2021), who solve them as a MIP.

Read `space.py` first. `descent.py` has the bound and the compiled loop, and `bitsets.py` packs the rows.
"""
