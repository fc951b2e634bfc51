"""Why a player scored as it did: its luck, its leaks, its mistakes and its losses."""
