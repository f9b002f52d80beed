"""Static models, as model2vec and sentence-transformers save them: a tokenizer and a table.

Token i's vector is `table[mapping[i]] * weights[i]`, where both of those are optional.
"""

import json
import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hsr_cli.block import Block, Vectors, bytes_of
from hsr_cli.errors import InputError, counted
from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.formats.embedding import Embedding, chunk_rows
from hsr_cli.formats.folders import is_notice, read_json, require_extra
from hsr_cli.formats.writing import MatrixWriter, Target, Writer
from hsr_cli.formats.zero_tail import refuse_zero_tail
from hsr_cli.io.folder import MANIFEST, files_in
from hsr_cli.options import ReadOptions

_TENSORS, _TOKENIZER, _CONFIG, _MODULES = (
    "model.safetensors",
    "tokenizer.json",
    "config.json",
    "modules.json",
)
_PLACES = "", "0_StaticEmbedding/"
_TABLES = "embeddings", "embedding.weight"  # model2vec's name, and sentence-transformers'
_HEADS = "head.safetensors", "pipeline.skops"
_KNOWN_MODULES = "StaticEmbedding", "Normalize"
_DEFAULT_LENGTH = 512  # tokens of a text, in model2vec
_INT8 = 127


@dataclass(frozen=True)
class _Stored:
    folder: Path
    place: str
    table: str
    tensors: set[str]


def sniff(folder: Path) -> bool:
    names = _TOKENIZER, _TENSORS, _MODULES, "pytorch_model.bin"
    return any((folder / place / name).exists() for place in _PLACES for name in names)


def read(name: str, folder: Path, options: ReadOptions) -> Embedding:
    place = next((place for place in _PLACES if (folder / place / _TENSORS).exists()), None)
    config = read_json(folder / _CONFIG, dict)
    _refuse_other_models(name, folder, config)
    if place is None or not (folder / place / _TOKENIZER).exists():
        raise InputError(
            f"{name}: a static model needs {_TENSORS} and {_TOKENIZER}. If it has "
            "pytorch_model.bin, load it in sentence-transformers and save it again."
        )
    require_extra("static", name, "tokenizers", "safetensors")
    from hsr_cli.formats.tokens import Tokens

    table, tensors = _tensors(name, folder / place / _TENSORS)
    refuse_zero_tail(name, tensors[table])
    length = config.get("max_length", _DEFAULT_LENGTH)
    is_model2vec = table == _TABLES[0]
    tokens = Tokens(
        folder / place / _TOKENIZER,
        length if isinstance(length, int) and length > 0 else None,
        drops_unknown=is_model2vec,
    )
    values = _token_rows(
        name, tensors[table], tensors.get("mapping"), tensors.get("weights"), len(tokens.keys)
    )
    embedding = ArrayEmbedding(name, tokens.keys, values, options.limit)
    embedding.vocabulary, embedding.shape = (
        tokens,
        replace(embedding.shape, dtype=tensors[table].dtype.name),
    )
    embedding.write_alike = partial(_AlikeWriter, _Stored(folder, place, table, set(tensors)))
    return embedding


def write(target: Target) -> Writer:
    require_extra("static", target.name, "tokenizers", "safetensors")
    return _WordsWriter(target)


def _refuse_other_models(name: str, folder: Path, config: dict[str, Any]) -> None:
    kinds = [
        str(module.get("type")).rpartition(".")[2]
        for module in read_json(folder / _MODULES, list)
        if isinstance(module, dict)
    ]
    if "Transformer" in kinds or config.keys() & {
        "num_hidden_layers",
        "n_layer",
        "n_layers",
        "num_layers",
    }:
        raise _transformer(name)
    heads = [kind for kind in kinds if kind not in _KNOWN_MODULES] + [
        head for head in _HEADS if (folder / head).exists()
    ]
    if heads:
        raise InputError(
            f"{name}: this model has a trained head ({heads[0]}), which was fitted to its vectors "
            "as they are, so its predictions would change."
        )


def _transformer(name: str) -> InputError:
    return InputError(
        f"{name}: this is a full transformer, whose layers were trained on its table as it is. "
        "Distil a static model from it with model2vec, and denoise that."
    )


def _tensors(name: str, path: Path) -> tuple[str, dict[str, Any]]:
    """The table's name, and all of them."""
    from safetensors import safe_open

    try:
        with safe_open(path, "numpy") as file:
            names = set(file.keys())
            table = next((table for table in _TABLES if table in names), None)
            if table and names <= {table, "weights", "mapping"}:
                return table, {each: file.get_tensor(each) for each in names}
    except MemoryError:
        raise
    except Exception as error:  # safetensors has its own class, and numpy lacks some of its types.
        raise InputError(
            f"{path}: it is damaged, or has a type that numpy lacks ({error})."
        ) from error
    if "embeddings.indices" in names:
        raise InputError(f"{name}: this is a sparse model, and denoising would make it dense.")
    if table:
        raise InputError(
            f"{name}: it has a trained head or other tensors, which would no longer fit."
        )
    raise _transformer(name)


def _token_rows(name: str, table: Any, mapping: Any, weights: Any, tokens: int) -> Any:
    fits = table.ndim == 2 and all(
        extra is None or extra.shape == (tokens,) for extra in (mapping, weights)
    )
    if fits and mapping is not None:
        fits = mapping.dtype.kind in "iu" and 0 <= mapping.min() <= mapping.max() < len(table)
        table = table[mapping] if fits else table
    if not fits or len(table) != tokens:
        raise InputError(f"{name}: its tensors do not fit the {tokens} tokens of its tokenizer.")
    return table if weights is None else table * weights.astype(np.float32)[:, None]


