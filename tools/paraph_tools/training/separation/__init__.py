"""Training the network that tells handwriting from print. See docs/research/scans.md."""
