"""Trains RobotWars' expert and its values."""
