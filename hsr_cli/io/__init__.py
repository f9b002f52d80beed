"""Bytes in and out: streams, compression, archives, and outputs that appear whole."""
