"""The `paraph` command: a thin layer over the other packages."""
