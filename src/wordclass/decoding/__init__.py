"""Algorithms on lattices. Kernels here see scores and tag IDs, never strings."""
