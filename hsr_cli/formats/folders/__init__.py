"""Models that are folders: spaCy pipelines and static models."""
