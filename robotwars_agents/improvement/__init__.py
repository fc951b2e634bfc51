"""`improve`: a search for a better personality, and a fresh test of what it finds."""
