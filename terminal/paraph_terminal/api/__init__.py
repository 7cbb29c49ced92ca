"""The HTTP API for tills."""
