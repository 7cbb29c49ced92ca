"""The enrollment desk: a page for an admin, served while `paraph desk` runs."""
