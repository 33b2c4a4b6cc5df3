"""Rerun the experiments of the two papers, and set each result beside the printed one."""
