"""Where tasks come from: the published sets, and users' own files."""
