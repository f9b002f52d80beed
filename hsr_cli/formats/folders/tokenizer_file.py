"""A Hugging Face tokenizer: its tokens, their ranks, and texts to tokens."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models

from hsr_cli.errors import InputError
from hsr_cli.formats.words import TextTokenizer
from hsr_cli.lexicon.first_words import in_frequency_order
from hsr_cli.lexicon.ranking import FIRST_ROWS, KnownRanks
from hsr_cli.lexicon.scripts import WORD_MARKS
from hsr_cli.lexicon.spelling import Spelling, word_mark
from hsr_cli.rows.keys import Keys, key_bytes
from hsr_cli.runtime.workers import threads_allowed
from hsr_cli.sheets.lines import whole_letters

# Placeholders, and the single bytes that stand in for letters that the vocabulary lacks.
_IDLE = re.compile(r"\[unused\d+\]|<0x[\dA-F]{2}>|<(unused|extra_id_)\d+>|madeupword\d+")
_USUAL_SPECIALS = "[PAD] [UNK] [CLS] [SEP] [MASK] <pad> <unk> <s> </s> <mask> <|endoftext|>"
_ASCII_RANK = 10  # Punctuation, digits and stray letters say as little as the commonest words.
_TEXTS_AT_ONCE = 1000  # enough to fill the library's threads, and few enough to hold as tokens


class TokenizerFile(TextTokenizer):
    def __init__(self, path: Path, most_tokens: int | None, *, drops_unknown: bool) -> None:
        try:
            self._tokenizer = tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # tokenizers raises nothing narrower.
            raise InputError(f"{path}: this tokenizer cannot be read ({error}).") from error
        tokenizer.no_padding()
        if drops_unknown and most_tokens:
            tokenizer.enable_truncation(most_tokens)
        elif drops_unknown:
            tokenizer.no_truncation()
        self._names: list[Any] = [
            tokenizer.id_to_token(row) for row in range(tokenizer.get_vocab_size())
        ]
        if None in self._names:
            raise InputError(f"{path}: its tokens are not numbered from 0 without gaps.")
        self.keys = Keys.of_objects(self._names)
        model = tokenizer.model
        details = _details(path) if isinstance(model, models.Unigram) else None
        unknown = model.unk_token if details is None else self._name_of(details.get("unk_id"))
        self._unknown = unknown
        self._drops_unknown = drops_unknown
        added = (
            token.content
            for token in tokenizer.get_added_tokens_decoder().values()
            if token.special
        )
        special = {*added, unknown, *_USUAL_SPECIALS.split()}.intersection(self._names)
        self.special_keys = sorted(map(key_bytes, special))
        is_idle = [
            name in special or (name[-1:] in "]>0123456789" and bool(_IDLE.fullmatch(name)))
            for name in self._names
        ]
        self.idle_rows = np.flatnonzero(is_idle)
        rows = np.flatnonzero(np.logical_not(is_idle)).tolist()
        self.ranks = self._ranks(path, details, rows)
        mark = word_mark([self._names[row] for row in rows if len(self._names[row]) > 1])
        suffix = getattr(model, "end_of_word_suffix", None) or ""
        self.spelling = Spelling(
            mark, (suffix,), is_byte_level="ByteLevel" in repr(tokenizer.pre_tokenizer)
        )

    def _name_of(self, row: int | None) -> str | None:
        return None if row is None else self._names[row]

    def _ranks(self, path: Path, details: Any, rows: list[int]) -> KnownRanks | None:
        """By Unigram's scores, the ids or the merges: the first that looks like frequency.

        model2vec 0.6 and 0.7 wrote scores that follow a token's length.
        """
        names = self._names
        if details is not None:
            scores = [score for _, score in details["vocab"]]
            by_score = sorted(rows, key=lambda row: -scores[row] if row < len(scores) else np.inf)
            if self._looks_like_frequency(by_score):
                return KnownRanks(np.array(by_score, np.int64), self.keys)
        # Single letters are in a vocabulary however rare they are, so ids say nothing of them.
        letters = [row for row in rows if len(names[row].lstrip(WORD_MARKS)) <= 1]
        longer = [row for row in rows if len(names[row].lstrip(WORD_MARKS)) > 1]
        if not self._looks_like_frequency(longer):
            merges = (
                m.replace(" ", "") if isinstance(m, str) else "".join(m)
                for m in _details(path).get("merges", ())
            )
            place = {name: n for n, name in enumerate(dict.fromkeys(merges))}
            longer.sort(key=lambda row: place.get(names[row], len(place)))
            if not self._looks_like_frequency(longer):
                return None
        ranks = KnownRanks(np.array(longer + letters, np.int64), self.keys)
        ascii_rows = [row for row in letters if names[row].lstrip(WORD_MARKS).isascii()]
        ranks.of_rows[ascii_rows] = _ASCII_RANK
        return ranks

    def _looks_like_frequency(self, rows: list[int]) -> bool:
        words = [self._names[row].lstrip(WORD_MARKS) for row in rows[:FIRST_ROWS]]
        return in_frequency_order(words)

    def tokenize(self, texts: Sequence[str]) -> Iterator[list[str]]:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = list(map(whole_letters, texts[start : start + _TEXTS_AT_ONCE]))
            for text, encoding in zip(part, self._encode(part), strict=True):
                tokens = [self._names[number] for number in encoding.ids]
                if self._unknown in tokens:
                    tokens = self._with_unknown_words(text, tokens, encoding.offsets)
                yield tokens

    def _with_unknown_words(self, text: str, tokens: list[str], spans: Any) -> list[str]:
        """Each as it is written, so that it can be shown."""
        found = []
        for token, (start, end) in zip(tokens, spans, strict=True):
            is_unknown = token == self._unknown
            if not (is_unknown and self._drops_unknown):
                found.append(token)
            if is_unknown and self._tokenizer.token_to_id(text[start:end]) is None:
                found.append(text[start:end])
        return found

    def _encode(self, texts: list[str]) -> Any:
        if threads_allowed(2) > 1:  # For a batch, the library starts threads of its own.
            return self._tokenizer.encode_batch(texts, add_special_tokens=False)
        return [self._tokenizer.encode(text, add_special_tokens=False) for text in texts]


def _details(path: Path) -> Any:
    """What the library's objects do not show."""
    return json.loads(path.read_bytes())["model"]
