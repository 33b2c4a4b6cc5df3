"""The search for SLIM: planes with whole weights and a whole offset, under prices on columns and weights.

The planes are divided by the number of columns that they use, and then by those columns. The price of the
columns is then known, so the searches of `subsets/` can rule out most subsets by their errors alone. The
subsets that remain are searched over boxes of whole numbers.

Read `space.py` first, then `nodes.py`, and then `whole_boxes.py`.
"""
