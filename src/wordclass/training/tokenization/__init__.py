"""Training the tokenizer and the word segmenter."""
