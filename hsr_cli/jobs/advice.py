"""The `denoise` command that writes a column of `compare`, with the user's own options."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count
from pathlib import Path

from hsr_cli.errors import OptionError
from hsr_cli.evaluation.datasets.choice import TaskSource
from hsr_cli.formats.format import FolderFormat
from hsr_cli.io.compression import codec_of_name, suffix_of
from hsr_cli.methods import METHODS
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import FitOptions, ReadOptions, WriteOptions, flag
from hsr_cli.pipeline.destination import OutputKind, output_kind
from hsr_cli.pipeline.reader import FileReader
from hsr_cli.runtime.system import command_line


@dataclass(frozen=True)
class Advice:
    input: str
    stem: str  # of the output's path; the method's name follows it
    ending: str
    kind: OutputKind
    fit: FitOptions
    read: ReadOptions
    write: WriteOptions
    reader: FileReader  # that the output is written from
    document_files: Sequence[str] = ()  # as typed for `compare`, which alone can take several

    def for_documents(self, tasks: TaskSource) -> "Advice":
        """For hsr-search, where the user's tasks have the documents."""
        if self.fit.corpus is not None:
            return self
        given = tasks.options
        typed = [word for path in given.search_files for word in ("--search", path)]
        typed += [word for path in given.text_files for word in ("--texts", path)]
        column = tasks.own_searches[0].column
        if len(typed) > 2 or column == "":  # `denoise` could not name the documents.
            return replace(self, fit=replace(self.fit, columns=given.columns), document_files=typed)
        fit = replace(self.fit, corpus=typed[1], columns=[column] if column else given.columns)
        return replace(self, fit=fit)

    def command(self, model: FittedMethod) -> str:
        """It names the method, since with none named `denoise` makes a check of its own."""
        method = METHODS[model.method]
        taken = {
            name: getattr(self.fit, name)
            for name in self.fit.given()
            if method.takes(name, model.is_projected)
        }
        taken["dims"] = model.output_dims if model.is_projected else None
        job = "compare" if self.document_files else "denoise"
        words = ["hsr", job, self.input, "-o", self._free_name(model), *self.document_files]
        words += ["--method", model.method]
        words += _as_typed(FitOptions(**taken))
        words += _as_typed(replace(self.read, threads=None))
        words += _as_typed(replace(self.write, language=None))  # It is the fit's option.
        return command_line(words)

    def _free_name(self, model: FittedMethod) -> str:
        """Advice must not cost anyone a file."""
        name = f"{self.stem}.{model.method}"
        paths = (name + (f"-{n}" if n > 1 else "") + self.ending for n in count(1))
        return next(path for path in paths if not os.path.lexists(path))


def plan_advice(
    input: str,
    output: str | None,
    reader: FileReader,
    fit: FitOptions,
    read: ReadOptions,
    write: WriteOptions,
) -> Advice:
    """Output options that cannot be met are refused here, before the work."""
    try:
        kind = output_kind(reader, input, output or "", write)
    except OptionError:
        if write.to:
            raise
        # The input's own format cannot take these rows. KeyedVectors hold any keys.
        write = replace(write, to="static" if write.dtype == "int8" else "kv")
        kind = output_kind(reader, input, "", write)
    if kind.format is not reader.format:
        write = replace(write, to=kind.format.name)

    is_pipe = input == "-" or not (os.path.isfile(input) or os.path.isdir(input))
    stem, ending = _output_name("vectors" if is_pipe else input, kind)
    # Click would take a name that starts with a dash for an option.
    typed = os.path.join(os.curdir, input) if input.startswith("-") else input
    return Advice("-" if is_pipe else typed, stem, ending, kind, fit, read, write, reader)


def _output_name(input: str, kind: OutputKind) -> tuple[str, str]:
    """glove.txt.gz gives glove and .txt.gz, in the current folder unless that is in the input."""
    path = Path(input).resolve()
    if os.path.isdir(input):
        stem = str(path) if Path.cwd().is_relative_to(path) else path.name
        packing = ""
    else:
        name = os.path.basename(input).removesuffix(".zip")
        codec = codec_of_name(name)
        packing = codec.suffix if codec else ""
        stem = os.path.splitext(name.removesuffix(packing))[0]
    if isinstance(kind.format, FolderFormat):
        return stem, ""
    suffixes = kind.format.suffixes or (".model",)  # gensim's custom
    suffix = suffix_of(input) if suffix_of(input) in suffixes else suffixes[0]
    return stem, suffix + packing


def _as_typed(options: FitOptions | ReadOptions | WriteOptions) -> Iterator[str]:
    for field in fields(options):
        value = getattr(options, field.name)
        if value != field.default:
            yield flag(field.name)
            if isinstance(value, list):
                yield ",".join(value)
            elif value is not True:
                yield str(value)
