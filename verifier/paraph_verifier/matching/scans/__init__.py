"""Signatures on paper: cleaning, the thesis's `envelope` method and the `elastic` defaults."""
