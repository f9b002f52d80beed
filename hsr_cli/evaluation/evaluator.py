"""Score files, or every method on one file, reading only the rows that the tasks use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from hsr_cli.errors import FitError, InputError
from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.datasets.choice import Choice, what_fits
from hsr_cli.evaluation.datasets.downloads import DataFolder
from hsr_cli.evaluation.results import ORIGINAL, Column, Results
from hsr_cli.evaluation.scores import Score, score
from hsr_cli.evaluation.suites import OWN_SUITE
from hsr_cli.evaluation.tasks.keywords import Keywords
from hsr_cli.evaluation.tasks.published import ANALOGY_WORDS, Analogies
from hsr_cli.lexicon.bundled import language_named
from hsr_cli.model.transform import Transform
from hsr_cli.options import FitOptions, ReadOptions
from hsr_cli.pipeline.collectors.rows import Duplicates
from hsr_cli.pipeline.reader import Progress, Reader, reading
from hsr_cli.pipeline.survey import Plan, naming
from hsr_cli.pipeline.wanted_rows import Gathering
from hsr_cli.pipeline.words import WordFacts
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.table import Table

_LARGE_TABLE = 100 << 20


@dataclass(frozen=True)
class Comparison:
    results: Results
    table: Table
    transforms: dict[int, Transform]  # by column
    ruled_out: dict[str, str]
    warnings: list[str]  # of the fit

    def chosen(self) -> Transform | None:
        """The winner. The original cannot stand in for a size that was asked for."""
        mean = self.results.mean()
        sized = [n for n, each in self.transforms.items() if each.projection is not None]
        best = max(sized, key=lambda n: mean.values[n] if mean.values else 0, default=0)
        return self.transforms.get(mean.winner or best)


@dataclass
class Evaluator:
    choice: Choice
    folder: DataFolder
    warn: Callable[[str], None]
    progress: Progress | None = None
    benchmarks: list[Benchmark] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._own = self.choice.own_benchmarks()  # A bad file is found before the slow work.

    def score_files(self, paths: Sequence[str], read: ReadOptions, language: str | None) -> Results:
        """The tasks are in the first file's language."""
        columns, named = [], language_named(language)
        for path in paths:
            with reading(path, read, self.progress) as reader:
                source, duplicates, facts = (
                    reader.source,
                    Duplicates(),
                    WordFacts(reader, FitOptions()),
                )
                gathering = self._gathering(reader, facts, named, 0)
                reader.scan(
                    f"reading {source.name}", [duplicates, gathering.collector], will_reread=False
                )
                table = gathering.table()
            for warning in *source.warnings.values(), *duplicates.warnings():
                self.warn(f"{source.name}: {warning}.")
            columns.append(Column(path, ORIGINAL, path, source.shape.dims, self._scores(table)))
        self._require_scores(source.name, table, columns)
        return Results(self.benchmarks, columns, self._keyword_scores())

    def compare_methods(
        self,
        reader: Reader,
        methods: Sequence[str],
        options: FitOptions,
        sizes: Sequence[int],
        *,
        first_rows: int,
        will_reread: bool,
        is_saved: bool,
    ) -> Comparison:
        """Each method at each of the `sizes`. The table will start with the file's `first_rows`."""
        source, transforms = reader.source, dict[str, Transform]()
        with naming(source.name):
            plan = Plan(reader, replace(options, dims=max(sizes, default=None)), methods)
            gathering = self._gathering(reader, plan.facts, None, first_rows)
        survey = plan.collect(
            will_reread=will_reread, is_saved=is_saved, others=[gathering.collector]
        )
        table, ruled_out = gathering.table(), plan.ruled_out
        original = Column(source.name, ORIGINAL, ORIGINAL, source.shape.dims, self._scores(table))
        self._require_scores(source.name, table, [original])
        for method in plan.methods:
            try:
                fitted = survey.fit(method)
            except FitError as error:
                ruled_out[method] = str(error)
                continue
            transforms |= {f"{method} {size}": fitted.narrowed(size) for size in sizes} or {
                method: fitted
            }

        def column(label: str) -> Column:
            fitted = transforms[label]
            scores = self._scores(table.after(fitted))
            if self.progress:
                done = 1 + list(transforms).index(label)
                self.progress("scoring", len(table.rows), done / len(transforms))
            return Column(source.name, fitted.method, label, fitted.output_dims, scores)

        # Each thread holds a table of its own.
        threads = 1 if table.values.nbytes > _LARGE_TABLE else 2
        work = [self._keyword_scores, *(partial(column, label) for label in transforms)]
        keywords, *columns = map_in_threads(lambda each: each(), work, threads)
        found = [*source.warnings.values(), *survey.duplicates.warnings(), *survey.warnings()]
        results = Results(self.benchmarks, [original, *columns], keywords)
        return Comparison(results, table, dict(enumerate(transforms.values(), 1)), ruled_out, found)

    def _gathering(
        self, reader: Reader, facts: WordFacts, named: str | None, first_rows: int
    ) -> Gathering:
        if not self.benchmarks:
            name, choice = reader.source.name, self.choice
            language = named or (facts.language if choice.published_suites() else None)
            self.benchmarks = (
                choice.published_benchmarks(name, language, self.folder, self.warn) + self._own
            )
            if language is None and choice.published_suites():
                self.warn(
                    f"{name}: its language is unclear, so the tasks are English. {what_fits(None)}"
                )
        tasks = [benchmark.task for benchmark in self.benchmarks if benchmark.task]
        if any(isinstance(task, Analogies) for task in tasks):
            first_rows = max(first_rows, ANALOGY_WORDS)
        return Gathering(reader, facts.spelling, {task.texts: None for task in tasks}, first_rows)

    def _scores(self, table: Table) -> list[Score]:
        return [score(benchmark, table) for benchmark in self.benchmarks]

    def _keyword_scores(self) -> dict[int, Score]:
        return {
            place: score(benchmark, Keywords())
            for place, benchmark in enumerate(self.benchmarks)
            if benchmark.task and benchmark.task.has_keyword_baseline
        }

    def _require_scores(self, name: str, table: Table, columns: list[Column]) -> None:
        """One task of a published suite may go unscored, as long as some other task has a score."""
        has_score = [
            any(c.scores[n].value is not None for c in columns) for n in range(len(self.benchmarks))
        ]
        for place, benchmark in enumerate(self.benchmarks):
            is_needed = benchmark.suite == OWN_SUITE or not any(has_score)
            if benchmark.task and is_needed and not has_score[place]:
                unknown = table.lookups[benchmark.task.texts].unknown
                missing = ", ".join(repr(word[:40]) for word, _ in unknown.most_common(5))
                raise InputError(
                    f"{benchmark.name} cannot be scored: {columns[-1].scores[place].note}."
                    + f" {name} lacks words such as {missing}." * bool(missing)
                )
