"""Tables whose rows are words or documents."""
