"""Pilots turn an observation into a reply. Entrants say which pilot sits where."""
