"""A user's own agent or program, as a player."""
