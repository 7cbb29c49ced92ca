"""Encrypted profiles and the audit trail, on SQLite or PostgreSQL."""
