"""The containers that pass between tiers: batches, columns, corpora, tag sets and model state."""
