"""Columns that follow from a word and its tag: lemmas, and an XPOS too rich to be in the tag."""
