"""Formats with one sentence on each line."""
