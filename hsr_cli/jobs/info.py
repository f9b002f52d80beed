"""Check a whole embedding and describe it."""

from dataclasses import dataclass

from hsr_cli.errors import FitError
from hsr_cli.model import file as model_file
from hsr_cli.options import FitOptions, ReadOptions
from hsr_cli.pipeline.collectors.rows import Duplicates, Lengths, ListedRows
from hsr_cli.pipeline.reader import Progress, reading
from hsr_cli.pipeline.survey import naming
from hsr_cli.pipeline.words import WordFacts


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


def describe(
    path: str, read: ReadOptions, lists: FitOptions, progress: Progress | None
) -> Description:
    with reading(path, read, progress) as reader, naming(reader.source.name):
        source, facts = reader.source, WordFacts(reader, lists)
        language, is_ordered = facts.language, facts.in_frequency_order
        try:
            stop_keys = [] if facts.has_stand_ins else facts.stop_keys()
        except FitError:
            stop_keys = []
        stop, duplicates, lengths = ListedRows(stop_keys), Duplicates(), Lengths()
        rows = reader.scan("checking", [duplicates, lengths, stop], will_reread=False)
    return Description(
        input=source.name,
        format=source.format.name,
        rows=rows,
        dimensions=source.shape.dims,
        language=language,
        stop_words=len(stop.keys) if stop_keys else None,
        frequency_order=is_ordered,
        duplicates=len(duplicates.rows),
        zero_rows=lengths.zero_rows,
        min_length=lengths.shortest,
        mean_length=lengths.total / rows,
        max_length=lengths.longest,
        warnings=[*source.warnings.values(), *duplicates.warnings()],
    )


def describe_model(path: str) -> dict[str, object]:
    model = model_file.load(path)
    return {
        "input": path,
        "format": "model",
        "method": model.method,
        "dimensions": model.dims,
        "output_dimensions": model.output_dims,
        **model.settings,
    }
