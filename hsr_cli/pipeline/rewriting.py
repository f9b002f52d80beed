"""The last pass: every row through a transform and out to a writer or an array."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hsr_cli.block import Block, Vectors
from hsr_cli.errors import InputError, ModelError, quoted
from hsr_cli.formats.embedding import Chunk, Embedding, first_non_finite_row
from hsr_cli.formats.writers import Writer
from hsr_cli.pipeline.collectors import Duplicates
from hsr_cli.pipeline.passes import Reader
from hsr_cli.scratch import scratch
from hsr_cli.transform import Transform


def check_width(transform: Transform, source: Embedding) -> None:
    if transform.dims != source.layout.dims:
        raise ModelError(
            f"{source.name}: {source.layout.dims} dimensions, but the model was fitted on "
            f"{transform.dims}."
        )


def rewrite(reader: Reader, transform: Transform | None, writer: Writer, rows: int) -> Duplicates:
    """`rows` is the count to expect."""
    duplicates = Duplicates()
    writer.start(rows)
    collectors = _ToWriter(reader.source, transform, writer), duplicates
    writer.finish(reader.scan("writing", collectors, will_reread=False))
    return duplicates


def transformed(reader: Reader, transform: Transform, rows: int) -> Vectors:
    result = np.empty((rows, transform.dims), np.float32)
    reader.scan("applying", [_ToArray(reader.source, transform, result)], will_reread=False)
    return result


@dataclass(frozen=True)
class _ToWriter:
    source: Embedding
    transform: Transform | None
    writer: Writer

    def gather(self, chunk: Chunk) -> Any:
        block = chunk.block
        if self.transform is not None:
            out = scratch("result", np.float32, *block.values.shape)
            block = _checked(self.source, self.transform.apply(block, out))
        return self.writer.prepare(block)

    def add(self, gathered: Any) -> None:
        self.writer.add(gathered)


@dataclass(frozen=True)
class _ToArray:
    source: Embedding
    transform: Transform
    result: Vectors

    def gather(self, chunk: Chunk) -> None:
        out = self.result[chunk.first_row : chunk.first_row + len(chunk)]
        _checked(self.source, self.transform.apply(chunk.block, out))

    def add(self, gathered: None) -> None:
        pass


def _checked(source: Embedding, result: Block) -> Block:
    if (row := first_non_finite_row(result.values)) is not None:
        raise InputError(
            f"{source.name}: the result for {quoted(result.keys[row])} is too large for float32."
        )
    return result
