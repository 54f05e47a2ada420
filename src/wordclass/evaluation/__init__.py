"""Scoring a tagger against gold tags."""
