"""The cell bound, for a few columns with few values out of many.

Rows that agree on some columns form a cell. A rule on those columns gives each cell one label, so it gets at
least the cell's lighter class wrong.
"""
