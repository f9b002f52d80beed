"""`compare`: fit every method from one survey, score each, and write the winner if asked to."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hsr_cli.errors import FitError
from hsr_cli.evaluation.columns import ORIGINAL, Column, Tables
from hsr_cli.evaluation.comparison import Comparison
from hsr_cli.evaluation.datasets.choice import TaskSource
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.report.examples import ROWS_FOR_NEIGHBOURS
from hsr_cli.evaluation.suites import PAPER_SUITES
from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.advice import plan_advice
from hsr_cli.jobs.summary import Summary, summarise
from hsr_cli.methods import DENOISING_METHODS, NO_DENOISING, check_options
from hsr_cli.model.file import encode_model
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import EXACT_DIGITS, FitOptions, ReadOptions, WriteOptions
from hsr_cli.pipeline.destination import OpenedOutput, OutputKind, listed_words
from hsr_cli.pipeline.evidence import SurveyEvidence
from hsr_cli.pipeline.fit import fit_method
from hsr_cli.pipeline.output_size import SAMPLE_ROWS, output_bytes, output_rows
from hsr_cli.pipeline.plan import plan_methods
from hsr_cli.pipeline.reader import FileReader, Progress, Reader, reading
from hsr_cli.pipeline.survey import Extras, Survey, run_survey
from hsr_cli.pipeline.wanted_rows import denoised_table, want_rows
from hsr_cli.pipeline.write import write_table
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.table import Table

_OF_THE_PAPER = ("sb", "hsr-mlp")  # They seldom gain, and every column makes the test stricter.
_LARGE_TABLE = 100 << 20  # bytes. Each thread that scores holds a copy of its own.


@dataclass(frozen=True)
class Candidates:
    methods: Sequence[str]  # as named; with none, the usual ones
    sizes: Sequence[int]  # for --dims, largest first
    options: FitOptions


@dataclass(frozen=True)
class WantedFiles:
    output: str | None
    write: WriteOptions
    model: str | None
    report: str | None


@dataclass(frozen=True)
class Entrant:
    """A method at one size, which becomes a column."""

    model: FittedMethod  # what is written if it wins
    make_tables: Callable[[], Tables]  # It has no score on a task that they lack.

    @property
    def label(self) -> str:
        model = self.model
        return f"{model.method} {model.output_dims}" if model.is_projected else model.method


def compare_methods(
    input: str,
    candidates: Candidates,
    tasks: TaskSource,
    read: ReadOptions,
    files: WantedFiles,
    progress: Progress | None,
) -> tuple[Comparison, Summary | None]:
    started = time.perf_counter()
    sizes = candidates.sizes
    methods = _methods_to_try(candidates, tasks)
    options = replace(candidates.options, dims=max(sizes, default=None))
    check_options(methods, replace(options, language=None))  # That picks tasks too.
    with Outputs([input, *tasks.files(), *options.files(), *files.write.files()]) as outputs:
        opened = OpenedOutput(outputs, input, files.output, files.write) if files.output else None
        model_file = outputs.file(files.model) if files.model else None
        page = outputs.file(files.report) if files.report else None
        with reading(input, read, progress) as reader:
            source = reader.source
            outputs.protect(source.side_files)
            destination = opened.destination(reader) if opened else None
            advice = plan_advice(input, files.output, reader, options, read, files.write)

            plan = plan_methods(reader, methods, options)
            language = plan.words.language.name
            spelling = plan.words.first.spelling
            evaluator = Evaluator(tasks.benchmarks(source.name, language), language)
            first_rows = max(
                evaluator.first_rows,
                ROWS_FOR_NEIGHBOURS if page else 0,
                SAMPLE_ROWS if sizes else 0,
            )
            texts = want_rows(reader, spelling, evaluator.texts, first_rows)

            vocab = destination.vocab if destination else listed_words(files.write)
            extras = Extras(texts, vocab, bool(model_file), is_written=bool(destination))
            evidence, survey = run_survey(reader, plan, extras)

            original = _original_column(reader, evaluator, survey.table)
            models, ruled_out = _fit_all(evidence, sizes)
            del evidence  # Its rows can take more memory than all the rest.

            entrants = [_entrant(reader, evaluator, survey.table, model) for model in models]
            columns = [original, *_score_all(reader, evaluator, survey.table, entrants)]
            by_column = {place: entrant.model for place, entrant in enumerate(entrants, 1)}
            if sizes:
                columns = _with_megabytes(columns, by_column, reader, advice.kind, survey)
            board = evaluator.scoreboard(columns)

            commands = {place: advice.command(model) for place, model in by_column.items()}
            warnings = [*reader.warnings(), *survey.warnings]
            comparison = Comparison(board, commands, advice.input == "-", ruled_out, warnings)

            winner = by_column.get(board.means.overall.winner)
            if sizes and not winner and (destination or model_file):
                reasons = " ".join(dict.fromkeys(ruled_out.values()))
                raise FitError(f"no method can give --dims. {reasons}")
            summary = None
            if destination:
                destination = destination if winner else replace(destination, digits=EXACT_DIGITS)
                written = write_table(reader, destination, winner, survey.selection)
                summary = summarise(reader, outputs, written, winner, started, survey.warnings)
            if model_file:  # A script can then apply it whichever column wins.
                unchanging = FittedMethod(source.dims, [], method=ORIGINAL)
                model_file.write(encode_model(winner or unchanging))
            if page:
                from hsr_cli.evaluation.report.page import render

                page.write(render(comparison, spelling, language))
    return comparison, summary


def _methods_to_try(candidates: Candidates, tasks: TaskSource) -> list[str]:
    has_paper_suite = any(suite in PAPER_SUITES for suite in tasks.suites)
    usual = [name for name in DENOISING_METHODS if has_paper_suite or name not in _OF_THE_PAPER]
    to_beat = [NO_DENOISING] if candidates.sizes else []
    return list(dict.fromkeys([*to_beat, *(candidates.methods or usual)]))


def _original_column(reader: Reader, evaluator: Evaluator, table: Table) -> Column:
    source = reader.source
    make_tables = partial(evaluator.for_every_task, table)
    scores = evaluator.scores(make_tables())
    column = Column(source.name, ORIGINAL, ORIGINAL, source.dims, scores, make_tables)
    evaluator.require_scores(source.name, table, [column])
    return column


def _fit_all(
    evidence: SurveyEvidence, sizes: Sequence[int]
) -> tuple[list[FittedMethod], dict[str, str]]:
    """Each method at each size; and why the other methods are ruled out."""
    models = []
    ruled_out = dict(evidence.plan.ruled_out)
    for method in evidence.plan.methods:
        try:
            model = fit_method(evidence, method)
        except FitError as error:
            ruled_out[method] = str(error)
            continue
        models += [model.narrowed(size) for size in sizes] or [model]
    return models, ruled_out


def _entrant(reader: Reader, evaluator: Evaluator, table: Table, model: FittedMethod) -> Entrant:
    """With one table for every task."""
    return Entrant(
        model, lambda: evaluator.for_every_task(denoised_table(reader.source, table, model))
    )


def _score_all(
    reader: Reader, evaluator: Evaluator, table: Table, entrants: Sequence[Entrant]
) -> list[Column]:
    """They follow the original, which is column 0."""
    rival_at_size = {
        entrant.model.output_dims: place
        for place, entrant in enumerate(entrants, 1)
        if entrant.model.method == NO_DENOISING
    }

    def column(number: int) -> Column:
        entrant = entrants[number]
        scores = evaluator.scores(entrant.make_tables())
        if reader.progress:
            reader.progress("scoring", len(table.rows), (number + 1) / len(entrants))
        return Column(
            embedding=reader.source.name,
            method=entrant.model.method,
            label=entrant.label,
            dimensions=entrant.model.output_dims,
            scores=scores,
            make_tables=entrant.make_tables,
            rival=rival_at_size.get(entrant.model.output_dims, 0),
        )

    threads = 1 if table.values.nbytes > _LARGE_TABLE else 2
    return map_in_threads(column, range(len(entrants)), threads)


def _with_megabytes(
    columns: Sequence[Column],
    models: dict[int, FittedMethod],
    reader: FileReader,
    kind: OutputKind,
    survey: Survey,
) -> list[Column]:
    rows = output_rows(reader, kind, survey.selection)
    sized = []
    for place, column in enumerate(columns):
        size = output_bytes(reader, kind, models.get(place), survey.table.block, rows)
        sized.append(replace(column, megabytes=size / 1e6))
    return sized
