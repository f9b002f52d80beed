"""Write a static model: like the one that was read, or from any table of words."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from hsr_cli.errors import InputError, counted, os_errors_as
from hsr_cli.formats.chunk import Chunk, chunk_rows
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.folders.files import is_notice, read_json, require_extra, with_record
from hsr_cli.formats.folders.static_layout import (
    CONFIG,
    MODULE_KINDS,
    MODULES,
    ST_CONFIG,
    TABLE,
    TOKENIZER,
    Stored,
    kind_of,
    modules_in,
)
from hsr_cli.formats.folders.tensors import TENSORS, header
from hsr_cli.formats.writer import FileWriter, Target
from hsr_cli.io.folder import files_in
from hsr_cli.options import DTYPES
from hsr_cli.rows.geometry import zero_rows
from hsr_cli.rows.storage import as_int8
from hsr_cli.rows.types import Vectors, bytes_of
from hsr_cli.version import __version__

_CARD = "README.md"
# transformers and its ports read the others.
_TOKENIZER_FILES = (
    TOKENIZER,
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
)
_FRONT_MATTER = re.compile(rb"(?s)(\s*---\r?\n.*?\n---[ \t]*\r?\n)?")
_LEFT_OUT_SHOWN = 5
_BYTES_BESIDE_TOKEN = len('"":12345,')  # in the tokenizer's JSON
_BYTES_OF_ADDED_TOKEN = 110  # its entry there, as measured

_Encoded = tuple[Any, Vectors | None]  # stored rows, and their scales if they are whole numbers


class _Table:
    """The tensors' file, written as its rows come. int8 rows have their scales in `weights`."""

    def __init__(self, target: Target, place: str, table: str, rows: int) -> None:
        self._folder = target.folder
        self._name = place + TENSORS
        self._has_scales = target.dtype == "int8"
        # The scales go first, where they are aligned.
        tensors: dict[str, Any] = {"weights": ("float32", (rows,))} if self._has_scales else {}
        tensors[table] = target.dtype, (rows, target.dims)
        start = header(**tensors)
        self._next_scale = len(start)
        self._folder.write(self._name, start + bytes(4 * rows if self._has_scales else 0))

    def encode(self, values: Any) -> _Encoded:
        return as_int8(values) if self._has_scales else (values, None)

    def add(self, encoded: _Encoded) -> None:
        values, scales = encoded
        self._folder.write(self._name, bytes_of(values))
        if scales is not None:
            self._folder.write(self._name, bytes_of(scales), at=self._next_scale)
            self._next_scale += scales.nbytes


def _table_row_bytes(dims: int, dtype: str) -> int:
    scale = 4 if dtype == "int8" else 0
    return dims * np.dtype(dtype).itemsize + scale


def model_bytes(place: Path, rows: int, dims: int, dtype: str) -> int:
    """Of what `ModelWriter` makes of the model whose tokenizer is in `place`."""
    copied = [place / name for name in _TOKENIZER_FILES if (place / name).exists()]
    return sum(path.stat().st_size for path in copied) + rows * _table_row_bytes(dims, dtype)


class ModelWriter(FileWriter):
    """Of a static model that was read. Each token gets a row of its own, with its weight in it."""

    def __init__(self, stored: Stored, target: Target) -> None:
        super().__init__(target)
        self._stored = stored
        # Both libraries apply scales only in model2vec's layout.
        is_scaled = target.dtype == "int8"
        self._place = "" if is_scaled else stored.place
        self._table_name = TABLE if is_scaled else stored.table
        self._table = _Table(target, self._place, self._table_name, target.rows)

    def prepare(self, rows: Outgoing) -> _Encoded:
        return self._table.encode(rows.values)

    def add(self, gathered: _Encoded) -> None:
        self._table.add(gathered)

    def finish(self, rows: int) -> None:
        stored = self._stored
        target = self.target
        names = [name for name in files_in(stored.folder) if not name.startswith(".")]
        modules = modules_in(stored.folder)
        copies = self._copies(names, modules)
        for name, new_name in copies.items():
            target.folder.copy(stored.folder / name, new_name)
        self._write_configs(modules)
        if modules:
            target.folder.write_json(MODULES, list(map(self._placed, modules)))
        _write_card(target, stored.folder / _CARD if _CARD in names else None)
        if stored.shares_rows:
            self.notes.append("tokens that shared a row now have their own")
        if self._table_name != stored.table:
            self.notes.append("in model2vec's layout, which int8 needs")
        used = {*copies, stored.place + TENSORS, CONFIG, ST_CONFIG, MODULES, _CARD}
        if left_out := [name for name in names if name not in used]:
            more = ", …" if len(left_out) > _LEFT_OUT_SHOWN else ""
            self.notes.append(f"left out: {', '.join(left_out[:_LEFT_OUT_SHOWN])}{more}")

    def _copies(self, names: list[str], modules: list[dict[str, Any]]) -> dict[str, str]:
        """Old names to new. Any other file may be private, or hold the old vectors."""
        wanted = {self._stored.place + name: self._place + name for name in _TOKENIZER_FILES}
        for module in modules[1:]:
            name = f"{module.get('path')}/{CONFIG}"
            wanted[name] = name
        return {name: wanted.get(name, name) for name in names if name in wanted or is_notice(name)}

    def _placed(self, module: dict[str, Any]) -> dict[str, Any]:
        if kind_of(module) != MODULE_KINDS[0]:
            return module
        return module | {"path": self._place.rstrip("/") or "."}

    def _write_configs(self, modules: list[dict[str, Any]]) -> None:
        stored = self._stored
        target = self.target
        configs = {
            name: read_json(stored.folder / name, dict)
            for name in (CONFIG, ST_CONFIG)
            if (stored.folder / name).exists()
        }
        if self._table_name != stored.table:
            normalizes = MODULE_KINDS[1] in map(kind_of, modules)
            configs[CONFIG] = _new_config(target, normalizes) | configs.get(CONFIG, {})
        if config := configs.get(CONFIG):
            config.pop("vocabulary_quantization", None)
            config |= {key: value for key, value in _sizes(target).items() if key in config}
        main = CONFIG if self._table_name == TABLE else ST_CONFIG
        configs[main] = with_record(configs.get(main, {}), target.conversion.model)
        for name, config in configs.items():
            target.folder.write_json(name, config)


