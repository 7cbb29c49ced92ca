"""Alembic migrations, which `Database.migrating` runs. `Store` converts what is sealed."""
