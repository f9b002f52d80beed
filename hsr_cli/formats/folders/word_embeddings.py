"""sentence-transformers' WordEmbeddings, as its GloVe models are: a list of words and a matrix."""

from pathlib import Path

from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.folders.files import read_json, require_extra
from hsr_cli.formats.folders.static_layout import refuse_heads
from hsr_cli.formats.folders.tensors import SAVE_AGAIN, TENSORS, read_tensors
from hsr_cli.formats.format import FolderFormat
from hsr_cli.formats.zero_tail import refuse_zero_tail
from hsr_cli.options import ReadOptions

_CONFIG = "wordembedding_config.json"
_WORD_FILES = "whitespacetokenizer_config.json", "phrasetokenizer_config.json"
_TABLE = "emb_layer.weight"


def _module_in(folder: Path) -> Path | None:
    places = folder, folder / "0_WordEmbeddings"
    return next((place for place in places if (place / _CONFIG).exists()), None)


def sniff(folder: Path) -> bool:
    return _module_in(folder) is not None


def read(name: str, folder: Path, options: ReadOptions) -> Embedding:
    refuse_heads(name, folder, ("WordEmbeddings", "Pooling", "Normalize"))
    place = _module_in(folder) or folder
    lists = (read_json(place / file, dict).get("vocab") for file in _WORD_FILES)
    words = next((words for words in lists if isinstance(words, list)), None)
    if words is None or not (place / TENSORS).exists():
        raise InputError(
            f"{name}: a WordEmbeddings model needs {TENSORS}, and its words in {_WORD_FILES[0]}. "
            + SAVE_AGAIN
        )
    require_extra("static", name, "safetensors")
    table = read_tensors(place / TENSORS).get(_TABLE)
    if table is None:
        raise InputError(f"{place / TENSORS}: it has no tensor {_TABLE}.")
    matrix = Matrix(name, words, table, options.limit)
    refuse_zero_tail(name, table)
    return matrix.embedding()


FORMAT = FolderFormat(
    name="word-embeddings",
    title="WordEmbeddings model",
    sniff=sniff,
    read=read,
    written_as="static",
)
