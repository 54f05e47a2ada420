"""Training the lemmatizer: its vote tables, its ranking weights and its context model."""
