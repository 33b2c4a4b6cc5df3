"""A small model file of every formulation. `python -m models.write` rewrites them."""
