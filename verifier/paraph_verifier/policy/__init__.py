"""Who may try, and how often."""
