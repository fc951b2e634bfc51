"""The parts of the reply grammar that need no game. `replies.py` puts them together."""
