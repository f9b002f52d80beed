"""Where a static model keeps its parts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hsr_cli.errors import InputError
from hsr_cli.formats.folders.files import read_json

TOKENIZER = "tokenizer.json"
MODULES = "modules.json"
CONFIG = "config.json"  # model2vec looks for its own table wherever it finds this
ST_CONFIG = "config_sentence_transformers.json"
TABLE = "embeddings"
ST_TABLE = "embedding.weight"
MODULE_KINDS = "StaticEmbedding", "Normalize"
_HEADS = "head.safetensors", "pipeline.skops"


@dataclass(frozen=True)
class Stored:
    folder: Path
    place: str  # of the table and tokenizer: empty, or a folder's name and a slash
    table: str
    shares_rows: bool


def modules_in(folder: Path) -> list[dict[str, Any]]:
    return [module for module in read_json(folder / MODULES, list) if isinstance(module, dict)]


def kind_of(module: dict[str, Any]) -> str:
    return str(module.get("type")).rpartition(".")[2]


def refuse_heads(name: str, folder: Path, harmless: tuple[str, ...]) -> None:
    heads = [kind for kind in map(kind_of, modules_in(folder)) if kind not in harmless]
    heads += [head for head in _HEADS if (folder / head).exists()]
    if heads:
        raise InputError(
            f"{name}: this model has a trained head ({heads[0]}), which was fitted to its vectors "
            "as they are, so its predictions would change."
        )
