"""From specimens to a decision, in pure functions. `matcher.Matcher` is the way in."""
