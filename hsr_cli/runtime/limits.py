"""Input past these is refused. Each is far above any published embedding."""

MAX_ROWS = 1_000_000_000
MAX_DIMS = 65_536
MAX_KEY_BYTES = 65_536
MAX_LINE_BYTES = 4 << 20
MAX_LIST_BYTES = 256 << 20  # word lists and tasks, which are held in memory
MAX_DOCUMENT_LETTERS = 20_000_000  # also of a cell; six times War and Peace
