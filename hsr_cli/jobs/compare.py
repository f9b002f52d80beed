"""`compare`: fit every method from one survey, score each, and write the winner if asked to."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from hsr_cli.errors import FitError, OptionError
from hsr_cli.evaluation.columns import ORIGINAL
from hsr_cli.evaluation.comparison import Comparison
from hsr_cli.evaluation.datasets.choice import TaskSource
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.report.examples import ROWS_FOR_NEIGHBOURS
from hsr_cli.evaluation.suites import PAPER_SUITES
from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.advice import plan_advice
from hsr_cli.jobs.entrants import Entrants
from hsr_cli.jobs.summary import Summary, summarise
from hsr_cli.methods import CORPUS_METHOD, DENOISING_METHODS, NO_DENOISING, check_options
from hsr_cli.model.file import encode_model
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import EXACT_DIGITS, FitOptions, ReadOptions, WriteOptions
from hsr_cli.pipeline.collectors.selection import Selection
from hsr_cli.pipeline.destination import OpenedOutput, as_keys_of, listed_words
from hsr_cli.pipeline.output_size import SAMPLE_ROWS
from hsr_cli.pipeline.plan import plan_methods
from hsr_cli.pipeline.reader import FileReader, Progress, reading
from hsr_cli.pipeline.survey import JobNeeds, run_survey
from hsr_cli.pipeline.wanted_rows import want_rows
from hsr_cli.pipeline.write import Written, write_table

_OF_THE_PAPER = ("sb", "hsr-mlp")  # They seldom gain, and every column makes the test stricter.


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
    check_options(methods, replace(options, language=None, columns=None))  # Tasks take these too.
    with Outputs([input, *tasks.files(), *options.files(), *files.write.files()]) as outputs:
        opened = OpenedOutput(outputs, input, files.output, files.write) if files.output else None
        model_file = outputs.file(files.model) if files.model else None
        page = outputs.file(files.report) if files.report else None
        with reading(input, read, progress) as reader:
            source = reader.source
            outputs.protect(source.side_files)
            destination = opened.destination(reader) if opened else None
            advise = partial(
                plan_advice, input, files.output, fit=options, read=read, write=files.write
            )
            advice = advise(reader)

            plan = plan_methods(reader, [m for m in methods if m != CORPUS_METHOD], options)
            language = plan.words.language.name
            spelling = plan.words.first.spelling
            evaluator = Evaluator(tasks.benchmarks(source.name, language), language)
            first_rows = max(
                evaluator.first_rows,
                ROWS_FOR_NEIGHBOURS if page else 0,
                SAMPLE_ROWS if sizes else 0,
            )
            wanted = want_rows(reader, spelling, evaluator.texts, first_rows)
            entrants = Entrants(evaluator, sizes, first_rows, dict(plan.ruled_out))
            is_written = bool(opened or model_file)

            if CORPUS_METHOD in methods:  # First, since the survey may use up a pipe.
                with entrants.ruling_out(CORPUS_METHOD):
                    words = reader.as_words()
                    if opened:
                        opened.destination(words)  # Its format may have no room for more words.
                    its_advice = advise(words).for_documents(tasks)
                    entrants.add_for_documents(tasks, its_advice, options, is_written=is_written)

            vocab = (
                destination.vocab if destination else as_keys_of(reader, listed_words(files.write))
            )
            job_needs = JobNeeds(wanted, vocab, is_saved=bool(model_file), is_written=bool(opened))
            evidence, survey = run_survey(reader, plan, job_needs)
            original = evaluator.original_column(source.name, ORIGINAL, survey.table)
            evaluator.require_scores(source.name, survey.table, [original])

            entrants.add_surveyed(evidence, survey.table, advice)
            del evidence  # Its rows can take more memory than all the rest.
            if not entrants.found and (candidates.methods or sizes):
                reasons = " ".join(dict.fromkeys(entrants.ruled_out.values()))
                raise FitError(f"no method that was asked for can run. {reasons}")

            board = evaluator.scoreboard(entrants.columns(original, advice, survey))
            warnings = [*reader.warnings(), *survey.warnings]
            comparison = Comparison(
                board, entrants.commands(), advice.input == "-", entrants.ruled_out, warnings
            )

            best = entrants.in_column(board.means.overall.winner)
            if sizes and is_written and not best:
                raise FitError(f"no method can give --dims. {entrants.ruled_out[NO_DENOISING]}")
            winner = best.model if best else None
            summary = None
            if opened:
                rows = best.advice.reader if best else reader
                written = _write(opened, rows, winner, survey.selection if rows is reader else None)
                summary = summarise(rows, outputs, written, winner, started, survey.warnings)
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
    if candidates.options.corpus is not None or tasks.own_searches:
        usual.append(CORPUS_METHOD)
    elif CORPUS_METHOD in candidates.methods:
        raise OptionError(f"--method {CORPUS_METHOD} needs --search, --texts or --corpus.")
    to_beat = [NO_DENOISING] if candidates.sizes else []
    return list(dict.fromkeys([*to_beat, *(candidates.methods or usual)]))


def _write(
    opened: OpenedOutput,
    reader: FileReader,
    model: FittedMethod | None,
    selection: Selection | None,
) -> Written:
    destination = opened.destination(reader)
    if model is None:
        destination = replace(destination, digits=EXACT_DIGITS)
    return write_table(reader, destination, model, selection)
