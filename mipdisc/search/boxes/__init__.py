"""The box search: branch and bound over a plane's weights, for many rows and few features."""
