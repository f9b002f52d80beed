"""The Python API. It prints nothing, and raises only subclasses of `HsrError`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypedDict, TypeVar

from numpy.typing import ArrayLike

from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.summary import Summary
from hsr_cli.methods import DEFAULT_METHOD, check_options
from hsr_cli.model import file as model_file
from hsr_cli.model.transform import Settings, Transform
from hsr_cli.options import (
    DEFAULT_DIGITS,
    Alpha,
    FilePath,
    FitOptions,
    ReadOptions,
    Words,
    WriteOptions,
)
from hsr_cli.pipeline.collectors.fingerprints import guarded
from hsr_cli.pipeline.reader import reading
from hsr_cli.pipeline.rewriting import rewrite_in_memory, transformed
from hsr_cli.rows.block import Vectors
from hsr_cli.runtime.blas import one_blas_thread
from hsr_cli.runtime.system import release_mapped_files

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


class Model:
    """A fitted method, from `fit` or `load`."""

    def __init__(self, transform: Transform) -> None:
        self._transform = transform
        self.method: str = transform.method
        self.dimensions: int = transform.dims
        self.output_dimensions: int = transform.output_dims
        self.settings: Settings = dict(transform.settings)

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
        source = ArrayEmbedding("vectors", keys, vectors)
        with one_blas_thread(), reading(source, ReadOptions(threads=threads)) as reader:
            if not any_embedding:
                reader = guarded(reader, self._transform)
            return transformed(reader, self._transform)

    def save(self, path: FilePath) -> None:
        """Write the file that `load` and `hsr apply` read."""
        with Outputs([]) as outputs:
            outputs.file(os.fspath(path)).write(model_file.encode(self._transform))


def load(path: FilePath) -> Model:
    """Read a model from `Model.save` or `hsr fit`."""
    return Model(model_file.load(os.fspath(path)))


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
    from hsr_cli.jobs.check import fit_checked

    source, chosen = ArrayEmbedding("vectors", keys, vectors), FitOptions(**options)
    check_options([method or DEFAULT_METHOD], chosen)
    with one_blas_thread(), reading(source, ReadOptions(threads=threads)) as reader:
        return Model(fit_checked(reader, method, chosen, will_reread=False, is_saved=True)[0])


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
    from hsr_cli.formats.gensim import objects as gensim_objects
    from hsr_cli.jobs.check import fit_checked

    source, chosen = gensim_objects.embedding_of("vectors", vectors), FitOptions(**options)
    check_options([method or DEFAULT_METHOD], chosen)
    with one_blas_thread(), reading(source, ReadOptions(threads=threads)) as reader:
        transform, result = (
            fit_checked(reader, method, chosen, will_reread=True, is_saved=False)[0],
            gensim_objects.emptied_copy(vectors),
        )
        rewrite_in_memory(
            reader,
            transform,
            partial(gensim_objects.ObjectWriter, filled=result, is_for_saving=False),
        )
    return result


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
    from hsr_cli.jobs.files import Job

    read = ReadOptions(
        limit, member, threads=threads, keys=None if keys is None else os.fspath(keys)
    )
    job = Job(os.fspath(source), os.fspath(output), read)
    model = None if save_model is None else os.fspath(save_model)
    try:
        with one_blas_thread():
            return job.denoise(
                method, FitOptions(**options), WriteOptions(to, digits, dtype, vocab), model
            )
    finally:
        release_mapped_files()
