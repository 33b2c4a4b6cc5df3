"""Questions about a rule that take many searches to answer: trade-offs, ambiguity and audits.

No analysis has search code of its own. Each is an `Agenda`: it lists the questions that are still open,
states each as a `Problem`, and learns from the rule and the bound that come back. One `Inquiry` puts those
questions to the exact search, and owns the time limit, the progress and Ctrl-C. Read `inquiry.py` first.

`frontiers.py` has `frontier`, whose agendas are in `classes.py` and `staircases.py`. `flips.py` has
`ambiguity`. `auditing.py` has `audit`: `subjects.py` prepares the rule and its rivals, `audits.py` holds the
findings, and `report.py` puts them into words. Pickles name the classes in `audits.py`.
"""
