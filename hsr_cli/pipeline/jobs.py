"""The jobs on files, as both the command line and the Python API run them.

Each opens its outputs first, so that one that cannot be written is found before the work.
"""

import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from hsr_cli.formats import Format
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.writing import Target, formats_named, open_writer, output_format
from hsr_cli.io.output import Output, refuse_overwriting
from hsr_cli.limits import MAX_ROWS
from hsr_cli.methods import check_options
from hsr_cli.options import FitOptions, ReadOptions, WriteOptions
from hsr_cli.pipeline import model_file
from hsr_cli.pipeline.collectors import Duplicates
from hsr_cli.pipeline.passes import Progress, Reader, reading
from hsr_cli.pipeline.rewriting import Rewriting, shape_after
from hsr_cli.pipeline.steps import steps_of
from hsr_cli.pipeline.survey import fit_method
from hsr_cli.transform import Settings, Transform


@dataclass(frozen=True)
class Summary:
    """What a job did. `settings` are the fitted method's, such as alpha and stop_words."""

    input: str
    output: str
    format: str
    output_format: str
    rows: int
    dimensions: int
    duplicates: int
    method: str | None
    settings: Settings
    seconds: float
    warnings: list[str]


@dataclass(frozen=True)
class Job:
    input: str
    output: str
    read: ReadOptions
    progress: Progress | None = None
    started: float = field(default_factory=time.perf_counter)

    def denoise(
        self, method: str, options: FitOptions, write: WriteOptions, model: str | None = None
    ) -> Summary:
        check_options([method], options)
        named = formats_named(self.input, self.output, write.to)
        refuse_overwriting([self.output, *filter(None, [model])], [self.input, *options.files()])
        with ExitStack() as stack:
            model_output = model and stack.enter_context(Output(model))
            output = stack.enter_context(Output(self.output))
            reader = stack.enter_context(reading(self.input, self.read, self.progress))
            transform, survey = fit_method(reader, method, options, will_reread=True)
            if model_output:
                model_output.write(model_file.encode(transform))
            format, duplicates = self._write(reader, transform, output, named, write)
        return self._summary(reader.source, format, transform, duplicates, survey.warnings())

    def fit(self, method: str, options: FitOptions) -> Summary:
        check_options([method], options)
        refuse_overwriting([self.output], [self.input, *options.files()])
        with Output(self.output) as output, reading(self.input, self.read, self.progress) as reader:
            transform, survey = fit_method(reader, method, options, will_reread=False)
            output.write(model_file.encode(transform))
        return self._summary(
            reader.source, "model", transform, survey.duplicates, survey.warnings()
        )

    def apply(self, model: str | None, write: WriteOptions) -> Summary:
        """With no model, convert."""
        named = formats_named(self.input, self.output, write.to)
        refuse_overwriting([self.output], [self.input, *filter(None, [model])])
        transform = None if model is None else model_file.load(model)
        with Output(self.output) as output, reading(self.input, self.read, self.progress) as reader:
            format, duplicates = self._write(reader, transform, output, named, write)
        return self._summary(reader.source, format, transform, duplicates, [])

    def _write(
        self,
        reader: Reader,
        transform: Transform | None,
        output: Output,
        named: list[Format],
        write: WriteOptions,
    ) -> tuple[str, Duplicates]:
        source = reader.source
        format, steps = output_format(source, named), steps_of(source.name, transform)
        shape = shape_after(steps, source.shape)
        rows = source.rows or min(source.shape.rows or 0, source.limit or MAX_ROWS)
        if source.rows is None and format.states_rows:
            # A header's count can be mended in a file, but not once it is down a pipe.
            # Only `apply` takes that risk, to keep its promise not to copy a piped input.
            is_risky = output.is_stream and not (source.is_pipe and transform)
            if not rows or is_risky:
                rows = reader.scan("counting", [], will_reread=True)
        writer = open_writer(
            format, Target(output, replace(shape, rows=rows), write.digits, source)
        )
        duplicates = Duplicates()
        collectors = Rewriting(steps, writer), duplicates
        writer.finish(reader.scan("writing", collectors, will_reread=False))
        return format.name, duplicates

    def _summary(
        self,
        source: Embedding,
        output_format: str,
        transform: Transform | None,
        duplicates: Duplicates,
        warnings: list[str],
    ) -> Summary:
        return Summary(
            input=source.name,
            output=self.output,
            format=source.format.name,
            output_format=output_format,
            rows=source.rows or 0,
            dimensions=source.shape.dims,
            duplicates=len(duplicates.rows),
            method=transform.method if transform else None,
            settings=transform.settings if transform else {},
            seconds=round(time.perf_counter() - self.started, 3),
            warnings=[*source.warnings.values(), *duplicates.warnings(), *warnings],
        )
