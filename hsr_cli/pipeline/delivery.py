"""An output embedding: checked before the work starts, and written when a transform is ready."""

from collections import Counter
from dataclasses import dataclass, field, replace

from hsr_cli.block import key_text
from hsr_cli.errors import OptionError
from hsr_cli.formats import FORMATS, Format
from hsr_cli.formats.embedding import Embedding, Shape
from hsr_cli.formats.writing import Target, Writer, formats_named, open_writer, output_format
from hsr_cli.io.output import Outputs
from hsr_cli.lexicon.key_lists import read_vocab
from hsr_cli.limits import MAX_ROWS
from hsr_cli.options import WriteOptions
from hsr_cli.pipeline.collectors import Duplicates
from hsr_cli.pipeline.passes import Reader
from hsr_cli.pipeline.rewriting import Rewriting, shape_after
from hsr_cli.pipeline.selection import Selection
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
        self._output = outputs.file(path)
        self._vocab = None if options.vocab is None else read_vocab(options.vocab)

    def check(self, source: Embedding) -> tuple[Format, str]:
        """The output's format and dtype."""
        format = output_format(source, self._named)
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
            return open_writer(
                format, Target(self._output, shape, places, source, self._outputs, counts)
            )

        selection = None
        if self._vocab is None:
            writer = writer_for(replace(shape, rows=self._expected_rows(reader, format, transform)))
        else:
            writer = selection = Selection(source.name, self._vocab, shape)
            steps.insert(0, Select(selection.index))
        rows = reader.scan("writing", [Rewriting(steps, writer), duplicates], will_reread=False)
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
