"""Certificates: files that let anyone confirm a search's bound in exact arithmetic.

`writing.py` collects and writes the steps of a proof. `verification.py` and `checker/` check them, and share
no code with the search. Read `checker/plane.py` first, which specifies the format.
"""
