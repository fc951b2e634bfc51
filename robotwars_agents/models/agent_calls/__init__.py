"""Sees the model calls that a user's agent makes, and counts them."""
