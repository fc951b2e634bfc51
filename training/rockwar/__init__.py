"""Trains the network of Rock War's expert."""
