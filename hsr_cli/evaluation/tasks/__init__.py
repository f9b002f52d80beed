"""The kinds of task, each of which scores a table item by item."""
