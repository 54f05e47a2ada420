"""The window network: word vectors, one hidden layer over neighbours, and tag-to-tag scores."""
