"""`compare`: fit every method from one survey, score each, and write the winner if asked to."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hsr_cli.errors import FitError
from hsr_cli.evaluation.comparison import ROWS_FOR_REPORT, Comparison
from hsr_cli.evaluation.datasets.choice import TaskSource
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.results import ORIGINAL, Column, Results
from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.summary import Summary, summarise
from hsr_cli.methods import check_options
from hsr_cli.model.file import encode_model
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import EXACT_DIGITS, FitOptions, ReadOptions, WriteOptions
from hsr_cli.pipeline.destination import OpenedOutput
from hsr_cli.pipeline.evidence import SurveyEvidence
from hsr_cli.pipeline.fit import fit_method
from hsr_cli.pipeline.plan import plan_methods
from hsr_cli.pipeline.reader import Progress, Reader, reading
from hsr_cli.pipeline.survey import Extras, run_survey
from hsr_cli.pipeline.wanted_rows import denoised_table, want_rows
from hsr_cli.pipeline.write import write_table
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.table import Table

_LARGE_TABLE = 100 << 20  # bytes. Each thread that scores holds a copy of its own.


@dataclass(frozen=True)
class Candidates:
    methods: Sequence[str]
    sizes: Sequence[int]  # for --dims, largest first
    options: FitOptions


@dataclass(frozen=True)
class WantedFiles:
    output: str | None
    write: WriteOptions
    model: str | None
    report: str | None


def compare_methods(
    input: str,
    candidates: Candidates,
    tasks: TaskSource,
    read: ReadOptions,
    files: WantedFiles,
    advise: Callable[[Comparison], str | None],
    progress: Progress | None,
) -> tuple[Comparison, Summary | None]:
    """`advise` gives the command that the report shows."""
    started = time.perf_counter()
    options = replace(candidates.options, dims=max(candidates.sizes, default=None))
    check_options(candidates.methods, replace(options, language=None))  # That picks tasks too.
    with Outputs([input, *tasks.files(), *options.files(), *files.write.files()]) as outputs:
        opened = OpenedOutput(outputs, input, files.output, files.write) if files.output else None
        model_file = outputs.file(files.model) if files.model else None
        page = outputs.file(files.report) if files.report else None
        with reading(input, read, progress) as reader:
            outputs.protect(reader.source.side_files)
            destination = opened.destination(reader) if opened else None

            plan = plan_methods(reader, candidates.methods, options)
            evaluator = Evaluator(tasks.benchmarks(reader.source.name, plan.words.language.name))
            first_rows = max(evaluator.first_rows, ROWS_FOR_REPORT if page else 0)
            texts = want_rows(reader, plan.words.first.spelling, evaluator.texts, first_rows)

            vocab = destination.vocab if destination else None
            extras = Extras(texts, vocab, bool(model_file), is_written=bool(destination))
            evidence, survey = run_survey(reader, plan, extras)

            original = _original_column(reader, evaluator, survey.table)
            models, ruled_out = _fit_all(evidence, candidates.sizes)
            del evidence  # Its rows can take more memory than all the rest.

            results = _score_all(reader, evaluator, survey.table, original, models)
            warnings = [*reader.warnings(), *survey.warnings]
            by_column = dict(enumerate(models.values(), 1))
            comparison = Comparison(results, survey.table, by_column, ruled_out, warnings)

            winner = comparison.chosen()
            if candidates.sizes and not winner and (destination or model_file):
                reasons = " ".join(dict.fromkeys(ruled_out.values()))
                raise FitError(f"no method can give --dims. {reasons}")
            summary = None
            if destination:
                destination = destination if winner else replace(destination, digits=EXACT_DIGITS)
                written = write_table(reader, destination, winner, survey.selection)
                summary = summarise(reader, outputs, written, winner, started, survey.warnings)
            if model_file:  # A script can then apply it whichever column wins.
                unchanging = FittedMethod(reader.source.dims, [], method=ORIGINAL)
                model_file.write(encode_model(winner or unchanging))
            if page:
                from hsr_cli.evaluation.report.page import render

                page.write(render(comparison, advise(comparison)))
    return comparison, summary


def _original_column(reader: Reader, evaluator: Evaluator, table: Table) -> Column:
    source = reader.source
    column = Column(source.name, ORIGINAL, ORIGINAL, source.dims, evaluator.scores(table))
    evaluator.require_scores(source.name, table, [column])
    return column


def _fit_all(
    evidence: SurveyEvidence, sizes: Sequence[int]
) -> tuple[dict[str, FittedMethod], dict[str, str]]:
    """Each method at each size, by its column's label; and why the other methods are ruled out."""
    models: dict[str, FittedMethod] = {}
    ruled_out = dict(evidence.plan.ruled_out)
    for method in evidence.plan.methods:
        try:
            model = fit_method(evidence, method)
        except FitError as error:
            ruled_out[method] = str(error)
            continue
        models |= {f"{method} {size}": model.narrowed(size) for size in sizes} or {method: model}
    return models, ruled_out


def _score_all(
    reader: Reader,
    evaluator: Evaluator,
    table: Table,
    original: Column,
    models: Mapping[str, FittedMethod],
) -> Results:
    def column(number: int, label: str) -> Column:
        model = models[label]
        scores = evaluator.scores(denoised_table(reader.source, table, model))
        if reader.progress:
            reader.progress("scoring", len(table.rows), number / len(models))
        return Column(reader.source.name, model.method, label, model.output_dims, scores)

    work = [evaluator.keyword_scores, *(partial(column, *each) for each in enumerate(models, 1))]
    threads = 1 if table.values.nbytes > _LARGE_TABLE else 2
    keywords, *columns = map_in_threads(lambda each: each(), work, threads)
    return Results(evaluator.benchmarks, [original, *columns], keywords)
