"""One match: its set-up, its graph and its record."""
