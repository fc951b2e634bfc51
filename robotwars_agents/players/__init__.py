"""Players turn an observation into a reply. An entrant is a player as a record stores it."""
