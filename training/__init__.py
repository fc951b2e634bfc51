"""Trains the champion by self-play. docs/statistics.md describes the method."""
