"""Benchmarks: their data, the scorers, significance and the report."""
