"""What the commands do, as library calls that combine training, evaluation and streaming."""
