"""The box search for one plane, which suits tables with few features and many errors.

A box is a range for each weight and for the offset. Its bound counts the rows that all its planes get wrong,
and it is split by halving one range. Boxes are nodes of the space in `subsets/`. Read `box.py` first, and
then `descent.py`, the compiled loop over boxes.
"""
