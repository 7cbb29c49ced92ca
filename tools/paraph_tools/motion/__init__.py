"""Training the default pen method, and the studies behind its accuracy page."""
