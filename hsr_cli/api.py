"""The Python API. It prints nothing, and raises only subclasses of `HsrError`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from numpy.typing import ArrayLike

from hsr_cli.errors import OptionError
from hsr_cli.evaluation.suites import SUITE_NAMES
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
    check_choice,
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
Paths = FilePath | Iterable[FilePath]
Columns = str | Iterable[str | int]

__all__ = ["Model", "Summary", "denoise", "denoise_file", "evaluate", "fit", "load"]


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
    columns: Columns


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
        return Model(fit_in_memory(reader, method, _fit_options(options), is_returned=True))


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
        return denoise_object(reader, vectors, method, _fit_options(options))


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
                *paths, method, _fit_options(options), read, write, _path(save_model)
            )
    finally:
        release_mapped_files()


def evaluate(
    *files: Paths,
    suite: str | Iterable[str] = (),
    search: Paths = (),
    labels: Paths = (),
    texts: Paths = (),
    task: Paths = (),
    columns: Columns | None = None,
    cased: bool = False,
    data_dir: FilePath | None = None,
    language: str | None = None,
    key_prefix: str | None = None,
    key_tags: str | None = None,
    keys: FilePath | None = None,
    limit: int | None = None,
    member: str | None = None,
    reader: str = "stream",
    threads: int | None = None,
) -> dict[str, Any]:
    """Return what `hsr eval --json` prints. An option that is repeatable also takes a list."""
    from hsr_cli.evaluation.datasets.choice import TaskOptions, TaskSource
    from hsr_cli.evaluation.datasets.downloads import DataFolder
    from hsr_cli.evaluation.report.as_json import as_json
    from hsr_cli.jobs.evaluate import evaluate_files

    paths = [path for each in files for path in _paths(each)]
    if not paths:
        raise OptionError("evaluate needs an embedding's file.")
    suites = [str(name).lower() for name in _listed(suite)]
    for name in suites:
        check_choice("suite", name, SUITE_NAMES)
    chosen = TaskOptions(
        suites=suites,
        task_files=_paths(task),
        search_files=_paths(search),
        label_files=_paths(labels),
        text_files=_paths(texts),
        columns=_column_names(columns),
        cased=cased,
    )
    words = FitOptions(language=language, key_prefix=key_prefix, key_tags=key_tags)
    read = ReadOptions(limit, member, reader, threads, _path(keys))
    try:
        with one_blas_thread():
            tasks = TaskSource(chosen, DataFolder(_path(data_dir)), warn=lambda _: None)
            found = as_json(evaluate_files(paths, tasks, words, read, None))
    finally:
        release_mapped_files()
    return dict(json.loads(json.dumps(found)))  # Lists for tuples, and no types of numpy's.


def _fit_options(given: Mapping[str, Any]) -> FitOptions:
    return replace(FitOptions(**given), columns=_column_names(given.get("columns")))


def _column_names(given: Columns | None) -> list[str] | None:
    names = given.split(",") if isinstance(given, str) else _listed(given)
    return [str(name).strip() for name in names] or None


def _listed(given: object) -> list[object]:
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [] if given is None else [given]


def _paths(given: object) -> list[str]:
    return [_as_path(path) for path in _listed(given)]


def _as_path(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"expected a file's path, not an object of type {type(path).__name__}.")
    return os.fspath(path)


def _path(path: FilePath | None) -> str | None:
    return None if path is None else _as_path(path)


@contextmanager
def _reading(source: Embedding, threads: int | None) -> Iterator[Reader]:
    options = ReadOptions(threads=threads)
    reader = Reader(source, options.threads)
    with one_blas_thread(), computing(options.threads), reader.closing:
        yield reader