class WordsWriter(FileWriter):
    """Of any table, which it holds whole. sentence-transformers reads model2vec's layout too."""

    dtypes = DTYPES
    holds_blanks = True

    def __init__(self, target: Target) -> None:
        require_extra("static", target.name, "tokenizers", "safetensors")
        super().__init__(target)
        rows = target.rows if target.is_count_sure else 0  # A header is not trusted with memory.
        dtype = "float32" if target.dtype == "int8" else target.dtype
        self._values = np.empty((rows, target.dims), dtype)
        self._is_made_in_place = target.is_count_sure and dtype == "float32"
        self._words: list[str] = []

    @classmethod
    def row_bytes(cls, sample: Outgoing, dtype: str, digits: int) -> float:
        """A key is an added token unless it is in lower case, or stands in for that."""
        rows, dims = sample.values.shape
        words = {key.decode(errors="replace") for key in sample.keys.to_list()}
        cased = [word for word in words if word != word.lower()]
        added = [word for word in cased if word != word.capitalize() or word.lower() in words]
        tokens = sample.keys.size() + sum(len(word) + _BYTES_OF_ADDED_TOKEN for word in added)
        return tokens / rows + _BYTES_BESIDE_TOKEN + _table_row_bytes(dims, dtype)

    def gather(self, chunk: Chunk) -> Outgoing:
        out = self._values[chunk.first_row :][: len(chunk)] if self._is_made_in_place else None
        return self.conversion.apply(chunk.block, chunk.row_numbers, out=out)

    def add(self, gathered: Outgoing) -> None:
        start = len(self._words)
        self._words += (key.decode(errors="replace") for key in gathered.keys.to_list())
        if len(self._words) > len(self._values):
            self._values.resize((len(self._words), self.target.dims), refcheck=False)
        self._values[start : len(self._words)] = gathered.values

    def finish(self, rows: int) -> None:
        from hsr_cli.formats.folders.word_tokenizer import word_tokenizer

        target = self.target
        folder = self.target.folder
        missing = set(zero_rows(self._values).tolist())
        tokenizer, token_rows = word_tokenizer(self._words, missing, target.language)
        table = _Table(target, "", TABLE, len(token_rows) + 1)
        step = chunk_rows(target.dims)
        for start in range(0, len(token_rows), step):
            table.add(table.encode(self._values[token_rows[start : start + step]]))
        unknown = np.zeros((1, target.dims), self._values.dtype)
        if unknown.dtype == np.float16:  # In half precision, PyTorch normalises zeros to NaN.
            unknown[0, 0] = np.finfo(np.float16).tiny
        table.add(table.encode(unknown))
        folder.write(TOKENIZER, tokenizer.to_str().encode())
        folder.write_json(CONFIG, with_record(_new_config(target, True), target.conversion.model))
        modules = [
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for n, (path, kind) in enumerate(zip([".", "1_Normalize"], MODULE_KINDS, strict=True))
        ]
        folder.write_json(MODULES, modules)
        _write_card(target, None)
        if unused := rows - len(token_rows):
            self.notes.append(f"left out: {counted(unused, 'key')} that no token can have")


def _sizes(target: Target) -> dict[str, Any]:
    return {"hidden_dim": target.dims, "embedding_dtype": target.dtype}


def _new_config(target: Target, normalizes: bool) -> dict[str, Any]:
    kind = {"model_type": "model2vec", "architectures": ["StaticModel"]}
    return kind | _sizes(target) | {"normalize": normalizes, "max_length": None}


def _write_card(target: Target, earlier: Path | None) -> None:
    """The method goes above the earlier text, and below the metadata that libraries read."""
    with os_errors_as(InputError, str(earlier)):
        card = earlier.read_bytes() if earlier else b""
    if model := target.conversion.model:
        note = (
            f"\n> hsr {__version__} changed these vectors with the method "
            f"`{model.method}`. They have {target.dims} dimensions, in "
            f"{target.dtype}. Any figures below describe the earlier vectors.\n\n"
        )
        card = _FRONT_MATTER.sub(lambda front: front[0] + note.encode(), card, count=1)
    if card:
        target.folder.write(_CARD, card)
