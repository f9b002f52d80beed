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
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.gensim import pickling
from hsr_cli.formats.gensim.objects import REPLACED, ObjectWriter, words_of
from hsr_cli.formats.gensim.saved import PICKLE, Saved
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.writer import Target, suffix_of
from hsr_cli.io.compression import Packing

_CLASS = re.compile(
    rb"(?s).{3,16}gensim\.models\.[\w.]+.{1,4}?(Word2Vec|Doc2Vec|FastText(KeyedVectors)?)\W"
)


def sniff(sample: Sample) -> bool:
    return bool(PICKLE.match(sample.head) and _CLASS.match(sample.head))


def is_surely_ours(sample: Sample) -> bool:
    return True


def read(sample: Sample) -> Embedding:
    saved, name = Saved.read(sample), sample.name
    model, kind = vars(saved.root), type(saved.root).name
    with saved.faults():
        words = vars(model.get("wv", saved.root))
        if kind == "Doc2Vec" and model.get("sg") and not model.get("dbow_words"):
            raise InputError(
                f"{name}: this Doc2Vec model's word vectors were never trained, since it has dm=0 "
                "without dbow_words."
            )
        attribute, limit = partial(saved.value, words), sample.options.limit
        embedding = words_of(name, attribute, *saved.words(words), is_trained=True, limit=limit)
    saved.watch(embedding)
    embedding.write_alike = partial(_Writer, saved)
    if kind == "FastTextKeyedVectors":  # It is vectors alone already, under whatever name.
        embedding.own_suffixes = (suffix_of(sample.content.path),)
    if kind == "Doc2Vec":
        embedding.why_not_alike = "a Doc2Vec model's document vectors cannot follow its words"
    elif (
        not hasattr(embedding.vocabulary, "buckets")
        if kind.startswith("FastText")
        else "wv" not in model
    ):
        embedding.why_not_alike = "gensim 4 cannot load a model of this age"
    return embedding


class _Writer(ObjectWriter):
    def __init__(self, saved: Saved, target: Target) -> None:
        self._output = target.output
        with saved.faults():
            super().__init__(target, _restored(saved, saved.root), is_for_saving=True)

    def finish(self, rows: int) -> None:
        super().finish(rows)
        pickling.dump(self._filled, Packing(self._output))


def _restored(saved: Saved, stand_in: Any) -> Any:
    """The real object, made without calling any of its code."""
    module, name, state = stand_in.module, stand_in.name, vars(stand_in)
    if not module.startswith("gensim.models."):
        return np.random.RandomState(0) if module.startswith("numpy.random") else {}
    try:
        kind = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        raise OptionError(f"{saved.sample.name}: gensim 4 has no {name}. Add --to kv.") from None
    made, make = object.__new__(kind), partial(_restored, saved)
    names = state.keys() - {"arguments", "load", "load_fasttext_format"}
    vars(made).update(
        {n: None if n in REPLACED else saved.value(state, n, make=make) for n in sorted(names)}
    )
    if "layer1_size" in state:  # The user's own were left out as the pickle was read.
        made.hashfxn, made.callbacks = hash, ()
    return made
