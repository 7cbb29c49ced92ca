"""Pictures that explain one decision. They need the `plots` extra."""
