"""The default method for pens."""
