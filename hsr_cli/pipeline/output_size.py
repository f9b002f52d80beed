"""How large an output would be, without writing it."""

import numpy as np

from hsr_cli.formats.conversion import NO_ORIGIN, Outgoing
from hsr_cli.formats.writer import FileWriter
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.pipeline.added_words import AddedWords
from hsr_cli.pipeline.collectors.selection import Selection
from hsr_cli.pipeline.destination import OutputKind
from hsr_cli.pipeline.reader import FileReader
from hsr_cli.rows.block import Block
from hsr_cli.rows.types import no_rows

SAMPLE_ROWS = 20_000  # The first few thousand have shorter keys, and fewer with capitals.


def output_rows(
    reader: FileReader, kind: OutputKind, model: FittedMethod | None, selection: Selection | None
) -> int:
    """After a pass over the input. `selection` has the rows of --vocab."""
    source = reader.source
    if selection:
        return len(selection.order(by_position=(kind.format.writer or FileWriter).is_positional))
    is_plain_table = kind.format is not reader.format and not source.limit
    aliases = source.lookup.aliases() if is_plain_table else []
    return (reader.rows or 0) + len(aliases) + len(AddedWords(model).words)


def output_bytes(
    reader: FileReader, kind: OutputKind, model: FittedMethod | None, sample: Block, rows: int
) -> int:
    """Before any compression. `sample` starts as the input does, and the output has `rows`."""
    source = reader.source
    if source.own_bytes and kind.format is reader.format:
        return source.own_bytes(model.output_dims if model else source.dims, kind.dtype)
    sample = sample.take(np.arange(min(len(sample.keys), SAMPLE_ROWS)))
    values = model.apply_in_parts(sample) if model else sample.values
    origins = np.full(len(values), NO_ORIGIN)
    outgoing = Outgoing(sample.keys, values, origins, no_rows())
    writer_class = kind.format.writer or FileWriter
    return round(rows * writer_class.row_bytes(outgoing, kind.dtype, kind.digits))
