"""What gensim saves beside plain vectors: Word2Vec, FastText and Doc2Vec, and FastText's `.wv`.

The output is an object of the input's class, in one file. It holds only gensim's own classes,
numbers and text, whatever else the input's pickle named.
"""

import importlib
import re
from functools import partial
from typing import Any

import numpy as np

from hsr_cli.errors import InputError, OptionError
from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.gensim import pickling
from hsr_cli.formats.gensim.keyed_vectors import BYTES_BESIDE_KEY
from hsr_cli.formats.gensim.objects import REPLACED, ObjectWriter, counted_embedding, matrix_of
from hsr_cli.formats.gensim.saved import PICKLE, SavedObject
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.subwords import SubwordMatrix
from hsr_cli.formats.writer import Target
from hsr_cli.io.compression import Packing, suffix_of

_CLASS = re.compile(
    rb"(?s).{3,16}gensim\.models\.[\w.]+.{1,4}?(Word2Vec|Doc2Vec|FastText(KeyedVectors)?)\W"
)
_BYTES_OF_CODE = 100  # a word's path in the hierarchical softmax, as measured


def sniff(sample: Sample) -> bool:
    return bool(PICKLE.match(sample.head) and _CLASS.match(sample.head))


def read(sample: Sample) -> Embedding:
    saved = SavedObject.read(sample)
    name = sample.name
    model = vars(saved.root)
    kind = type(saved.root).name
    with saved.faults():
        if kind == "Doc2Vec" and model.get("sg") and not model.get("dbow_words"):
            raise InputError(
                f"{name}: this Doc2Vec model's word vectors were never trained, since it has dm=0 "
                "without dbow_words."
            )
        state = vars(model.get("wv", saved.root))
        keys, attributes = saved.words(state)
        matrix = matrix_of(name, partial(saved.value, state), keys, sample.options.limit)

        is_current = isinstance(matrix, SubwordMatrix) if "FastText" in kind else "wv" in model
        why_not = None if is_current else "gensim 4 cannot load a model of this age"
        if kind == "Doc2Vec":
            why_not = "a Doc2Vec model's document vectors cannot follow its words"
        is_vectors_alone = kind == "FastTextKeyedVectors"  # already, under whatever name
        return counted_embedding(
            matrix,
            attributes,
            own_writer=partial(_Writer, saved),
            own_bytes=partial(_saved_bytes, matrix, model),
            why_not_own_format=why_not,
            own_suffixes=(suffix_of(sample.content.path),) if is_vectors_alone else (),
            **saved.files(),
        )


def _saved_bytes(matrix: Matrix, model: dict[str, Any], dims: int, dtype: str) -> int:
    """Training keeps a matrix for each of negative sampling and the hierarchical softmax."""
    matrices = 1 + bool(model.get("negative")) + bool(model.get("hs"))
    rows = matrices * len(matrix.keys)
    if isinstance(matrix, SubwordMatrix):
        rows += len(matrix.buckets)
    beside_key = BYTES_BESIDE_KEY + (_BYTES_OF_CODE if model.get("hs") else 0)
    return 4 * dims * rows + matrix.keys.size() + beside_key * len(matrix.keys)


class _Writer(ObjectWriter):
    def __init__(self, saved: SavedObject, target: Target) -> None:
        with saved.faults():
            restored = _restored(saved, saved.root)
        super().__init__(target.conversion, target.each_part, restored, is_for_saving=True)
        self._output = target.output

    def finish(self, rows: int) -> None:
        super().finish(rows)
        pickling.dump(self.filled, Packing(self._output))


def _restored(saved: SavedObject, stand_in: Any) -> Any:
    """The real object, made without calling any of its code."""
    module = stand_in.module
    name = stand_in.name
    state = vars(stand_in)
    if not module.startswith("gensim.models."):
        return np.random.RandomState(0) if module.startswith("numpy.random") else {}
    try:
        kind = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        raise OptionError(f"{saved.sample.name}: gensim 4 has no {name}. Add --to kv.") from None
    made = object.__new__(kind)
    make = partial(_restored, saved)
    names = state.keys() - {"arguments", "load", "load_fasttext_format"}
    vars(made).update(
        {n: None if n in REPLACED else saved.value(state, n, make=make) for n in sorted(names)}
    )
    if "layer1_size" in state:  # The user's own were left out as the pickle was read.
        made.hashfxn = hash
        made.callbacks = ()
    return made


FORMAT = FileFormat(
    name="gensim", title="gensim model", sniff=sniff, read=read, surely_holds_vectors=sniff
)
