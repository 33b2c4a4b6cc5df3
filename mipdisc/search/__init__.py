"""The conflict search, its certificates and their checker."""
