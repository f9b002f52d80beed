"""Static models, as model2vec and sentence-transformers save them: a tokenizer and a table.

Token i's vector is `table[mapping[i]] * weights[i]`, where both of those are optional.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.folders.files import check_readable, read_json, require_extra
from hsr_cli.formats.folders.static_layout import (
    CONFIG,
    MODULE_KINDS,
    MODULES,
    ST_TABLE,
    TABLE,
    TOKENIZER,
    Stored,
    kind_of,
    modules_in,
    refuse_heads,
)
from hsr_cli.formats.folders.static_writing import ModelWriter, WordsWriter, model_bytes
from hsr_cli.formats.folders.tensors import SAVE_AGAIN, TENSORS, read_tensors, tensor_types
from hsr_cli.formats.format import FolderFormat
from hsr_cli.formats.word_table import table_of_pieces
from hsr_cli.formats.zero_tail import refuse_zero_tail
from hsr_cli.options import ReadOptions

_PLACES = "", "0_StaticEmbedding/"
_LAYER_COUNTS = {"num_hidden_layers", "n_layer", "n_layers", "num_layers"}
_STORED_TYPES = "float16", "float32", "float64", "int8"  # those that model2vec writes
_DEFAULT_LENGTH = 512  # tokens of a text, in model2vec


def sniff(folder: Path) -> bool:
    names = TOKENIZER, TENSORS, MODULES, "pytorch_model.bin"
    return any((folder / place / name).exists() for place in _PLACES for name in names)


def read(name: str, folder: Path, options: ReadOptions) -> Embedding:
    place = next((place for place in _PLACES if (folder / place / TENSORS).exists()), None)
    config = read_json(folder / CONFIG, dict)
    if "Transformer" in map(kind_of, modules_in(folder)) or config.keys() & _LAYER_COUNTS:
        raise _transformer(name)
    refuse_heads(name, folder, MODULE_KINDS)
    if place is None or not (folder / place / TOKENIZER).exists():
        raise InputError(f"{name}: a static model needs {TENSORS} and {TOKENIZER}. {SAVE_AGAIN}")
    require_extra("static", name, "tokenizers", "safetensors")
    from hsr_cli.formats.folders.tokenizer_file import TokenizerFile

    table = _table_name(name, set(tensor_types(folder / place / TENSORS)))
    tensors = read_tensors(folder / place / TENSORS)
    refuse_zero_tail(name, tensors[table])
    length = config.get("max_length", _DEFAULT_LENGTH)
    check_readable(folder / place / TOKENIZER)
    tokens = TokenizerFile(
        folder / place / TOKENIZER,
        length if isinstance(length, int) and length > 0 else None,
        drops_unknown=table == TABLE,
    )
    values = _token_rows(
        name, tensors[table], tensors.get("mapping"), tensors.get("weights"), len(tokens.keys)
    )
    dtype = tensors[table].dtype.name
    matrix = Matrix(name, tokens.keys, values, options.limit)
    embedding = matrix.embedding(
        dtype=dtype if dtype in _STORED_TYPES else "float32",
        ranks=tokens.ranks,
        tokenizer=tokens,
        spelling=tokens.spelling,
        special_keys=tokens.special_keys,
        idle_rows=tokens.idle_rows,
        own_writer=partial(ModelWriter, Stored(folder, place, table, "mapping" in tensors)),
        own_bytes=partial(model_bytes, folder / place, len(tokens.keys)),
    )
    return replace(embedding, as_words=partial(table_of_pieces, matrix, embedding))


def _transformer(name: str) -> InputError:
    return InputError(
        f"{name}: this is a full transformer, whose layers were trained on its table as it is. "
        "Distil a static model from it with model2vec, and denoise that."
    )


def _table_name(name: str, names: set[str]) -> str:
    table = next((table for table in (TABLE, ST_TABLE) if table in names), None)
    if table and names <= {table, "weights", "mapping"}:
        return table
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


FORMAT = FolderFormat(
    name="static",
    title="static model",
    sniff=sniff,
    read=read,
    writer=WordsWriter,
    keeps_all_words=True,
)
