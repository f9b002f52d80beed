"""hsr-search: fit rows to a collection, so that the cosine of plain means ranks it well."""
