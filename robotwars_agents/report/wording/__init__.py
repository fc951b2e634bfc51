"""Puts each kind of result into words, as blocks."""
