"""`eval`: score files side by side, reading only the rows that the tasks use."""

from collections.abc import Sequence

from hsr_cli.evaluation.datasets.choice import TaskSource
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.scoreboard import Scoreboard
from hsr_cli.lexicon import bundled
from hsr_cli.options import FitOptions, ReadOptions
from hsr_cli.pipeline.reader import Progress, reading
from hsr_cli.pipeline.wanted_rows import read_table, want_rows
from hsr_cli.pipeline.words import read_first_words, read_language, warnings_on_keys
from hsr_cli.runtime.workers import computing


def evaluate_files(
    paths: Sequence[str],
    tasks: TaskSource,
    words: FitOptions,
    read: ReadOptions,
    progress: Progress | None,
) -> Scoreboard:
    """The tasks are in the first file's language, unless one is named."""
    language = bundled.language_named(words.language)
    evaluator, columns = None, []
    for path in paths:
        with reading(path, read, progress) as reader:
            source = reader.source
            first = read_first_words(reader, words, is_one_of_several=len(paths) > 1)
            advice = warnings_on_keys(reader, first)
            if evaluator is None:
                if language is None and (tasks.needs_language or first.spelling.has_dotless_i):
                    language = read_language(reader, first, FitOptions()).name
                evaluator = Evaluator(tasks.benchmarks(source.name, language), language)
            wanted = want_rows(reader, first.spelling, evaluator.texts, evaluator.first_rows)
            table = read_table(reader, wanted)
            for warning in [*reader.warnings(), *advice]:
                tasks.warn(f"{source.name}: {warning}.")
            columns.append(evaluator.original_column(path, path, table))
    assert evaluator is not None
    evaluator.require_scores(source.name, table, columns)
    with computing(read.threads):
        return evaluator.scoreboard(columns)
