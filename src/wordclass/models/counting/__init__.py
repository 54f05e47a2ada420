"""The classic models: naive Bayes and hidden Markov models, estimated by counting."""
