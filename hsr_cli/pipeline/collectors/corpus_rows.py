"""--corpus: collect the rows of all keys whose stem occurs in the documents."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import FitError, quoted
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.formats.embedding import Embedding
from hsr_cli.lexicon.spelling import composed
from hsr_cli.methods.evidence import CorpusWords
from hsr_cli.pipeline.words import TableWords
from hsr_cli.rows.geometry import unit_rows
from hsr_cli.rows.keys import key_bytes, key_text
from hsr_cli.rows.storage import as_float16
from hsr_cli.rows.types import Indices, Vectors
from hsr_cli.texts.corpus import Corpus
from hsr_cli.texts.stems import stems_of

# The share of the documents' letters that lie in families of the table's frequent words. It was
# 0.59 or more in 9 pairs of one language, and 0.28 or less in 39 pairs of two.
_LEAST_KNOWN = 1 / 3
_FREQUENT_KEYS = 5000  # A German table's first 20,000 already cover nearly half of English text.
_LONGEST_ADDED = 64  # letters. What is longer is an encoded blob, which nobody searches for.
_UNKNOWN_SHOWN = 5


class CorpusRows(Collector):
    def __init__(self, source: Embedding, corpus: Corpus, words: TableWords) -> None:
        self._source = source
        self._corpus = corpus
        self._spelling = words.first.spelling
        self._language = words.language.name
        stems = self._stems(corpus.tokens)
        self._family_of_stem = {stem: family for family, stem in enumerate(dict.fromkeys(stems))}
        self._family_of_token = [self._family_of_stem[stem] for stem in stems]
        self._counts = corpus.token_counts()
        self._place_of_key: dict[bytes, int] = {}
        self._families: list[int] = []
        self._units = np.empty((0, source.dims), np.float16)
        self._table_rows = 0
        self._last_key = b""
        self.words: CorpusWords | None = None

    def _stems(self, words: Iterable[str]) -> list[str]:
        return stems_of([composed(self._spelling.lower(word)) for word in words], self._language)

    def gather(self, chunk: Chunk) -> tuple[list[bytes], Indices, Indices, NDArray[np.float16]]:
        keys = chunk.decode_keys().to_list()
        stems = self._stems(map(self._spelling.word_of, map(key_text, keys)))
        families = np.array([self._family_of_stem.get(stem, -1) for stem in stems])
        rows = (families >= 0).nonzero()[0]
        return keys, rows, families[rows], _half_units(chunk.pick(rows).values)

    def add(self, gathered: tuple[list[bytes], Indices, Indices, NDArray[np.float16]]) -> None:
        keys, rows, families, units = gathered
        pairs = zip(rows.tolist(), families.tolist(), strict=True)
        is_new = np.array([self._note(keys[row], family) for row, family in pairs], np.bool_)
        self._make_room()
        self._units[len(self._units) - is_new.sum() :] = units[is_new]
        self._table_rows += len(keys)
        self._last_key = keys[-1]

    def _note(self, key: bytes, family: int) -> bool:
        """Says whether the key is new."""
        if key in self._place_of_key:
            return False
        self._place_of_key[key] = len(self._families)
        self._families.append(family)
        return True

    def _make_room(self) -> None:
        """Zeros for the keys that have no row yet."""
        self._units.resize((len(self._families), self._source.dims), refcheck=False)

    def end_pass(self) -> None:
        """A token with no row gets a key of its own, and a vector if the table can compose one."""
        in_table = len(self._families)
        places = self._places_of_known_tokens()
        unknown = {token: self._new_key(token) for token in (places < 0).nonzero()[0].tolist()}
        for token in sorted(unknown, key=lambda token: not _is_worth_adding(unknown[token])):
            self._note(unknown[token], self._family_of_token[token])
            places[token] = self._place_of_key[unknown[token]]
        self._make_room()
        keys = list(self._place_of_key)
        for part in self._source.lookup.vectors_in_parts(keys[in_table:], self._source.dims):
            composed = [self._place_of_key[word] for word in part.words]
            self._units[composed] = _half_units(part.block.values)
        self.words = CorpusWords(
            self._corpus,
            np.array(self._family_of_token, np.int32),
            keys,
            self._units,
            np.array(self._families, np.int32),
            counts=np.bincount(places, self._counts, len(keys)).astype(np.float64),
            in_table=in_table,
            written=in_table + sum(map(_is_worth_adding, keys[in_table:])),
            table_rows=self._table_rows,
            last_key=self._last_key,
        )

    def _places_of_known_tokens(self) -> Indices:
        """Among the keys, or −1. A zero row is a missing word."""
        has_row = np.count_nonzero(self._units, axis=1) > 0
        places = np.full(len(self._corpus.tokens), -1)
        for number, token in enumerate(self._corpus.tokens):
            for key in self._spelling.keys_in_any_case(token):
                place = self._place_of_key.get(key_bytes(key))
                if place is not None and has_row[place]:
                    places[number] = place
                    break
        return places

    def _new_key(self, token: int) -> bytes:
        word = composed(self._spelling.lower(self._corpus.tokens[token]))
        return key_bytes(self._spelling.keys_as_text(word)[0])

    def refuse_other_language(self, frequent_keys: Sequence[bytes]) -> None:
        """A large table has most words of other languages too, but not among its frequent ones."""
        places = [self._place_of_key.get(key) for key in frequent_keys[:_FREQUENT_KEYS]]
        frequent = [self._families[place] for place in places if place is not None]
        is_known = np.isin(self._family_of_token, frequent)
        tokens = self._corpus.tokens
        letters = self._counts * np.array([len(token) * token[0].isalpha() for token in tokens])
        share = letters[is_known].sum() / max(1, letters.sum())
        if share < _LEAST_KNOWN:
            commonest = np.argsort(-letters * ~is_known, kind="stable")[:_UNKNOWN_SHOWN]
            shown = ", ".join(quoted(key_bytes(tokens[number])) for number in commonest)
            raise FitError(
                f"its common words make up only {share:.0%} of the documents, which have words "
                f"such as {shown}. They seem to be in another language."
            )


def _half_units(values: Vectors) -> NDArray[np.float16]:
    """The fit needs only their directions, and they may be most of the table."""
    return as_float16(unit_rows(values))


def _is_worth_adding(key: bytes) -> bool:
    word = key_text(key)
    return len(word) <= _LONGEST_ADDED and word.isprintable()
