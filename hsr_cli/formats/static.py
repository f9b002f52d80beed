"""Static models, as model2vec and sentence-transformers save them: a tokenizer and a table.

Token i's vector is `table[mapping[i]] * weights[i]`, where both of those are optional.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hsr_cli.block import Block
from hsr_cli.errors import InputError, counted
from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.folders import is_notice, read_json, require_extra
from hsr_cli.formats.writing import MatrixWriter, Target, Writer
from hsr_cli.io.folder import MANIFEST, OutputFolder, files_in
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


def _save(folder: OutputFolder, name: str, tensors: dict[str, Any]) -> None:
    from safetensors.numpy import save

    folder.write(name, save(tensors))  # save_file would make it private, whatever the umask.


class _AlikeWriter(MatrixWriter):
    """Each token gets a row of its own, with its weight in it."""

    def __init__(self, stored: _Stored, target: Target) -> None:
        self._is_whole_numbers = np.dtype(target.shape.dtype).kind != "f"
        super().__init__(target, "float32" if self._is_whole_numbers else target.shape.dtype)
        self._stored, self._target = stored, target

    def finish(self, rows: int) -> None:
        stored, target, folder = self._stored, self._target, self._target.folder
        tensors = {stored.table: self.values}
        if (
            self._is_whole_numbers
        ):  # As model2vec does it, unless there are weights to scale each row.
            has_weights = "weights" in stored.tensors
            scales = np.abs(self.values).max(axis=1 if has_weights else None, keepdims=True) / _INT8
            tensors[stored.table] = np.rint(self.values / np.where(scales, scales, 1)).astype(
                np.int8
            )
            if stored.table == _TABLES[0]:  # sentence-transformers loads whole numbers only so.
                tensors["weights"] = np.broadcast_to(scales[:, 0], rows).copy()
        _save(folder, stored.place + _TENSORS, tensors)
        names = set(files_in(stored.folder)) - {stored.place + _TENSORS, MANIFEST}
        names = {name for name in names if not name.startswith(".")}
        copied = {name for name in names if _is_setting(name)}
        for name in sorted(copied):
            folder.copy(stored.folder, name)
        if config := read_json(stored.folder / _CONFIG, dict):
            config.pop("vocabulary_quantization", None)
            changed = {
                "hidden_dim": target.shape.dims,
                "embedding_dtype": tensors[stored.table].dtype.name,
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
        table = self.values[[*token_rows, 0]]
        table[-1], self.values = 0, table
        if table.dtype == np.float16:  # In half precision, PyTorch normalises zeros to NaN.
            table[-1, 0] = np.finfo(np.float16).tiny
        _save(folder, _TENSORS, {_TABLES[0]: table})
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
