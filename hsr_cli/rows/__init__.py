"""Rows in flight: their keys, their values, and arithmetic on them."""
