"""Distilling a transformer into the network. This is the only package that uses PyTorch."""
