"""The fitted methods that `compare` scores: each at each size, with the way to write it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from hsr_cli.errors import FitError
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.jobs.advice import Advice
from hsr_cli.methods import CORPUS_METHOD
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.corpus import corpus_documents
from hsr_cli.pipeline.evidence import SurveyEvidence
from hsr_cli.pipeline.fit import fit_method
from hsr_cli.pipeline.plan import plan_method
from hsr_cli.pipeline.survey import Extras, run_survey
from hsr_cli.pipeline.wanted_rows import denoised_table, want_rows
from hsr_cli.texts.table import Table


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

    def add_surveyed(self, evidence: SurveyEvidence, table: Table, advice: Advice) -> None:
        """Before any that were fitted to documents."""
        surveyed = []
        for method in evidence.plan.methods:
            try:
                widest = fit_method(evidence, method)
            except FitError as error:
                self.ruled_out[method] = str(error)
                continue
            for model in list(map(widest.narrowed, self.sizes)) or [widest]:
                make_table = partial(denoised_table, advice.reader.source, table, model)
                surveyed.append(Entrant(model, make_table, advice))
        self.found[:0] = surveyed

    def add_for_documents(
        self, searches: Sequence[Search], advice: Advice, options: FitOptions, *, is_written: bool
    ) -> None:
        """Fitted to --corpus, or else to the documents of `searches`, in passes of its own.

        Where first halves are the queries, the fit that is scored sees only second halves.
        """
        if options.corpus is None:
            documents = [text for search in searches for text in search.halved or search.documents]
        else:
            documents = list(corpus_documents(options)[1])
        second_half = {whole: half for search in searches for whole, half in search.halved.items()}
        unasked = [second_half.get(text, text) for text in documents]

        fit = partial(self._fit_to_documents, advice, is_saved=is_written)
        sizes: list[int | None] = [*self.sizes] or [None]
        for size in sizes:  # It learns at the size that it is to have.
            entrant = fit(replace(options, corpus=unasked, dims=size))
            if is_written and second_half:
                whole = fit(replace(options, corpus=documents, dims=size))
                entrant = replace(entrant, model=whole.model)
            self.found.append(entrant)

    def _fit_to_documents(self, advice: Advice, options: FitOptions, *, is_saved: bool) -> Entrant:
        reader = advice.reader
        plan = plan_method(reader, CORPUS_METHOD, options)
        texts = want_rows(reader, plan.words.first.spelling, self.evaluator.texts, self.first_rows)
        wishes = Extras(texts, is_saved=is_saved, is_written=True)
        evidence, survey = run_survey(reader, plan, wishes)
        model = fit_method(evidence, CORPUS_METHOD)
        return Entrant(model, partial(texts.table_with_added, survey.table, model), advice)
