"""Prices, the bill of each call, and the limiter that keeps a run within its caps."""
