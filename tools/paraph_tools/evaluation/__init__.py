"""Corpora, protocols, training and error rates."""
