"""The measurements behind docs/benchmarks/. `python -m benchmarks` lists them, and runs one by its name."""
