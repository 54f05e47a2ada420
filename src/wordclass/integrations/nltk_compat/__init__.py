"""Replacements for NLTK's functions, which do not need NLTK."""
