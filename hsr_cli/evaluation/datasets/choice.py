"""Which tasks to score: the suites in the file's language, and the user's own files."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hsr_cli.errors import InputError, OptionError
from hsr_cli.evaluation.datasets import own_data
from hsr_cli.evaluation.datasets.catalogue import Benchmark, languages_of, load_suite
from hsr_cli.evaluation.datasets.downloads import DataFolder
from hsr_cli.evaluation.datasets.own_tasks import read_task
from hsr_cli.evaluation.suites import DEFAULT_SUITES, OWN_SUITE, SUITES, expand
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.evaluation.tasks.task import Task


@dataclass(frozen=True)
class TaskOptions:
    suites: Sequence[str] = ()
    task_files: Sequence[str] = ()
    search_files: Sequence[str] = ()
    label_files: Sequence[str] = ()
    text_files: Sequence[str] = ()
    columns: Sequence[str] | None = None
    cased: bool = False

    def __post_init__(self) -> None:
        if self.columns and not self.files():
            raise OptionError("--columns applies to --task, --search, --labels and --texts.")

    def files(self) -> list[str]:
        return [*self.task_files, *self.search_files, *self.label_files, *self.text_files]

    def own_benchmarks(self) -> list[Benchmark]:
        found: dict[str, Benchmark] = {}
        for path, suffix, work, task in self._own_tasks():
            file = self._name_of(path)
            name = file + suffix
            found[name + work] = Benchmark(OWN_SUITE, name, task, work=work, file=file)
        return list(found.values())

    def _name_of(self, path: str) -> str:
        """The whole path where another file has the same name."""
        names = {each: os.path.basename(os.path.abspath(each)) for each in self.files()}
        return names[path] if list(names.values()).count(names[path]) == 1 else path

    def _own_tasks(self) -> Iterator[tuple[str, str, str, Task]]:
        for path in self.task_files:
            yield path, "", "scoring your pairs", read_task(path, self.columns, self.cased)
        for path in self.search_files:
            yield path, "", "searching your documents", own_data.read_search(path, self.columns)
        for path in self.label_files:
            folds = own_data.read_labels(path, self.columns)
            yield path, ", nearest", "labelling your texts by their nearest neighbour", folds
            regression = folds.with_regression()
            yield path, ", logistic", "labelling your texts with a classifier", regression
        for path in self.text_files:
            halves = own_data.read_texts(path, self.columns)
            yield path, "", "matching the halves of your texts", halves

    def published_suites(self) -> list[str]:
        return expand(self.suites or ([] if self.files() else DEFAULT_SUITES))


class TaskSource:
    def __init__(
        self, options: TaskOptions, folder: DataFolder, warn: Callable[[str], None]
    ) -> None:
        """The user's files are read at once, so that a bad one is found before the slow work."""
        self.warn = warn
        self.files = options.files
        self.suites = options.published_suites()
        # BM25 needs it too, for its stems and stop words.
        self.needs_language = bool(self.suites or options.search_files or options.text_files)
        self.options = options
        self._folder = folder
        self._own = options.own_benchmarks()
        self.own_searches = [each.task for each in self._own if isinstance(each.task, Search)]

    def benchmarks(self, name: str, language: str | None) -> list[Benchmark]:
        """For the file of this name. One whose language cannot be told is taken for English."""
        published = self._published(name, language or "english")
        if language is None and self.suites:
            self.warn(
                f"{name}: its language is unclear, so the tasks are English. {_what_fits(None)}"
            )
        return published + self._own

    def _published(self, name: str, spoken: str) -> list[Benchmark]:
        suites = self.options.published_suites()
        benchmarks = [
            each
            for suite in suites
            for each in load_suite(suite, spoken, self.options.cased, self._folder)
        ]
        if lacking := [suite for suite in suites if spoken not in languages_of(suite)]:
            verb = "has" if len(lacking) == 1 else "have"
            message = (
                f"{name}: {' and '.join(lacking)} {verb} nothing in {spoken}. {_what_fits(spoken)}"
            )
            if not benchmarks and not self.files():
                raise InputError(message)
            self.warn(message)
        missing: dict[str, list[str]] = {}
        for benchmark in benchmarks:
            if benchmark.remedy:
                missing.setdefault(benchmark.remedy, []).append(benchmark.name)
        if missing and not self.files() and not any(benchmark.task for benchmark in benchmarks):
            raise InputError("\n  ".join(["every task's data is missing:", *missing]))
        for remedy, names in missing.items():
            others = f" and {len(names) - 1} more" if len(names) > 1 else ""
            self.warn(f"data missing for {names[0]}{others}:\n  {remedy}")
        return benchmarks


def _what_fits(language: str | None) -> str:
    own = "--texts FILE with documents of your own"
    if language is None:
        return (
            f"If it is not English, name its --language with --suite stsb or search, or use {own}."
        )
    suites = [f"--suite {suite}" for suite in SUITES if language in languages_of(suite)]
    return f"Use {' '.join(suites)}, or {own}." if suites else f"Use {own}."
