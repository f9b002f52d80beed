"""An output embedding: checked before the work starts, and written when a transform is ready."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from hsr_cli.block import Keys, key_text
from hsr_cli.errors import OptionError
from hsr_cli.formats import FORMATS, WRITABLE, Format
from hsr_cli.formats.embedding import Embedding, Shape
from hsr_cli.formats.writing import (
    Target,
    Writer,
    formats_named,
    open_writer,
    output_format,
    suffix_of,
)
from hsr_cli.io.output import Outputs
from hsr_cli.lexicon.key_lists import read_vocab
from hsr_cli.limits import MAX_ROWS
from hsr_cli.options import WriteOptions
from hsr_cli.pipeline.collectors import Duplicates
from hsr_cli.pipeline.passes import Reader
from hsr_cli.pipeline.rewriting import Rewriting, block_after, linear_for, shape_after
from hsr_cli.pipeline.selection import ABSENT, Selection
from hsr_cli.pipeline.steps import Cast, Select, steps_of
from hsr_cli.transform import Transform


@dataclass(frozen=True)
class Delivered:
    format: str
    shape: Shape
    duplicates: Duplicates
    missing: list[str] = field(default_factory=list)  # of --vocab
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


class Delivery:
    def __init__(self, outputs: Outputs, input: str, path: str, options: WriteOptions) -> None:
        self._outputs, self._options = outputs, options
        self._named = formats_named(input, path, options.to)
        self._own_suffix = None if options.to else suffix_of(path)
        self._output = outputs.file(path)
        self._vocab = None if options.vocab is None else read_vocab(options.vocab)

    def check(self, source: Embedding) -> tuple[Format, str]:
        """The output's format and dtype."""
        format = output_format(source, self._named, self._own_suffix)
        if not format.takes_any_table and (self._vocab is not None or source.limit):
            raise OptionError(
                f"a {format.title} keeps all its words, so --vocab and --limit need a plain table "
                f"as the output. Add --to, with one of {', '.join(WRITABLE)}."
            )
        own = source.shape.dtype if format is source.format else format.dtypes[0]
        if (dtype := self._options.dtype or own) not in format.dtypes:
            able = ", ".join(name for name, other in FORMATS.items() if dtype in other.dtypes)
            raise OptionError(f"{format.title} cannot hold --dtype {dtype}. These can: {able}.")
        return format, dtype

    def write(
        self, reader: Reader, transform: Transform | None, digits: int | None = None
    ) -> Delivered:
        source, counts, duplicates = reader.source, Counter[str](), Duplicates()
        format, dtype = self.check(source)
        steps = [*steps_of(source.name, transform), Cast(self._output.name, dtype)]
        shape, places = shape_after(steps, source.shape), digits or self._options.digits

        def writer_for(shape: Shape) -> Writer:
            linear = None if format.takes_any_table else linear_for(source, transform)
            file = self._output, places, self._outputs, counts
            return open_writer(format, Target(source, shape, linear, reader.each_part, *file))

        selection = None
        if self._vocab is None:
            writer = writer_for(replace(shape, rows=self._expected_rows(reader, format, transform)))
        else:
            writer = selection = Selection(source.name, self._vocab, shape)
            steps.insert(0, Select(selection.index))
        rows = reader.scan("writing", [Rewriting(steps, writer), duplicates], will_reread=False)
        if selection and (further := source.vocabulary.further(selection.missing())):
            block = block_after(steps[1:], further.block)
            selection.add(
                replace(
                    block, keys=Keys.of(further.words), origins=np.full(len(further.words), ABSENT)
                )
            )
        writer.finish(rows)
        if selection is None:
            return Delivered(format.name, replace(shape, rows=rows), duplicates, counts=counts)
        rows = selection.write(writer_for, by_position=format.is_positional)
        missing = list(map(key_text, selection.missing()))
        return Delivered(format.name, replace(shape, rows=rows), duplicates, missing, counts)

    def _expected_rows(self, reader: Reader, format: Format, transform: Transform | None) -> int:
        source = reader.source
        rows = source.rows or min(source.shape.rows or 0, source.limit or MAX_ROWS)
        if source.rows is None and format.states_rows:
            # A header's count can be mended in a file, but not once it is down a pipe.
            # Only `apply` takes that risk, to keep its promise not to copy a piped input.
            is_risky = self._output.is_stream and not (source.is_pipe and transform)
            if not rows or is_risky:
                return reader.scan("counting", [], will_reread=True)
        return rows
