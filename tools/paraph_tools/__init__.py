"""Simulated pads and writers, demos, evaluation and training."""
