"""Intervals, sequential tests and levels, worked out from plain numbers."""
