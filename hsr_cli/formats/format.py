"""What a format's module declares, as its `FORMAT`."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hsr_cli.formats import MODULES
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.writer import FileWriter
from hsr_cli.options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str  # for --to, and in summaries
    title: str  # in messages
    suffixes: tuple[str, ...] = ()  # that pick it for an output
    insists_on_suffix: bool = False  # even where an input of another format has that suffix too
    # For any table. Without one, an embedding brings its `own_writer`, or is `written_as` another.
    writer: type[FileWriter] | None = None
    written_as: str | None = None


@dataclass(frozen=True, kw_only=True)
class FileFormat(Format):
    sniff: Callable[[Sample], bool]
    read: Callable[[Sample], Embedding]
    takes_keys: bool = False  # from --keys
    # For a member of an archive, where reading it to see would take long.
    surely_holds_vectors: Callable[[Sample], bool] | None = None


@dataclass(frozen=True, kw_only=True)
class FolderFormat(Format):
    sniff: Callable[[Path], bool]
    read: Callable[[str, Path, ReadOptions], Embedding]  # with the name that the user gave


def format_named(name: str) -> Format:
    return importlib.import_module(f"hsr_cli.formats.{MODULES[name]}").FORMAT


def all_formats() -> Iterator[Format]:
    return map(format_named, MODULES)
