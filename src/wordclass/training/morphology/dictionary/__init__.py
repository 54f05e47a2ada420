"""Dictionaries: where their entries come from, and how they are compiled."""
