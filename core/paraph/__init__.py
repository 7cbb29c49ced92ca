"""Paraph verifies handwritten signatures. `paraph.client` talks to a running verifier."""
