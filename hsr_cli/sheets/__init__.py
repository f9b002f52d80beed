"""Lists, tables and documents, as people keep them."""
