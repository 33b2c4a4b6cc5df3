"""The conflict search: branch and bound for one plane, with bounds from packings of conflicts."""
