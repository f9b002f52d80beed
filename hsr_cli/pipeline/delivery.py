"""An output embedding: checked before the work starts, and written when a transform is ready."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hsr_cli.errors import OptionError, counted
from hsr_cli.formats import FORMATS, WRITABLE, Format
from hsr_cli.formats.embedding import Embedding, Shape
from hsr_cli.formats.folders.files import find_folder
from hsr_cli.formats.writer import (
    Target,
    Writer,
    formats_named,
    open_writer,
    output_format,
    suffix_of,
)
from hsr_cli.io.outputs import Outputs
from hsr_cli.lexicon.key_lists import read_vocab
from hsr_cli.model.transform import Transform
from hsr_cli.options import WriteOptions
from hsr_cli.pipeline.collectors.rows import Duplicates
from hsr_cli.pipeline.collectors.selection import ABSENT, Selection
from hsr_cli.pipeline.reader import Reader
from hsr_cli.pipeline.rewriting import Rewriting, block_after, linear_for, shape_after
from hsr_cli.pipeline.steps import Cast, EscapeBlanks, Step, steps_of
from hsr_cli.rows.block import Block, Keys, key_text
from hsr_cli.runtime.limits import MAX_ROWS
from hsr_cli.version import __version__


@dataclass
class Delivered:
    format: str
    shape: Shape
    duplicates: Duplicates = field(default_factory=Duplicates)
    missing: list[str] = field(default_factory=list)  # of --vocab
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # all of the run's outputs


class Delivery:
    def __init__(self, outputs: Outputs, input: str, path: str, options: WriteOptions) -> None:
        self._outputs, self._options = outputs, options
        self._named = formats_named(input, path, options.to)
        self._own_suffix = None if options.to else suffix_of(path)
        is_folder = self._named[0].is_folder if self._named else find_folder(input)
        self._place = outputs.folder(path) if is_folder else outputs.file(path)
        self._vocab = None if options.vocab is None else read_vocab(options.vocab)

    def check(self, source: Embedding) -> tuple[Format, str]:
        """The output's format and dtype."""
        format = output_format(source, self._named, self._own_suffix)
        if format is source.format and source.keeps_all_words and (self._vocab or source.limit):
            tables = ", ".join(name for name in WRITABLE if name != format.name)
            raise OptionError(
                f"a {format.title} keeps all its words, so --vocab and --limit need a plain table "
                f"as the output. Add --to, with one of {tables}."
            )
        if (dtype := self._options.dtype) and dtype not in format.dtypes:
            able = ", ".join(name for name, other in FORMATS.items() if dtype in other.dtypes)
            raise OptionError(f"{format.title} cannot hold --dtype {dtype}. These can: {able}.")
        return format, dtype or (
            source.shape.dtype if format is source.format else format.dtypes[0]
        )

    def selection(self, source: Embedding) -> Selection | None:
        return None if self._vocab is None else Selection(source, self._vocab)

    def write(
        self,
        reader: Reader,
        transform: Transform | None,
        digits: int | None = None,
        selected: Selection | None = None,
    ) -> Delivered:
        """`selected` is the `selection`, if it has seen a pass already."""
        source, (format, dtype) = reader.source, self.check(reader.source)
        steps = [*steps_of(source.name, transform), Cast(self._place.name, dtype)]
        done, escaping = (
            Delivered(format.name, shape_after(steps, source.shape)),
            EscapeBlanks(set()),
        )
        is_alike = format is source.format

        def writer_for(shape: Shape) -> Writer:
            linear = linear_for(source, transform) if is_alike else None
            place = (
                self._place,
                digits or self._options.digits,
                self._outputs,
                done.counts,
                done.notes,
                _record(transform),
            )
            writer = open_writer(format, Target(source, shape, linear, reader.each_part, *place))
            is_escaped = source.vocabulary.tokenize and not (
                format.is_folder or format.holds_blanks
            )
            return _After(escaping, writer) if is_escaped else writer

        if (selection := selected or self.selection(source)) is None:
            others = [] if is_alike or source.limit else source.vocabulary.other_words()
            rows = self._expected_rows(reader, format, transform) + len(others)
            writer = writer_for(replace(done.shape, rows=rows))
            rows = reader.scan(
                "writing", [Rewriting(steps, writer), done.duplicates], will_reread=False
            )
            writer.finish(rows := rows + _add_further(source, others, steps, writer))
        else:
            if not selected:
                reader.scan("selecting", [done.duplicates, selection], will_reread=False)
            selection.finish()
            order = selection.order(by_position=format.is_positional)
            writer = writer_for(replace(done.shape, rows=len(order)))
            reader.each_part(
                "writing",
                order,
                lambda _, part: _prepared(steps, writer, *selection.rows(part)),
                writer.add,
            )
            writer.finish(rows := len(order))
            done.missing = list(map(key_text, selection.missing()))
        if escaping.escaped:
            done.notes.append(
                f"blanks in {counted(len(escaping.escaped), 'key')} written as in \\x0a"
            )
        done.shape = replace(done.shape, rows=rows)
        done.files = self._outputs.paths
        return done

    def _expected_rows(self, reader: Reader, format: Format, transform: Transform | None) -> int:
        source = reader.source
        rows = source.rows or min(source.shape.rows or 0, source.limit or MAX_ROWS)
        if source.rows is None and format.states_rows:
            # A header's count can be mended in a file, but not once it is down a pipe.
            # Only `apply` takes that risk, to keep its promise not to copy a piped input.
            is_risky = self._place.is_stream and not (source.is_pipe and transform)
            is_mended = format.mends_cheaply and not self._place.is_stream
            if is_risky or not (rows or is_mended):
                return reader.scan("counting", [], will_reread=True)
        return rows


def _record(transform: Transform | None) -> dict[str, Any] | None:
    if transform is None:
        return None
    return {"version": __version__, "method": transform.method, "settings": transform.settings}


def _add_further(
    source: Embedding, words: Sequence[bytes], steps: Sequence[Step], writer: Writer
) -> int:
    """Words with no row of their own, as far as the embedding has vectors for them."""
    rows = 0
    for further in source.further_rows(words):
        block = replace(further.block, origins=np.full(len(further.words), ABSENT))
        writer.add(_prepared(steps, writer, Keys.of(further.words), block))
        rows += len(further.words)
    return rows


def _prepared(steps: Sequence[Step], writer: Writer, words: Keys, block: Block) -> object:
    """The rows go through the steps under their own keys, and are written under `words`."""
    return writer.prepare(replace(block_after(steps, block), keys=words))


class _After:
    """A writer behind one more step."""

    def __init__(self, step: Step, writer: Writer) -> None:
        self._step, self._writer = step, writer
        self.add, self.finish = writer.add, writer.finish

    def prepare(self, block: Block) -> object:
        return self._writer.prepare(self._step.apply(block))
