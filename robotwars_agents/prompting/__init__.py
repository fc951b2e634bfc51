"""Warrior files and templates in; validated warriors and messages out."""
