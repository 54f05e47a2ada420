"""Training the lemmatizer and the XPOS predictor, and compiling dictionaries."""
