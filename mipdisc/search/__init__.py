"""The exact search: branch and bound that finds the best rule and proves that no rule is better.

One driver (`driver.py`) runs every search. It owns the best rule, the open nodes, the rising bound, the
workers, the forecasts and the checkpoint. A *space* (`space.py`) says only how to divide the rules into nodes
and how to bound a node. The folders `conflicts/`, `subsets/`, `checklists/`, `margins/`, `priced/` and
`trees/` hold one space each, and `boxes/` holds the nodes that `subsets/` uses for tall tables. `choice.py`
lists the spaces that can answer a question.

Read `space.py` first, and then `driver.py`.
"""
