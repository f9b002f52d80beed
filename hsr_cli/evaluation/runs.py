"""Score files, or every method on one file, reading only the rows that the tasks use."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hsr_cli.block import key_bytes
from hsr_cli.errors import FitError
from hsr_cli.evaluation.catalogue import Benchmark
from hsr_cli.evaluation.results import ORIGINAL, Column, Results, score_all
from hsr_cli.evaluation.table import Table
from hsr_cli.evaluation.tasks import ANALOGY_WORDS, Analogies
from hsr_cli.options import FitOptions, ReadOptions
from hsr_cli.pipeline.collectors import Duplicates, ListedRows
from hsr_cli.pipeline.passes import Progress, reading
from hsr_cli.pipeline.survey import Plan
from hsr_cli.transform import Transform


@dataclass(frozen=True)
class Comparison:
    results: Results
    table: Table
    transforms: dict[str, Transform]
    ruled_out: dict[str, str]


@dataclass
class Evaluator:
    benchmarks: list[Benchmark]
    read: ReadOptions
    progress: Progress | None = None
    warnings: dict[str, list[str]] = field(default_factory=dict)  # by file

    def score_files(self, paths: Sequence[str]) -> Results:
        columns = []
        for path in paths:
            rows, duplicates = self._wanted_rows(0), Duplicates()
            with reading(path, self.read, self.progress) as reader:
                source = reader.source
                reader.scan(f"reading {source.name}", [duplicates, rows], will_reread=False)
                scores = score_all(self.benchmarks, Table.of(rows.block(source.shape.dims)))
            self.warnings[source.name] = [*source.warnings.values(), *duplicates.warnings()]
            columns.append(Column(path, ORIGINAL, path, scores))
        return Results(self.benchmarks, columns)

    def compare_methods(
        self, path: str, methods: Sequence[str], options: FitOptions, first_rows: int
    ) -> Comparison:
        """The table will start with the file's `first_rows`."""
        rows, transforms = self._wanted_rows(first_rows), {}
        with reading(path, self.read, self.progress) as reader:
            source, plan = reader.source, Plan(reader, options, methods)
            survey, ruled_out = plan.collect(will_reread=False, others=[rows]), plan.ruled_out
            table = Table.of(rows.block(source.shape.dims))
            columns = [Column(path, ORIGINAL, ORIGINAL, score_all(self.benchmarks, table))]
            for done, method in enumerate(plan.methods):
                if self.progress:
                    self.progress("scoring", len(table.rows), done / len(methods))
                try:
                    transforms[method] = survey.fit(method)
                except FitError as error:
                    ruled_out[method] = str(error)
                    continue
                scores = score_all(self.benchmarks, table.after(transforms[method]))
                columns.append(Column(path, method, method, scores))
        found = [*source.warnings.values(), *survey.duplicates.warnings(), *survey.warnings()]
        self.warnings[source.name] = found
        return Comparison(Results(self.benchmarks, columns), table, transforms, ruled_out)

    def _wanted_rows(self, first_rows: int) -> ListedRows:
        tasks = [benchmark.task for benchmark in self.benchmarks if benchmark.task]
        if any(isinstance(task, Analogies) for task in tasks):
            first_rows = max(first_rows, ANALOGY_WORDS)
        return ListedRows(
            map(key_bytes, set().union(*(task.words() for task in tasks))), first_rows
        )
