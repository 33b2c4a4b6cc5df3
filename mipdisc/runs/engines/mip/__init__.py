"""The engine that gives a Pyomo model to a MIP solver. Read `engine.py` first.

`engine` solves each of a formulation's models in `rounds`, and each round is one `attempt` of a solver. An
attempt begins with the `handover` of a file and a start. `starts` turns a rule into a solution of the model,
`solutions` turns a solution into a real rule, and `repair` mends what fits neither way. `claims` has the
reasons not to believe a solver. `lazy` has the rounds of a model that gets its conflicts as it needs them.
"""
