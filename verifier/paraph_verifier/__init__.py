"""The verifier: matching, profiles, policy and the service."""
