"""The fitted methods that `compare` scores: each at each size, with the way to write it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from hsr_cli.errors import FitError, OptionError
from hsr_cli.evaluation.columns import Column
from hsr_cli.evaluation.datasets.choice import TaskSource
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.leaks import without_queries
from hsr_cli.jobs.advice import Advice
from hsr_cli.methods import CORPUS_METHOD, NO_DENOISING
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.corpus import corpus_documents
from hsr_cli.pipeline.evidence import SurveyEvidence
from hsr_cli.pipeline.fit import fit_method
from hsr_cli.pipeline.output_size import output_bytes, output_rows
from hsr_cli.pipeline.plan import plan_method
from hsr_cli.pipeline.survey import JobNeeds, Survey, run_survey
from hsr_cli.pipeline.wanted_rows import denoised_table, want_rows
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.table import Table

_LARGE_TABLE = 100 << 20  # bytes. Each thread that scores holds a copy of its own.


@dataclass(frozen=True)
class Entrant:
    """A method at one size, which becomes a column."""

    model: FittedMethod  # what is written if it wins
    make_table: Callable[[], Table]
    advice: Advice

    @property
    def label(self) -> str:
        model = self.model
        return f"{model.method} {model.output_dims}" if model.is_projected else model.method


@dataclass
class Entrants:
    evaluator: Evaluator
    sizes: Sequence[int]
    first_rows: int  # of the file, that each table starts with
    ruled_out: dict[str, str]  # methods, and why
    found: list[Entrant] = field(default_factory=list)

    @contextmanager
    def ruling_out(self, method: str) -> Iterator[None]:
        """A method that cannot run leaves its reason, and stops no other."""
        try:
            yield
        except (FitError, OptionError) as error:
            self.ruled_out[method] = str(error)

    def add_surveyed(self, evidence: SurveyEvidence, table: Table, advice: Advice) -> None:
        """Before any that were fitted to documents."""
        surveyed = []
        for method in evidence.plan.methods:
            with self.ruling_out(method):
                widest = fit_method(evidence, method)
                for model in list(map(widest.narrowed, self.sizes)) or [widest]:
                    make_table = partial(denoised_table, advice.reader.source, table, model)
                    surveyed.append(Entrant(model, make_table, advice))
        self.found[:0] = surveyed

    def add_for_documents(
        self, tasks: TaskSource, advice: Advice, options: FitOptions, *, is_written: bool
    ) -> None:
        """Fitted to --corpus, or else to the documents of the tasks, in passes of its own.

        The fit that is scored sees no query, and the one that is written sees the whole documents.
        """
        searches = tasks.own_searches
        if options.corpus is None:
            documents = [text for search in searches for text in search.halved or search.documents]
        else:
            documents = list(corpus_documents(options)[1])
        unasked = without_queries(documents, searches)

        fit = partial(self._fit_to_documents, advice, is_saved=is_written)
        sizes: list[int | None] = [*self.sizes] or [None]
        for size in sizes:  # It learns at the size that it is to have.
            entrant = fit(replace(options, corpus=unasked, dims=size))
            if is_written and unasked != documents:
                whole = fit(replace(options, corpus=documents, dims=size))
                entrant = replace(entrant, model=whole.model)
            self.found.append(entrant)

    def _fit_to_documents(self, advice: Advice, options: FitOptions, *, is_saved: bool) -> Entrant:
        reader = advice.reader
        plan = plan_method(reader, CORPUS_METHOD, options)
        texts = want_rows(reader, plan.words.first.spelling, self.evaluator.texts, self.first_rows)
        job_needs = JobNeeds(texts, is_saved=is_saved, is_written=True)
        evidence, survey = run_survey(reader, plan, job_needs)
        model = fit_method(evidence, CORPUS_METHOD)
        return Entrant(model, partial(texts.table_with_added, survey.table, model), advice)

    def in_column(self, place: int) -> Entrant | None:
        """The original is column 0."""
        return self.found[place - 1] if place else None

    def commands(self) -> dict[int, str]:
        """By column."""
        return {place: each.advice.command(each.model) for place, each in enumerate(self.found, 1)}

    def columns(self, original: Column, of_original: Advice, survey: Survey) -> list[Column]:
        """Score each entrant. With --dims, its rival is the method none at its size."""
        reader = of_original.reader
        rival_at_size = {
            entrant.model.output_dims: place
            for place, entrant in enumerate(self.found, 1)
            if entrant.model.method == NO_DENOISING
        }

        def megabytes(advice: Advice, model: FittedMethod | None) -> float | None:
            if not self.sizes:
                return None
            rows = output_rows(advice.reader, advice.kind, model, survey.selection)
            return output_bytes(advice.reader, advice.kind, model, survey.table.block, rows) / 1e6

        def column(number: int) -> Column:
            entrant = self.found[number]
            scores = self.evaluator.scores(entrant.make_table())
            if reader.progress:
                reader.progress("scoring", len(survey.table.rows), (number + 1) / len(self.found))
            return Column(
                embedding=original.embedding,
                method=entrant.model.method,
                label=entrant.label,
                dimensions=entrant.model.output_dims,
                scores=scores,
                make_table=entrant.make_table,
                rival=rival_at_size.get(entrant.model.output_dims, 0),
                megabytes=megabytes(entrant.advice, entrant.model),
            )

        threads = 1 if survey.table.values.nbytes > _LARGE_TABLE else 2
        scored = map_in_threads(column, range(len(self.found)), threads)
        return [replace(original, megabytes=megabytes(of_original, None)), *scored]
