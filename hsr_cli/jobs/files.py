"""The jobs on files, as both the command line and the Python API run them.

Each opens its outputs first, so that one that cannot be written is found before the work.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from hsr_cli.formats.embedding import Embedding, Shape
from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.check import fit_checked
from hsr_cli.jobs.summary import Check, Summary
from hsr_cli.methods import DEFAULT_METHOD, check_options
from hsr_cli.model import file as model_file
from hsr_cli.model.transform import Transform
from hsr_cli.options import FitOptions, ReadOptions, WriteOptions
from hsr_cli.pipeline import reader as passes
from hsr_cli.pipeline.collectors.fingerprints import guarded
from hsr_cli.pipeline.delivery import Delivered, Delivery
from hsr_cli.pipeline.fitting import Survey
from hsr_cli.pipeline.reader import Progress, Reader


@dataclass(frozen=True)
class Job:
    input: str
    output: str
    read: ReadOptions
    progress: Progress | None = None
    started: float = field(default_factory=time.perf_counter)

    def denoise(
        self, method: str | None, options: FitOptions, write: WriteOptions, model: str | None = None
    ) -> Summary:
        check_options([method or DEFAULT_METHOD], options)
        with Outputs([self.input, *options.files(), *write.files()]) as outputs:
            delivery = Delivery(outputs, self.input, self.output, write)
            model_output = model and outputs.file(model)
            with self.reading(outputs) as reader:
                _, dtype = delivery.check(reader.source)
                selection = delivery.selection(reader.source)
                transform, survey, check = fit_checked(
                    reader,
                    method,
                    options,
                    will_reread=selection is None,
                    is_saved=bool(model),
                    dtype=dtype,
                    holder=selection,
                )
                if model_output:
                    model_output.write(model_file.encode(transform))
                delivered = delivery.write(reader, transform, selected=selection)
            if selection:
                delivered.duplicates = survey.duplicates
        summary = self.summary(reader.source, delivered, transform, _warnings(survey, check))
        return replace(summary, check=check)

    def fit(self, method: str | None, options: FitOptions) -> Summary:
        check_options([method or DEFAULT_METHOD], options)
        with Outputs([self.input, *options.files()]) as outputs:
            output = outputs.file(self.output)
            with self.reading(outputs) as reader:
                transform, survey, check = fit_checked(
                    reader, method, options, will_reread=False, is_saved=True
                )
            output.write(model_file.encode(transform))
        delivered = Delivered("model", Shape(None, transform.output_dims), survey.duplicates)
        summary = self.summary(reader.source, delivered, transform, _warnings(survey, check))
        return replace(summary, check=check)

    def apply(self, model: str | None, write: WriteOptions, any_embedding: bool = False) -> Summary:
        """With no model, convert."""
        with Outputs([self.input, *filter(None, [model]), *write.files()]) as outputs:
            delivery = Delivery(outputs, self.input, self.output, write)
            transform = None if model is None else model_file.load(model)
            with self.reading(outputs) as reader:
                if transform and not any_embedding:
                    reader = guarded(reader, transform)
                delivered = delivery.write(reader, transform)
        return self.summary(reader.source, delivered, transform, [])

    @contextmanager
    def reading(self, outputs: Outputs) -> Iterator[Reader]:
        with passes.reading(self.input, self.read, self.progress) as reader:
            outputs.protect(reader.source.side_files)
            yield reader

    def summary(
        self,
        source: Embedding,
        delivered: Delivered,
        transform: Transform | None,
        warnings: list[str],
    ) -> Summary:
        return Summary(
            input=source.name,
            output=self.output,
            files=delivered.files or [self.output],
            format=source.format.name,
            output_format=delivered.format,
            rows=source.rows or 0,
            dimensions=source.shape.dims,
            output_rows=delivered.shape.rows,
            output_dimensions=delivered.shape.dims,
            dtype=delivered.shape.dtype,
            duplicates=len(delivered.duplicates.rows),
            missing=delivered.missing,
            escaped_keys=delivered.counts["escaped_keys"],
            notes=delivered.notes,
            method=transform.method if transform else None,
            settings=transform.settings if transform else {},
            seconds=round(time.perf_counter() - self.started, 3),
            warnings=[
                *source.warnings.values(),
                *delivered.duplicates.warnings(),
                *warnings,
            ],
        )


def _warnings(survey: Survey, check: Check | None) -> list[str]:
    if check and check.is_worse:
        return [*survey.warnings(), f"the result scores worse than the input ({check})"]
    return survey.warnings()
