"""What `paraph doctor` looks at. Each check only reads, and yields its findings."""
