"""Trains the champion by self-play. docs/champion.md describes the method."""
