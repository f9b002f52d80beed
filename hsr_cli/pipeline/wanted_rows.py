"""Collect the rows that texts need, as the embedding under test would cut them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from hsr_cli.formats.embedding import Embedding
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.pipeline.added_words import AddedWords
from hsr_cli.pipeline.collectors.keys import AllWords
from hsr_cli.pipeline.collectors.rows import ListedRows
from hsr_cli.pipeline.reader import Reader
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import zero_rows
from hsr_cli.rows.keys import Keys, key_bytes, key_text
from hsr_cli.texts.lookup import CutTexts
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import Texts


@dataclass(frozen=True)
class WantedRows:
    dims: int
    cuts: Mapping[Texts, CutTexts]
    first_rows: int  # of the file, which are wanted whatever the texts are

    def collector(self) -> ListedRows:
        return ListedRows(self.dims, map(key_bytes, self._keys()), self.first_rows)

    def _pieces(self) -> Iterator[list[str]]:
        return chain.from_iterable(cut.pieces() for cut in self.cuts.values())

    def _keys(self) -> set[str]:
        return set(chain.from_iterable(self._pieces()))

    def table(self, source: Embedding, collected: ListedRows) -> Table:
        block, found = self.known_rows(source, collected)
        rows = {key_text(key): row for row, key in enumerate(collected.keys)}
        return Table(block, rows, {texts: cut.look_up(found) for texts, cut in self.cuts.items()})

    def known_rows(self, source: Embedding, collected: ListedRows) -> tuple[Block, dict[str, int]]:
        """With the words that have a vector but no row, and without those whose row is zero."""
        block = collected.block()
        found = {key_text(key): row for row, key in enumerate(collected.keys)}
        pieces = filter(found.keys().isdisjoint, self._pieces())
        absent = {key_bytes(piece[0]): None for piece in pieces}
        if others := source.lookup.vectors_of(list(absent)):
            found |= {key_text(word): row for row, word in enumerate(others.words, len(found))}
            keys = Keys.of([*collected.keys, *others.block.keys.to_list()])
            block = Block(keys, np.vstack([block.values, others.block.values]))
        if missing := set(zero_rows(block.values).tolist()):
            found = {key: row for key, row in found.items() if row not in missing}
        return block, found

    def table_with_added(self, table: Table, model: FittedMethod) -> Table:
        """As a fit to documents would give it: with their words, and composing none."""
        wanted = self._keys()
        added = [word for word in AddedWords(model).words if key_text(word) in wanted]
        keys = [*map(key_bytes, table.rows), *added]
        values = np.zeros((len(keys), self.dims), np.float32)
        values[: len(table.rows)] = table.values[: len(table.rows)]
        block = Block(Keys.of(keys), values)
        rows = {key_text(key): row for row, key in enumerate(keys)}
        lookups = {texts: cut.look_up(rows) for texts, cut in self.cuts.items()}
        return Table(Block(block.keys, model.apply_in_parts(block)), rows, lookups)


def want_rows(
    reader: Reader,
    spelling: Spelling,
    all_texts: Iterable[Texts],
    first_rows: int = 0,
    *,
    prefers_spelling: bool = False,
) -> WantedRows:
    cut = text_cutter(reader, spelling, prefers_spelling=prefers_spelling)
    cuts = {texts: cut(texts) for texts in dict.fromkeys(all_texts)}
    return WantedRows(reader.source.dims, cuts, first_rows)


def text_cutter(
    reader: Reader, spelling: Spelling, *, prefers_spelling: bool = False
) -> Callable[[Texts], CutTexts]:
    """`prefers_spelling` spares loading a tokenizer whose tokens are whole words anyway."""
    all_words = words_when_needed(reader, spelling)

    def cut(texts: Texts) -> CutTexts:
        tokenizer = reader.source.tokenizer
        if tokenizer is None or (prefers_spelling and tokenizer.has_whole_words):
            return CutTexts.by_spelling(texts, spelling, all_words)
        return CutTexts.by_tokenizer(tokenizer.tokenize(texts.texts))

    return cut


def words_when_needed(reader: Reader, spelling: Spelling) -> Callable[[], set[str]]:
    """All of a table's words take a pass of their own, and only unspaced scripts need them."""

    @cache
    def all_words() -> set[str]:
        words = AllWords(spelling)
        reader.skim("listing the words", [words])
        return words.found

    return all_words


def read_table(reader: Reader, wanted: WantedRows) -> Table:
    """In a pass of its own, which is the input's last."""
    collector = wanted.collector()
    reader.scan(f"reading {reader.source.name}", [collector])
    return wanted.table(reader.source, collector)


def denoised_table(source: Embedding, table: Table, model: FittedMethod) -> Table:
    """As the output would give it, in which composed words take the map of their subwords."""
    values, composed = model.apply_in_parts(table.block), slice(len(table.rows), None)
    if len(values[composed]) and (unseen := source.lookup.unseen_sample()) is not None:
        values[composed] = model.for_subwords(unseen).apply(table.values[composed])
    return table.with_values(values)
