"""What passes collect from a table."""
