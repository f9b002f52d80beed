"""The last pass: every row through the steps, and out to a writer or an array."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from hsr_cli.formats.embedding import Chunk, Embedding, Shape
from hsr_cli.formats.writer import Passage, Writer
from hsr_cli.methods.linear import nearest_linear
from hsr_cli.model.transform import Linear, Transform
from hsr_cli.pipeline.reader import Reader
from hsr_cli.pipeline.steps import Step, steps_of
from hsr_cli.rows.block import Block, Vectors


def shape_after(steps: Sequence[Step], shape: Shape) -> Shape:
    return reduce(lambda before, step: step.shape(before), steps, shape)


def block_after(steps: Sequence[Step], block: Block) -> Block:
    return reduce(lambda before, step: step.apply(before), steps, block)


@dataclass(frozen=True)
class Rewriting:
    """A collector."""

    steps: Sequence[Step]
    writer: Writer

    def gather(self, chunk: Chunk) -> Any:
        block = self.writer.read(chunk) if hasattr(self.writer, "read") else chunk.block
        block = replace(block, origins=chunk.row_numbers, as_read=block.values)
        if (results := getattr(self.writer, "results", None)) is not None:
            block = replace(block, destination=results[chunk.first_row :][: len(chunk)])
        return self.writer.prepare(block_after(self.steps, block))

    def add(self, gathered: Any) -> None:
        self.writer.add(gathered)


def linear_for(source: Embedding, transform: Transform | None) -> Linear | None:
    """The map for the embedding's subwords, if it has any and they are to change."""
    if transform is None or (sample := source.vocabulary.composed_sample()) is None:
        return None
    return nearest_linear(transform, sample)


def rewrite_in_memory(
    reader: Reader, transform: Transform, open_writer: Callable[[Passage], Writer]
) -> None:
    source = reader.source
    steps = steps_of(source.name, transform)
    shape = shape_after(steps, source.shape)
    writer = open_writer(Passage(source, shape, linear_for(source, transform), reader.each_part))
    writer.finish(reader.scan("applying", [Rewriting(steps, writer)], will_reread=False))


def transformed(reader: Reader, transform: Transform) -> Vectors:
    """For an embedding whose count of rows is known."""
    source = reader.source
    steps = steps_of(source.name, transform)
    values = np.empty((source.rows or 0, shape_after(steps, source.shape).dims), np.float32)
    if source.rows:
        reader.scan("applying", [Rewriting(steps, _ArrayWriter(values))], will_reread=False)
    return values


@dataclass(frozen=True)
class _ArrayWriter:
    results: Vectors

    def prepare(self, block: Block) -> None:
        self.results[block.origins[0] : block.origins[-1] + 1] = block.values

    def add(self, prepared: None) -> None:
        """Each thread has put its rows in place."""

    def finish(self, rows: int) -> None:
        """The array was made at its full size."""
