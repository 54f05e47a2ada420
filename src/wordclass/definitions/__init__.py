"""The names that every tier shares: exceptions, column names, model kinds and type aliases.

Nothing here imports NumPy or Numba, so `--help` can use it.
"""
