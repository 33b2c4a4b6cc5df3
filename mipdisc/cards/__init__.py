"""Scorecards: a few conditions with whole points, made from a raw table. Read `fitting` first.

`options` and `question` check what the user asks for. `making` is the procedure that makes one card, and the
hold-out folds repeat it: `candidates` lists the conditions, `smoothing` takes the noise out of the labels,
`search` and `ranking` find good sets of conditions, `points` and `cutoff` turn each set into a draft,
`drafting` picks one, and `wording` and `risk` make a `Card` of it. `bound` runs the exact search. `holdout`
and `baselines` measure the procedure on new rows. `figures` holds what was measured, and `printing`,
`report` and `charts` show it.
"""
