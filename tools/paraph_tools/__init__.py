"""The command line, simulated pads, corpora, evaluation and training."""
