"""Tokenization: sentence splitting and word segmentation of raw text."""
