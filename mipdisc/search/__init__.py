"""The exact methods, their certificates, and the checker of those."""
