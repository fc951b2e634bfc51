"""Turns matches into rows, and rows into scorecards, leaderboards and verdicts."""
