"""Reading corpora and inputs, and writing annotations."""
