"""Bytes or events in, pen samples out."""
