"""The last pass: every row, or the listed ones, through the model and out to a writer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from hsr_cli.errors import InputError, counted, quoted
from hsr_cli.formats.chunk import Collector
from hsr_cli.formats.conversion import NO_ORIGIN, Conversion
from hsr_cli.formats.writer import Target, Writer
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.pipeline.added_words import AddedWords, in_parts
from hsr_cli.pipeline.collectors.selection import Selection, select_words
from hsr_cli.pipeline.destination import Destination
from hsr_cli.pipeline.reader import FileReader, Reader
from hsr_cli.rows.keys import Keys, key_text
from hsr_cli.rows.types import Indices
from hsr_cli.runtime.limits import MAX_ROWS


@dataclass(frozen=True)
class Written:
    format: str
    dims: int
    dtype: str = "float32"
    rows: int | None = None
    missing: list[str] = field(default_factory=list)  # of --vocab
    added_words: int = 0
    escaped_keys: int = 0
    notes: list[str] = field(default_factory=list)


def write_table(
    reader: FileReader,
    destination: Destination,
    model: FittedMethod | None,
    selection: Selection | None = None,
    guards: Sequence[Collector] = (),
) -> Written:
    """`selection` has the rows of --vocab, if a survey took them. `guards` may refuse the rows."""
    source, format = reader.source, destination.format
    holds_blanks = format.writer is None or format.writer.holds_blanks
    escapes_blanks = source.tokenizer is not None and not holds_blanks
    conversion = Conversion(source, model, destination.dtype, escapes_blanks=escapes_blanks)
    if destination.vocab is None:
        writer, rows, added = _write_all(reader, destination, conversion, guards)
    else:
        selection = selection or select_words(reader, destination.vocab, guards)
        writer, rows, added = _write_selection(reader, destination, conversion, selection)
    writer.finish(rows)
    notes = writer.notes
    if with_blanks := len(conversion.keys_with_blanks):
        notes = [*notes, f"blanks in {counted(with_blanks, 'key')} written as in \\x0a"]
    missing = list(map(key_text, selection.missing())) if selection else []
    return Written(
        format.name,
        conversion.dims,
        conversion.dtype,
        rows,
        missing,
        added,
        writer.formula_keys,
        notes,
    )


def _write_all(
    reader: FileReader,
    destination: Destination,
    conversion: Conversion,
    guards: Sequence[Collector],
) -> tuple[Writer, int, int]:
    """With the count of all rows, and of the added words among them."""
    source = reader.source
    is_plain_table = destination.format is not reader.format and not source.limit
    aliases = source.lookup.aliases() if is_plain_table else []
    added = AddedWords(conversion.model)
    expected = _expected_rows(reader, destination, conversion)
    expected += len(aliases) + added.expected_after(expected)
    writer = _open_writer(reader, destination, conversion, expected)
    rows = reader.scan("writing", [*guards, added, writer])

    due = added.due()
    for part in chain(
        source.lookup.vectors_in_parts(aliases, source.dims), in_parts(due, source.dims)
    ):
        origins = np.full(len(part.words), NO_ORIGIN)
        writer.add(writer.prepare(conversion.apply(part.block, origins, Keys.of(part.words))))
        rows += len(part.words)
    writer.notes += added.notes()
    return writer, rows, len(due)


def _write_selection(
    reader: FileReader, destination: Destination, conversion: Conversion, selection: Selection
) -> tuple[Writer, int, int]:
    added = selection.include(AddedWords(conversion.model).words)
    if not selection.is_found.any():
        examples = ", ".join(map(quoted, selection.missing()[:3]))
        raise InputError(
            f"{reader.source.name}: it has none of the words of --vocab, such as {examples}."
        )
    order = selection.order(by_position=destination.writer_class.is_positional)
    writer = _open_writer(reader, destination, conversion, len(order))

    def prepare(_start: int, places: Indices) -> Any:
        return writer.prepare(conversion.apply(*selection.rows(places)))

    reader.each_part("writing", order, prepare, writer.add)
    return writer, len(order), added


def _expected_rows(reader: Reader, destination: Destination, conversion: Conversion) -> int:
    source, writer_class = reader.source, destination.writer_class
    if reader.rows is not None:
        return reader.rows
    promised = min(source.promised_rows or 0, source.limit or MAX_ROWS)
    if not writer_class.states_rows:
        return promised
    if destination.place.is_stream:
        # A count cannot be mended once it is down a pipe. Only `apply` takes that risk, to keep
        # its promise not to copy a piped input.
        may_be_wrong = bool(promised and source.is_pipe and conversion.model)
    else:
        may_be_wrong = bool(promised) or writer_class.mends_cheaply
    return promised if may_be_wrong else reader.skim("counting", [])


def _open_writer(
    reader: FileReader, destination: Destination, conversion: Conversion, rows: int
) -> Writer:
    fitted = conversion.model.settings.get("language") if conversion.model else None
    target = Target(
        conversion,
        rows,
        is_count_sure=reader.rows is not None,
        place=destination.place,
        digits=destination.digits,
        language=destination.language or (fitted if isinstance(fitted, str) else None),
        outputs=destination.outputs,
        each_part=reader.each_part,
    )
    own_writer = reader.source.own_writer if destination.format is reader.format else None
    writer = (own_writer or destination.writer_class)(target)
    writer.start()
    return writer
