"""`info`: check a whole embedding and describe it, or describe a saved model."""

from dataclasses import dataclass

import numpy as np

from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.model.file import load_model
from hsr_cli.options import FitOptions, ReadOptions
from hsr_cli.pipeline.collectors.rows import ListedRows
from hsr_cli.pipeline.reader import Progress, reading
from hsr_cli.pipeline.words import learn_words
from hsr_cli.rows.geometry import row_lengths
from hsr_cli.rows.types import Doubles


@dataclass(frozen=True)
class Description:
    input: str
    format: str
    rows: int
    dimensions: int
    language: str | None
    stop_words: int | None
    frequency_order: bool
    duplicates: int
    zero_rows: int
    min_length: float
    mean_length: float
    max_length: float
    warnings: list[str]


def describe_file(
    path: str, read: ReadOptions, lists: FitOptions, progress: Progress | None
) -> Description:
    with reading(path, read, progress) as reader:
        words = learn_words(reader, lists, needs_stop_words=False)
        stop_keys = []
        if words.stop and not words.stop.are_stand_ins:
            stop_keys = words.stop.predictor_keys()
        stop_rows, lengths = ListedRows(reader.source.dims, stop_keys), _Lengths()
        rows = reader.scan("checking", [lengths, stop_rows])
    return Description(
        input=reader.source.name,
        format=reader.format.name,
        rows=rows,
        dimensions=reader.source.dims,
        language=words.language.name,
        stop_words=len(stop_rows.keys) if stop_keys else None,
        frequency_order=words.first.are_most_frequent,
        duplicates=len(reader.duplicates),
        zero_rows=lengths.zero_rows,
        min_length=lengths.shortest,
        mean_length=lengths.total / rows,
        max_length=lengths.longest,
        warnings=reader.warnings(),
    )


def describe_model(path: str) -> dict[str, object]:
    model = load_model(path)
    return {
        "input": path,
        "format": "model",
        "method": model.method,
        "dimensions": model.dims,
        "output_dimensions": model.output_dims,
        **model.settings,
    }


class _Lengths(Collector):
    def __init__(self) -> None:
        self.shortest = np.inf
        self.longest = 0.0
        self.total = 0.0
        self.zero_rows = 0

    def gather(self, chunk: Chunk) -> Doubles:
        return row_lengths(chunk.block.values)

    def add(self, gathered: Doubles) -> None:
        self.shortest = min(self.shortest, float(gathered.min()))
        self.longest = max(self.longest, float(gathered.max()))
        self.total += float(gathered.sum())
        self.zero_rows += len(gathered) - int(np.count_nonzero(gathered))
