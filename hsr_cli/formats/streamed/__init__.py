"""Formats that are read a chunk at a time, from files, pipes and packed streams alike."""
