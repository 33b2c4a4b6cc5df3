"""The search by parts: one plane under any side constraints, by cells, boxes and conflicts together.

A *part* is a set of rules, such as those on some subsets of columns, or those in one box. Searching a part
shows that none of its rules beats the cutoff, or leaves smaller parts. Open parts are all of a proof's state.
"""
