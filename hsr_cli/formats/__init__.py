"""The formats. Each is a module here and a line of FORMATS, and is named nowhere else.

A module has `sniff(sample) -> bool`, `read(sample) -> Embedding` and `write(target) -> Writer`;
without the last, its embeddings bring their own writer, or it is `written_as` another.
A folder's module is given a `Path` and the options in place of the sample.
This table imports none of them, so that help appears at once.
"""

import importlib
from dataclasses import dataclass
from typing import Any

from hsr_cli.options import DTYPES

_FLOATS = DTYPES[:2]  # int8 needs a place for each row's scale.


@dataclass(frozen=True)
class Format:
    name: str  # for --to
    title: str
    module_name: str
    suffixes: tuple[str, ...] = ()
    states_rows: bool = False  # before the first of them
    mends_cheaply: bool = False  # that count, since its header's length does not depend on it
    dtypes: tuple[str, ...] = DTYPES[:1]
    is_positional: bool = False  # a row is found by its number, so a missing word needs one too
    takes_any_table: bool = True  # or else it is written only from an input of its own kind
    insists_on_suffix: bool = False  # even where the input has it too
    holds_blanks: bool = False  # in keys, for any reader
    is_folder: bool = False
    written_as: str | None = None  # for one that is only read: the output's, unless one is named

    @property
    def module(self) -> Any:
        return importlib.import_module(f"{__name__}.{self.module_name}")


# In the order of sniffing. Of two with the same suffix, the input's own is taken, else the first.
_TABLE = (
    Format(
        "spacy", "spaCy pipeline", "folders.spacy_pipeline", takes_any_table=False, is_folder=True
    ),
    Format(
        "word-embeddings",
        "WordEmbeddings model",
        "folders.word_embeddings",
        takes_any_table=False,
        is_folder=True,
        written_as="static",
    ),
    Format("static", "static model", "folders.static", dtypes=DTYPES, is_folder=True),
    Format("fasttext", "fastText model", "fasttext", (".bin",), takes_any_table=False),
    Format("gensim", "gensim model", "gensim.models", takes_any_table=False),
    Format(
        "kv",
        "gensim KeyedVectors",
        "gensim.keyed_vectors",
        (".kv",),
        states_rows=True,
        mends_cheaply=True,
        dtypes=_FLOATS,
        insists_on_suffix=True,
        holds_blanks=True,
    ),
    Format(
        "npy",
        "NumPy array",
        "streamed.npy",
        (".npy",),
        states_rows=True,
        mends_cheaply=True,
        dtypes=_FLOATS,
        is_positional=True,
    ),
    Format("binary", "word2vec binary", "streamed.binary", (".bin",), states_rows=True),
    Format("csv", "CSV", "streamed.spreadsheet", (".csv",), holds_blanks=True),
    Format(
        "word2vec", "word2vec text", "streamed.word2vec", (".vec", ".txt", ".tsv"), states_rows=True
    ),
    Format("glove", "GloVe text", "streamed.glove", (".txt", ".tsv")),
)
FORMATS = {format.name: format for format in _TABLE}
WRITABLE = [format.name for format in _TABLE if format.takes_any_table]
