"""Adapters for other libraries. Each needs an optional extra."""
