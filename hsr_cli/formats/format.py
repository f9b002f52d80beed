"""What a format's module declares, as its `FORMAT`."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from hsr_cli.formats import FILE_FORMATS, FOLDER_FORMATS
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.writer import FileWriter
from hsr_cli.options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str  # for --to, and in summaries
    title: str  # in messages
    suffixes: tuple[str, ...] = ()  # that pick it for an output
    # Its suffix picks it even when the input has that suffix too, and is of another format.
    insists_on_suffix: bool = False
    # Writes any input in this format. Without one, only the format's own files can be written
    # back, by the `own_writer` of their embedding.
    writer: type[FileWriter] | None = None
    written_as: str | None = None  # the default output of a format that is only read
    keeps_all_words: bool = False  # when written back, so --vocab and --limit are refused


@dataclass(frozen=True, kw_only=True)
class FileFormat(Format):
    sniff: Callable[[Sample], bool]
    read: Callable[[Sample], Embedding]
    takes_keys: bool = False  # from --keys
    # Tells whether a member of an archive is an embedding. Without it, the first rows are read.
    surely_holds_vectors: Callable[[Sample], bool] | None = None


@dataclass(frozen=True, kw_only=True)
class FolderFormat(Format):
    sniff: Callable[[Path], bool]
    read: Callable[[str, Path, ReadOptions], Embedding]  # with the name that the user gave


def format_named(name: str) -> Format:
    module = (FOLDER_FORMATS | FILE_FORMATS)[name]
    return importlib.import_module(f"hsr_cli.formats.{module}").FORMAT


def file_formats() -> Iterator[FileFormat]:
    return (cast(FileFormat, format_named(name)) for name in FILE_FORMATS)


def folder_formats() -> Iterator[FolderFormat]:
    return (cast(FolderFormat, format_named(name)) for name in FOLDER_FORMATS)
