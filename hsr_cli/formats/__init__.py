"""Embedding files: telling them apart, reading them in chunks, and writing them whole."""
