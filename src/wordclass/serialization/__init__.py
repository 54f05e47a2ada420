"""The model file: its container, and migrations from earlier formats."""
