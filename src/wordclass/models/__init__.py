"""Models turn a batch into a lattice. None of them decodes it."""
