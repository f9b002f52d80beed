"""The Python API. It prints nothing, and raises only subclasses of `HsrError`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypedDict, TypeVar

from numpy.typing import ArrayLike

from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.embedding import Embedding
from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.in_memory import added_rows, apply_in_memory, denoise_object, fit_in_memory
from hsr_cli.jobs.summary import Summary
from hsr_cli.model.file import encode_model, load_model
from hsr_cli.model.fitted import FittedMethod, Settings
from hsr_cli.options import (
    DEFAULT_DIGITS,
    Alpha,
    FilePath,
    FitOptions,
    ReadOptions,
    Words,
    WriteOptions,
)
from hsr_cli.pipeline.reader import Reader
from hsr_cli.rows.keys import key_text
from hsr_cli.rows.types import Vectors
from hsr_cli.runtime.blas import one_blas_thread
from hsr_cli.runtime.system import release_mapped_files
from hsr_cli.runtime.workers import computing

if TYPE_CHECKING:
    from typing_extensions import Unpack

Gensim = TypeVar("Gensim")

__all__ = ["Model", "Summary", "denoise", "denoise_file", "fit", "load"]


class Options(TypedDict, total=False):
    """The command line's fitting options. A list is a file's path or the words themselves."""

    alpha: Alpha
    alpha_stop: Alpha
    one_step: bool
    components: int
    language: str
    stopwords: Words
    frequencies: Words | Mapping[str, float]
    keep: Words
    key_prefix: str
    key_tags: str
    dims: int
    corpus: Words
    columns: Sequence[str]


class Model:
    """A fitted method, from `fit` or `load`."""

    def __init__(self, fitted: FittedMethod) -> None:
        self._fitted = fitted
        self.method: str = fitted.method
        self.dimensions: int = fitted.dims
        self.output_dimensions: int = fitted.output_dims
        self.settings: Settings = dict(fitted.settings)
        added = fitted.fitted_words.added if fitted.fitted_words else []
        self.added_words: list[str] = list(map(key_text, added))

    def __repr__(self) -> str:
        return f"<hsr_cli.Model {self.method}, {self.dimensions} dimensions, {self.settings}>"

    def apply(
        self,
        keys: Sequence[str | bytes],
        vectors: ArrayLike,
        *,
        any_embedding: bool = False,
        threads: int | None = None,
    ) -> Vectors:
        """Return the denoised rows as a new float32 array.

        Rows of another embedding than the model's raise `ModelError`, unless `any_embedding`.
        """
        with _reading(Matrix("vectors", keys, vectors).embedding(), threads) as reader:
            return apply_in_memory(reader, self._fitted, any_embedding=any_embedding)

    def added_vectors(self) -> Vectors:
        """Return the rows of `added_words`, which a corpus had and the table lacked."""
        with computing(None):
            return added_rows(self._fitted)

    def save(self, path: FilePath) -> None:
        """Write the file that `load` and `hsr apply` read."""
        with Outputs([]) as outputs:
            outputs.file(os.fspath(path)).write(encode_model(self._fitted))


def load(path: FilePath) -> Model:
    """Read a model from `Model.save` or `hsr fit`."""
    return Model(load_model(os.fspath(path)))


def fit(
    keys: Sequence[str | bytes],
    vectors: ArrayLike,
    method: str | None = None,
    *,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Model:
    """Fit a method on an array with one row for each key.

    With no method named, a fit that would make the rows worse raises `FitError`.
    """
    with _reading(Matrix("vectors", keys, vectors).embedding(), threads) as reader:
        return Model(fit_in_memory(reader, method, FitOptions(**options), is_returned=True))


def denoise(
    vectors: Gensim,
    method: str | None = None,
    *,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Gensim:
    """Return a new object of the same class: `KeyedVectors`, `Word2Vec` or `FastText`.

    The input is left as it is. With no method named, a worse result raises `FitError`.
    """
    from hsr_cli.formats.gensim.objects import embedding_of_object

    with _reading(embedding_of_object("vectors", vectors), threads) as reader:
        return denoise_object(reader, vectors, method, FitOptions(**options))


def denoise_file(
    source: FilePath,
    output: FilePath,
    method: str | None = None,
    *,
    to: str | None = None,
    digits: int = DEFAULT_DIGITS,
    dtype: str | None = None,
    vocab: Words | Mapping[str, int] | None = None,
    keys: FilePath | None = None,
    limit: int | None = None,
    member: str | None = None,
    threads: int | None = None,
    save_model: FilePath | None = None,
    **options: Unpack[Options],
) -> Summary:
    """Do what `hsr denoise` does. Its warnings are in the summary."""
    from hsr_cli.jobs import denoise as job

    paths = os.fspath(source), os.fspath(output)
    read = ReadOptions(limit, member, threads=threads, keys=_path(keys))
    write = WriteOptions(to, digits, dtype, vocab, options.get("language"))
    try:
        with one_blas_thread():
            return job.denoise_file(
                *paths, method, FitOptions(**options), read, write, _path(save_model)
            )
    finally:
        release_mapped_files()


def _path(path: FilePath | None) -> str | None:
    return None if path is None else os.fspath(path)


@contextmanager
def _reading(source: Embedding, threads: int | None) -> Iterator[Reader]:
    options = ReadOptions(threads=threads)
    reader = Reader(source, options.threads)
    with one_blas_thread(), computing(options.threads), reader.closing:
        yield reader
