"""spaCy pipelines. vocab/vectors is a matrix, and vocab/key2row maps words' hashes to its rows.

The pipeline is never loaded, since its config could name any installed function. Its trained
components read these vectors, so the output has the tokenizer, vocabulary and vectors alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import Matrix, finite_block
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.folders.files import (
    check_readable,
    is_notice,
    read_json,
    require_extra,
    with_record,
)
from hsr_cli.formats.format import FolderFormat
from hsr_cli.formats.streamed.npy import npy_header
from hsr_cli.formats.word_table import table_of_rows
from hsr_cli.formats.words import TextTokenizer, WordLookup, WordVectors
from hsr_cli.formats.writer import FileWriter, Target
from hsr_cli.formats.zero_tail import refuse_zero_tail
from hsr_cli.io.folder import files_in
from hsr_cli.lexicon.bundled import ranked_english, stop_words
from hsr_cli.options import ReadOptions
from hsr_cli.rows.keys import Keys, key_bytes, key_text
from hsr_cli.rows.types import Vectors, bytes_of

_CONFIG = "config.cfg"
_META = "meta.json"
_VECTORS = "vocab/vectors"
_VOCAB = "vocab/key2row", "vocab/lookups.bin", "vocab/strings.json", "vocab/vectors.cfg"
_CARRIED = (
    "hsr",
    "lang",
    "name",
    "version",
    "spacy_version",
    "author",
    "email",
    "url",
    "license",
    "sources",
)


def _cause(error: Exception) -> str:
    """spaCy's messages run over many lines. Their first few sentences say what is wrong."""
    return " ".join(str(error).split())[:300]


def _pipeline_in(folder: Path) -> Path | None:
    """An installed package has its pipeline one folder down."""
    inner = (path.parent for path in folder.glob(f"*/{_CONFIG}") if (folder / _META).exists())
    places = (place for place in [folder, *inner] if (place / _CONFIG).exists())
    return next((place for place in places if (place / "vocab").is_dir()), None)


def sniff(folder: Path) -> bool:
    return _pipeline_in(folder) is not None


def read(name: str, folder: Path, options: ReadOptions) -> Embedding:
    folder = _pipeline_in(folder) or folder
    if read_json(folder / "vocab/vectors.cfg", dict).get("mode", "default") != "default":
        raise InputError(
            f"{name}: these are floret vectors: hashed subwords, with no words to fit on."
        )
    require_extra("spacy", name, "spacy")
    for part in _CONFIG, _VECTORS, *_VOCAB:
        if (folder / part).exists():
            check_readable(folder / part)
    try:
        words = _SharedRows(name, folder)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # spaCy passes on whatever its parsers raise.
        raise InputError(f"{name}: this spaCy pipeline is damaged ({_cause(error)}).") from error
    refuse_zero_tail(name, words.matrix)
    values = words.matrix if len(words.rows) == len(words.matrix) else words.matrix[words.rows]
    return Matrix(name, words.keys, values, options.limit).embedding(
        lookup=words,
        tokenizer=_Tokenizer(name, folder, words.config["nlp"], words.attribute),
        own_writer=partial(_Writer, words),
        own_bytes=partial(_written_bytes, words),
        as_words=partial(words.as_table, options.limit),
    )


class _SharedRows(WordLookup):
    """Each row that has words goes under the most frequent of them."""

    def __init__(self, name: str, folder: Path) -> None:
        from spacy.attrs import NAMES
        from spacy.util import load_config
        from spacy.vocab import Vocab

        self._name = name
        self.folder = folder
        try:
            self.config = load_config(folder / _CONFIG)
        except Exception as error:  # It may be sound, and meant for another version.
            raise InputError(
                f"{name}: spaCy cannot read its {_CONFIG} ({_cause(error)})."
            ) from error
        vocab: Any = Vocab().from_disk(folder / "vocab", exclude=["lookups"])
        self.matrix = vocab.vectors.data
        strings = vocab.strings
        self._row_of_hash: dict[int, int] = vocab.vectors.key2row
        self.attribute = NAMES[vocab.vectors.attr].lower() + "_"
        if not (self.matrix.size and self._row_of_hash):
            raise InputError(
                f"{name}: this spaCy pipeline has no vectors. Those named md and lg have."
            )
        # spaCy lists a row's most frequent word first, except in the pruned English tables.
        hashes = reversed(self._row_of_hash)
        first = dict(zip(reversed(self._row_of_hash.values()), hashes, strict=True))
        if self.config["nlp"]["lang"] == "en":
            for word in reversed([*ranked_english(), *stop_words("english")]):
                if (row := self._row_of_hash.get(strings[word])) is not None:
                    first[row] = strings.add(word)
        self._strings = strings
        self.rows = np.sort(np.fromiter(first, np.int64))
        if not 0 <= self.rows[0] <= self.rows[-1] < len(self.matrix):
            raise ValueError("a word's row is not in its matrix")
        keys = map(first.__getitem__, self.rows.tolist())
        words = [strings[key] if key in strings else f"#{key}" for key in keys]  # noqa: SIM401
        self.keys = Keys.of_objects(words)

    def _row_of(self, word: bytes) -> int | None:
        return self._row_of_hash.get(self._strings[word.decode(errors="replace")])

    def _keys_of(self, rows: Iterable[int]) -> Keys:
        return self.keys.take(self.rows.searchsorted(np.fromiter(rows, np.int64)))

    def vectors_of(self, words: Sequence[bytes]) -> WordVectors:
        found = {word: row for word in words if (row := self._row_of(word)) is not None}
        keys = self._keys_of(found.values())
        values = self.matrix[list(found.values())]
        return WordVectors(list(found), finite_block(self._name, keys, values))

    def key_of(self, word: bytes) -> bytes:
        return word if (row := self._row_of(word)) is None else self._keys_of([row])[0]

    def as_table(self, limit: int | None) -> Embedding:
        """The rows' own keys come first, since those are the frequent words."""
        own = map(key_text, self.keys.take(slice(limit)).to_list())
        row_of_word = dict(zip(own, self.rows.tolist(), strict=False))
        for key, row in self._row_of_hash.items():
            if key in self._strings and not limit:
                row_of_word.setdefault(self._strings[key], row)
        return table_of_rows(self._name, self.matrix, row_of_word).embedding()

    def aliases(self) -> list[bytes]:
        strings = self._strings
        own = set(self.keys.to_list())
        words = (key_bytes(strings[key]) for key in self._row_of_hash if key in strings)
        return [word for word in words if word not in own]


