"""Showing a match to a person."""
