"""A game that a user wrote: loading it, and checking it at every call."""