class _Tokenizer(TextTokenizer):
    has_whole_words = True

    def __init__(self, name: str, folder: Path, settings: dict[str, Any], attribute: str) -> None:
        """`attribute` is the one of a token that is its key."""
        self._name = name
        self._stored = folder / "tokenizer"
        self._settings = settings
        self._attribute = attribute

    def tokenize(self, texts: Sequence[str]) -> Iterator[list[str]]:
        for text in texts:
            tokens = self._tokenizer(text.encode(errors="replace").decode())
            yield [getattr(token, self._attribute) for token in tokens]

    @cached_property
    def _tokenizer(self) -> Any:
        import spacy

        settings = self._settings
        stored = self._stored
        is_pickled = stored.is_dir() and any(stored.rglob("*.pkl"))
        if is_pickled or not str(settings["tokenizer"].get("@tokenizers")).startswith("spacy."):
            raise InputError(
                f"{self._name}: its tokenizer is not spaCy's own, and hsr runs no other."
            )
        try:
            nlp = spacy.blank(
                settings["lang"], config={"nlp": {"tokenizer": settings["tokenizer"]}}
            )
            nlp.tokenizer.from_disk(stored, exclude=["vocab"])  # type: ignore[union-attr]
        except Exception as error:  # Some languages need a further package, which this names.
            raise InputError(
                f"{self._name}: its tokenizer cannot be made: {_cause(error)}"
            ) from error
        return nlp.tokenizer


def _is_of_tokenizer(name: str) -> bool:
    """It is one file, or for some languages a folder."""
    return name.partition("/")[0] == "tokenizer" and "/." not in name


def _copied_files(folder: Path) -> list[str]:
    names = files_in(folder)
    return [name for name in names if name in _VOCAB or is_notice(name) or _is_of_tokenizer(name)]


def _written_bytes(words: _SharedRows, dims: int, dtype: str) -> int:
    copied = sum((words.folder / name).stat().st_size for name in _copied_files(words.folder))
    return copied + 4 * dims * len(words.matrix)


class _Writer(FileWriter):
    def __init__(self, words: _SharedRows, target: Target) -> None:
        super().__init__(target)
        self._words = words

    def start(self) -> None:
        header = npy_header(len(self._words.matrix), self.target.dims, "float32")
        self.target.folder.write(_VECTORS, header)

    def prepare(self, rows: Outgoing) -> Vectors:
        """With zeros for the rows that have no word, up to the next that has."""
        places = self._words.rows
        first = rows.origins[0]
        end = rows.origins[-1] + 1
        start = places[first] if first else 0
        stop = places[end] if end < len(places) else len(self._words.matrix)
        if stop - start == len(rows.values):
            return rows.values
        values = np.zeros((stop - start, self.target.dims), np.float32)
        values[places[first:end] - start] = rows.values
        return values

    def add(self, gathered: Vectors) -> None:
        self.target.folder.write(_VECTORS, bytes_of(gathered))

    def finish(self, rows: int) -> None:
        from spacy.language import DEFAULT_CONFIG

        words = self._words
        folder = self.target.folder
        for name in _copied_files(words.folder):
            folder.copy(words.folder / name, name)
        settings = words.config["nlp"]
        config = DEFAULT_CONFIG.copy()
        config["nlp"] |= {
            name: settings[name] for name in ("lang", "tokenizer") if name in settings
        }
        folder.write(_CONFIG, config.to_str().encode())
        meta = read_json(words.folder / _META, dict)
        vectors = meta.get("vectors", {}) | {"width": self.target.dims}
        carried = {name: meta[name] for name in _CARRIED if name in meta}
        carried = with_record(carried, self.conversion.model)
        description = "A tokenizer and word vectors, written by hsr."
        folder.write_json(
            _META,
            carried
            | {"description": description, "vectors": vectors, "pipeline": [], "components": []},
        )
        if components := settings.get("pipeline"):
            self.notes.append(f"left out, as they suit the old vectors: {', '.join(components)}")


FORMAT = FolderFormat(name="spacy", title="spaCy pipeline", sniff=sniff, read=read)
