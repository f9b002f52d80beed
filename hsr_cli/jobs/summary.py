"""What a job that writes reports."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.check import Check
from hsr_cli.model.fitted import FittedMethod, Settings
from hsr_cli.pipeline.reader import FileReader
from hsr_cli.pipeline.write import Written


@dataclass(frozen=True)
class Summary:
    """What a job did. `settings` are the fitted method's, such as alpha and stop_words."""

    input: str
    output: str
    files: list[str]  # every file or folder written, the output first
    format: str
    output_format: str
    rows: int
    dimensions: int
    output_rows: int | None
    output_dimensions: int
    dtype: str
    duplicates: int
    missing: list[str]
    added_words: int  # from a corpus
    escaped_keys: int
    notes: list[str]  # on what the output leaves out or stores differently
    method: str | None
    settings: Settings
    seconds: float
    warnings: list[str]
    check: Check | None  # where the offline tasks fit the table


def summarise(
    reader: FileReader,
    outputs: Outputs,
    written: Written,
    model: FittedMethod | None,
    started: float,
    warnings: Sequence[str] = (),
    check: Check | None = None,
) -> Summary:
    if check and check.is_harmed:
        warnings = [*warnings, f"the result scores worse than the input ({check})"]
    return Summary(
        input=reader.source.name,
        output=outputs.paths[0],
        files=outputs.paths,
        format=reader.format.name,
        output_format=written.format,
        rows=reader.rows or 0,
        dimensions=reader.source.dims,
        output_rows=written.rows,
        output_dimensions=written.dims,
        dtype=written.dtype,
        duplicates=len(reader.duplicates),
        missing=written.missing,
        added_words=written.added_words,
        escaped_keys=written.escaped_keys,
        notes=written.notes,
        method=model.method if model else None,
        settings=model.settings if model else {},
        seconds=round(time.perf_counter() - started, 3),
        warnings=[*reader.warnings(), *warnings],
        check=check,
    )
