"""The lemmatizer: a ranking of candidates from the treebank, edit scripts and a dictionary."""
