"""Turns options and a suite into an Experiment, and refuses what cannot be played."""
