"""Pictures for people who study a decision or a corpus. They need the `plots` extra."""
