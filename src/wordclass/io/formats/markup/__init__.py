"""Running text inside HTML or XML."""
