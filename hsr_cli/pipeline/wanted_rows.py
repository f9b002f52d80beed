"""Collect the rows that texts need, as the embedding under test would cut them."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.formats.embedding import Chunk
from hsr_cli.lexicon.scripts import UNSPACED
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.pipeline.collectors.rows import ListedRows
from hsr_cli.pipeline.reader import Reader
from hsr_cli.pipeline.rewriting import linear_for
from hsr_cli.rows.block import Block, Keys, key_bytes, key_text
from hsr_cli.texts.cutting import longest_keys
from hsr_cli.texts.table import Lookup, Table
from hsr_cli.texts.texts import Bags, Texts

Choices = list[list[str]]  # for each piece of a token, the keys that would do, the best first


class Gathering:
    """`collector` must see a pass before `table` is asked for."""

    def __init__(
        self,
        reader: Reader,
        spelling: Spelling,
        all_texts: Iterable[Texts],
        first_rows: int = 0,
        *,
        is_rough: bool = False,
    ) -> None:
        """`is_rough` does without a tokenizer that the embedding can do without."""
        self._reader, self._spelling = reader, spelling
        vocabulary = reader.source.vocabulary
        self._tokenize = None if is_rough and vocabulary.has_whole_words else vocabulary.tokenize
        self._unspaced: set[str] | None = None
        self._cut = {texts: self._choices(texts) for texts in all_texts}
        keys = {
            key
            for _, cut in self._cut.values()
            for token in cut
            for piece in token
            for key in piece
        }
        self.collector = ListedRows(map(key_bytes, keys), first_rows)

    def _choices(self, texts: Texts) -> tuple[Bags, list[Choices]]:
        if self._tokenize:
            bags = Bags.of(self._tokenize(texts.texts))
            return bags, [[[token]] for token in bags.tokens]
        keys_of = self._spelling.keys_as_text
        if texts.style.is_exact:
            return texts.bags, [[keys_of(token)] for token in texts.bags.tokens]
        return texts.bags, [
            [keys_of(token) + keys_of(token.lower())]
            if token.isascii() or not UNSPACED.search(token)
            else [*map(keys_of, longest_keys(token, self._unspaced_words()))]
            for token in texts.bags.tokens
        ]

    def _unspaced_words(self) -> set[str]:
        """Which rows such a text needs depends on the keys, so they take a pass of their own."""
        if self._unspaced is None:
            words = _Words(self._spelling)
            self._reader.scan("listing the words", [words], will_reread=True)
            self._unspaced = words.found
        return self._unspaced

    def table(self) -> Table:
        source = self._reader.source
        block = self.collector.block(source.shape.dims)
        rows = {key_text(key): row for row, key in enumerate(block.keys.to_list())}
        pieces = (piece for _, cut in self._cut.values() for token in cut for piece in token)
        absent = dict.fromkeys(
            key_bytes(piece[0]) for piece in pieces if rows.keys().isdisjoint(piece)
        )
        found = dict(rows)
        if further := source.vocabulary.further(list(absent)):
            found |= {key_text(word): row for row, word in enumerate(further.words, len(rows))}
            keys = Keys.of(block.keys.to_list() + further.block.keys.to_list())
            block = Block(keys, np.vstack([block.values, further.block.values]))
        lookups = {texts: _look_up(*self._cut.pop(texts), found) for texts in list(self._cut)}
        return Table(block, rows, lookups, partial(linear_for, source))


def _look_up(bags: Bags, cut: list[Choices], rows: dict[str, int]) -> Lookup:
    found: list[int] = []
    sizes = np.zeros(len(cut), np.int32)
    for number, token in enumerate(cut):
        for piece in token:
            for key in piece:
                if key in rows:
                    found.append(rows[key])
                    sizes[number] += 1
                    break
    is_word = np.array([any(map(str.isalnum, token)) for token in bags.tokens], np.bool_)
    known_words = _running_total((is_word & (sizes > 0))[bags.numbers])[np.r_[0, bags.ends]]
    # Each running token stands for `size` rows, which begin at its start in `found`.
    size = sizes[bags.numbers]
    before = _running_total(size)
    places = np.repeat(_running_total(sizes)[bags.numbers] - before[:-1], size)
    places += np.arange(len(places), dtype=np.int32)
    counts = np.bincount(bags.numbers, minlength=len(cut))
    unknown = (is_word & (sizes == 0)).nonzero()[0]
    return Lookup(
        rows=np.array(found, np.int32)[places],
        ends=before[bags.ends].astype(np.int64),
        is_known=np.diff(known_words) > 0,
        words=int(counts[is_word].sum()),
        unknown=Counter({bags.tokens[n]: int(counts[n]) for n in unknown}),
    )


def _running_total(counts: NDArray[Any]) -> NDArray[np.int32]:
    """Before each count, and after the last."""
    totals = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=totals[1:])
    return totals


class _Words:
    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self.found: set[str] = set()

    def gather(self, chunk: Chunk) -> list[str]:
        return self._spelling.words(map(key_text, chunk.keys.to_list()))

    def add(self, gathered: list[str]) -> None:
        self.found.update(gathered)
