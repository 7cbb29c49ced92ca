"""Fitting models on a corpus."""
