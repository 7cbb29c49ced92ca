"""Corpora, protocols and error rates."""
