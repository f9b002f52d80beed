"""How an embedding gets from words and texts to its rows."""

from collections.abc import Callable, Iterable, Sequence


class Vocabulary:
    """A table of words: one key for each row, and no way of its own to cut a text."""

    # Texts to the keys of their tokens
    tokenize: Callable[[Sequence[str]], Iterable[Sequence[str]]] | None = None
