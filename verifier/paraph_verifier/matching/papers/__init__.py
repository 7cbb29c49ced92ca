"""The methods of published papers, kept for comparison. None of them is a default."""
