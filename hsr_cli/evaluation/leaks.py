"""Keep the queries that are scored out of the documents that a method is fitted to."""

import re
from collections.abc import Iterable, Sequence

from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.lexicon.scripts import UNSPACED

# Case, punctuation and line breaks may differ between two copies of a text.
_WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w)+")

Words = tuple[str, ...]


def without_queries(documents: Iterable[str], searches: Sequence[Search]) -> list[str]:
    """A document that a search ranks is left whole for it, since users search it as it is."""
    found = list(documents)
    for search in searches:
        queries = _Queries(search.queries)
        ranked = set(map(_on_one_line, search.documents))
        found = [search.halved.get(document, document) for document in found]
        found = [text if _on_one_line(text) in ranked else queries.cut_from(text) for text in found]
    return found


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _words(text: str) -> Words:
    return tuple(map(str.casefold, _WORD.findall(text)))


class _Queries:
    def __init__(self, texts: Iterable[str]) -> None:
        self._by_start: dict[Words, list[Words]] = {}
        for query in set(filter(None, map(_words, texts))):
            self._by_start.setdefault(query[:2], []).append(query)

    def cut_from(self, document: str) -> str:
        """Each goes once, as a title or a first half does. A short one may be a common word too."""
        words = _words(document)
        starts: dict[Words, int] = {}
        for at in range(len(words)):
            for start in words[at : at + 2], words[at : at + 1]:
                for query in self._by_start.get(start, ()):
                    if words[at : at + len(query)] == query:
                        starts.setdefault(query, at)
        if not starts:
            return document
        spans = [match.span() for match in _WORD.finditer(document)]
        letters = list(document)
        for query, at in starts.items():
            first, end = spans[at][0], spans[at + len(query) - 1][1]
            letters[first:end] = " " * (end - first)
        return "".join(letters)