def _header(**tensors: tuple[str, tuple[int, ...]]) -> bytes:
    """For tensors of these types and shapes, whose values follow in the same order.

    The library would need them whole, and copy them twice.
    """
    entries, end = {}, 0
    for name, (type_name, shape) in tensors.items():
        dtype = np.dtype(type_name)
        start, end = end, end + dtype.itemsize * math.prod(shape)
        code = f"{dtype.kind.upper()}{8 * dtype.itemsize}"
        entries[name] = {"dtype": code, "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(entries).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text


class _AlikeWriter:
    """Each token gets a row of its own, with its weight in it."""

    def __init__(self, stored: _Stored, target: Target) -> None:
        self._stored, self._target = stored, target
        self._write = partial(target.folder.write, stored.place + _TENSORS)
        self._held = None
        if np.dtype(target.shape.dtype).kind == "f":
            shape = target.shape.rows or 0, target.shape.dims
            self._write(_header(**{stored.table: (target.shape.dtype, shape)}))
        else:
            self._held = MatrixWriter(target, "float32")

    def prepare(self, block: Block) -> Block:
        return block

    def add(self, prepared: Block) -> None:
        if self._held:
            self._held.add(prepared)
        else:
            self._write(bytes_of(prepared.values))

    def _write_whole_numbers(self, values: Vectors) -> None:
        """As model2vec does it, unless there are weights to scale each row."""
        has_weights, table = "weights" in self._stored.tensors, self._stored.table
        scales = np.abs(values).max(axis=1 if has_weights else None, keepdims=True) / _INT8
        tensors = {}
        if table == _TABLES[0]:  # sentence-transformers loads whole numbers only so.
            tensors["weights"] = np.broadcast_to(scales[:, 0], len(values))
        tensors[table] = np.rint(values / np.where(scales, scales, 1)).astype(np.int8)
        self._write(_header(**{name: (t.dtype.name, t.shape) for name, t in tensors.items()}))
        for tensor in tensors.values():
            self._write(bytes_of(tensor))

    def finish(self, rows: int) -> None:
        stored, target, folder = self._stored, self._target, self._target.folder
        if self._held:
            self._write_whole_numbers(self._held.values)
        names = set(files_in(stored.folder)) - {stored.place + _TENSORS, MANIFEST}
        names = {name for name in names if not name.startswith(".")}
        copied = {name for name in names if _is_setting(name)}
        config = read_json(stored.folder / _CONFIG, dict)
        for name in sorted(copied - {_CONFIG} if config else copied):
            folder.copy(stored.folder, name)
        if config:
            config.pop("vocabulary_quantization", None)
            changed = {
                "hidden_dim": target.shape.dims,
                "embedding_dtype": "int8" if self._held else target.shape.dtype,
            }
            folder.write_json(
                _CONFIG, config | {key: changed[key] for key in changed if key in config}
            )
        if "mapping" in stored.tensors:
            target.notes.append("tokens that shared a row now have their own")
        if left_out := sorted(names - copied):
            target.notes.append(
                f"left out: {', '.join(left_out[:5])}" + ", …" * (len(left_out) > 5)
            )


def _is_setting(name: str) -> bool:
    """Any other file, such as an ONNX export, may hold the old vectors."""
    return (
        name == "README.md"
        or is_notice(name)
        or name.endswith((".json", "vocab.txt", "merges.txt"))
    )


class _WordsWriter(MatrixWriter):
    """model2vec's layout, which sentence-transformers reads too."""

    def __init__(self, target: Target) -> None:
        super().__init__(target, target.shape.dtype)
        self._target, self._words = target, list[str]()

    def add(self, prepared: Block) -> None:
        super().add(prepared)
        self._words += (key.decode(errors="replace") for key in prepared.keys.to_list())

    def finish(self, rows: int) -> None:
        from hsr_cli.formats.word_tokenizer import word_tokenizer

        tokenizer, token_rows = word_tokenizer(self._words)
        folder, shape = self._target.folder, self._target.shape
        size, step = (len(token_rows) + 1, shape.dims), chunk_rows(shape.dims)
        folder.write(_TENSORS, _header(**{_TABLES[0]: (shape.dtype, size)}))
        for start in range(0, len(token_rows), step):
            folder.write(_TENSORS, bytes_of(self.values[token_rows[start : start + step]]))
        unknown = np.zeros(shape.dims, shape.dtype)
        if unknown.dtype == np.float16:  # In half precision, PyTorch normalises zeros to NaN.
            unknown[0] = np.finfo(np.float16).tiny
        folder.write(_TENSORS, bytes_of(unknown))
        folder.write(_TOKENIZER, tokenizer.to_str().encode())
        config = {"model_type": "model2vec", "architectures": ["StaticModel"], "normalize": True}
        folder.write_json(
            _CONFIG,
            config | {"hidden_dim": shape.dims, "embedding_dtype": shape.dtype, "max_length": None},
        )
        modules = [
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for n, (path, kind) in enumerate(zip([".", "1_Normalize"], _KNOWN_MODULES, strict=True))
        ]
        folder.write_json(_MODULES, modules)
        if unused := rows - len(set(token_rows)):
            self._target.notes.append(f"left out: {counted(unused, 'key')} that no token can have")
