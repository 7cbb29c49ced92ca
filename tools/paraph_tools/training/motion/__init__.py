"""Training the default pen method."""
