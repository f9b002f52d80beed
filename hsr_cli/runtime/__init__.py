"""The system, its limits, and threads."""
