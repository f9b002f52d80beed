"""What a user can choose, shared by the command line and the Python API. Imports nothing slow."""

import math
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from hsr_cli.errors import OptionError

FilePath = str | os.PathLike[str]
Words = FilePath | Iterable[str]
Alpha = float | Literal["auto"]

DTYPES = ("float32", "float16", "int8")
READERS = ("stream", "gensim")
EXACT_DIGITS = 9
DEFAULT_DIGITS = 6


@dataclass(frozen=True)
class ReadOptions:
    limit: int | None = None
    member: str | None = None
    reader: str = "stream"
    threads: int | None = None
    keys: str | None = None

    def __post_init__(self) -> None:
        _check_count("limit", self.limit)
        _check_count("threads", self.threads)
        check_choice("reader", self.reader, READERS)


@dataclass(frozen=True)
class WriteOptions:
    to: str | None = None
    digits: int = DEFAULT_DIGITS
    dtype: str | None = None
    vocab: Words | Mapping[str, int] | None = None
    language: str | None = None  # for the tokenizer of a new static model

    def files(self) -> list[str]:
        return _paths(self.vocab)

    def __post_init__(self) -> None:
        check_choice("dtype", self.dtype, DTYPES)
        check_choice("digits", self.digits, range(1, EXACT_DIGITS + 1))


@dataclass(frozen=True)
class FitOptions:
    """None, or False, means not given."""

    alpha: Alpha | None = None
    alpha_stop: Alpha | None = None
    one_step: bool = False
    components: int | None = None
    language: str | None = None
    stopwords: Words | None = None
    frequencies: Words | Mapping[str, float] | None = None
    keep: Words | None = None
    key_prefix: str | None = None
    key_tags: str | None = None
    dims: int | None = None
    corpus: Words | None = None  # a path, or the documents
    columns: Sequence[str] | None = None  # of the corpus

    def __post_init__(self) -> None:
        _check_count("components", self.components)
        _check_count("dims", self.dims)
        for name, alpha in ("alpha", self.alpha), ("alpha-stop", self.alpha_stop):
            is_number = not isinstance(alpha, str | None) and 0 < alpha < math.inf
            if not is_number and alpha not in (None, "auto"):
                raise OptionError(f"--{name} must be auto or a number above 0, not {alpha!r}.")
        for name in "language", "key_prefix", "key_tags":
            if not isinstance(getattr(self, name), str | None):
                raise OptionError(f"{flag(name)} must be one string.")
        if self.one_step and self.alpha_stop is not None:
            raise OptionError("--alpha-stop sets the second step, which --one-step leaves out.")

    def given(self) -> list[str]:
        return [
            name for name, value in vars(self).items() if value is not None and value is not False
        ]

    def files(self) -> list[str]:
        return _paths(self.stopwords, self.frequencies, self.keep, self.corpus)


def _paths(*lists: object) -> list[str]:
    return [os.fspath(path) for path in lists if isinstance(path, str | os.PathLike)]


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value is not None and value not in choices:
        raise OptionError(f"--{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def _check_count(name: str, value: int | None) -> None:
    if value is not None and not (hasattr(value, "__index__") and value > 0):
        raise OptionError(f"--{name} must be a whole number above 0, not {value!r}.")
