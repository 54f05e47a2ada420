"""Training and fine-tuning the network."""
