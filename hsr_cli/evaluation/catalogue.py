"""Every published task: its suite, its files, its reader and whose work it is."""

import csv
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hsr_cli.errors import InputError
from hsr_cli.evaluation import readers
from hsr_cli.evaluation.downloads import GENSIM, DataFolder, Unavailable
from hsr_cli.evaluation.own_tasks import read_task
from hsr_cli.evaluation.suites import DEFAULT_SUITE, OWN_SUITE, expand
from hsr_cli.evaluation.tasks import Task

# (files, cased) to the task
Read = Callable[[Sequence[Path], bool], Task]


@dataclass(frozen=True)
class Entry:
    suite: str
    name: str
    files: Sequence[str]
    read: Read
    credit: str
    group: str | None = None  # has a mean of its own


@dataclass(frozen=True)
class Benchmark:
    """A task that was asked for, or why it cannot be had."""

    suite: str
    name: str
    task: Task | None
    group: str | None = None
    remedy: str | None = None


_WORD_SETS = {
    "RG65": ("RG-65", "Rubenstein and Goodenough 1965"),
    "WordSim-353": ("WS-353-ALL", "Finkelstein et al. 2002"),
    "RW": ("RW-STANFORD", "Luong, Socher and Manning 2013"),
    "MEN": ("MEN-TR-3k", "Bruni, Tran and Baroni 2014"),
    "MTurk": ("MTurk-287", "Radinsky et al. 2011"),
    "SimLex-999": ("SIMLEX-999", "Hill, Reichart and Korhonen 2015"),
    "SimVerb-3500": ("SimVerb-3500", "Gerz et al. 2016"),
}
_STS = {
    "2012": "MSRpar MSRvid surprise.OnWN SMTeuroparl surprise.SMTnews",
    "2013": "FNWN OnWN headlines",
    "2014": "OnWN deft-forum deft-news headlines tweet-news images",
    "2015": "answers-forums answers-students belief headlines images",
    "2016": "answer-answer headlines plagiarism postediting question-question",
    "2017": "track5.en-en",
}
_STS_FILES = [f"stsbenchmark/sts-{part}.csv" for part in ("train", "dev", "test", "other", "mt")]
_STS_CREDIT = "SemEval STS, Agirre et al. 2012-2017; terms in the STS Benchmark's LICENSE.txt"
_ANALOGY_SECTIONS = (
    "capital-common-countries capital-world currency city-in-state family "
    "gram1-adjective-to-adverb gram2-opposite gram3-comparative gram4-superlative "
    "gram5-present-participle gram6-nationality-adjective gram7-past-tense gram8-plural "
    "gram9-plural-verbs"
)
_REVIEWS: dict[str, tuple[list[str], Read, str]] = {
    "AR": (["train_amazon_10000.csv"], partial(readers.labelled_reviews, 1), "Amazon reviews"),
    "CR": (["custrev.pos", "custrev.neg"], readers.reviews_by_file, "Hu and Liu 2004"),
    "IMDB": (
        ["imdb_train_10000_new.csv"],
        partial(readers.labelled_reviews, 0),
        "Maas et al. 2011",
    ),
    "SST-B": (["sst_all.csv"], partial(readers.labelled_reviews, 0), "Socher et al. 2013"),
}


def _sts_entry(year: str, name: str) -> Entry:
    suite, title = "sts" if year <= "2015" else "sts-later", f"STS-{year}-{name}"
    if name == "answers-students":
        files = ["stsbenchmark/2015-answers-students.test.tsv"]
        return Entry(suite, title, files, readers.students, _STS_CREDIT, year)
    return Entry(suite, title, _STS_FILES, partial(readers.sts, year, name), _STS_CREDIT, year)


CATALOGUE = [
    *(
        Entry("quick", name, [GENSIM + file], readers.word_pairs, _WORD_SETS[name][1])
        for name, file in [("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt")]
    ),
    *(
        Entry("similarity", name, [f"wordSimData/EN-{file}.txt"], readers.word_pairs, credit)
        for name, (file, credit) in _WORD_SETS.items()
    ),
    *(_sts_entry(year, name) for year, names in _STS.items() for name in names.split()),
    Entry(
        "sts",
        "SICK",
        ["SICK-data/SICK_test_annotated.txt"],
        readers.sick,
        "Marelli et al. 2014, CC BY-NC-SA 3.0",
    ),
    *(
        Entry(
            "analogy",
            section,
            [GENSIM + "questions-words.txt"],
            partial(readers.analogies, section),
            "Mikolov et al. 2013",
        )
        for section in _ANALOGY_SECTIONS.split()
    ),
    *(
        Entry("sentiment", name, [f"SentimentAnalysis/{file}" for file in files], read, credit)
        for name, (files, read, credit) in _REVIEWS.items()
    ),
]


def load_benchmarks(
    suites: Sequence[str], task_files: Sequence[str], cased: bool, folder: DataFolder
) -> list[Benchmark]:
    names = [os.path.basename(path) for path in task_files]
    own = [
        Benchmark(OWN_SUITE, name if names.count(name) == 1 else path, read_task(path, cased))
        for path, name in dict(zip(task_files, names, strict=True)).items()
    ]
    wanted = expand(suites or ([] if task_files else [DEFAULT_SUITE]))
    entries = [entry for suite in wanted for entry in CATALOGUE if entry.suite == suite]
    benchmarks = [_load(entry, cased, folder) for entry in entries] + own
    if not any(benchmark.task for benchmark in benchmarks):
        remedies = dict.fromkeys(f"\n  {benchmark.remedy}" for benchmark in benchmarks)
        raise InputError(f"every task's data is missing:{''.join(remedies)}")
    return benchmarks


def _load(entry: Entry, cased: bool, folder: DataFolder) -> Benchmark:
    paths, remedies = [], []
    for file in entry.files:
        try:
            paths.append(folder.find(file, entry.credit))
        except Unavailable as error:
            remedies.append(str(error))
    if remedies:
        return Benchmark(entry.suite, entry.name, None, entry.group, "\n  ".join(remedies))
    try:
        return Benchmark(entry.suite, entry.name, entry.read(paths, cased), entry.group)
    except (OSError, ValueError, IndexError, csv.Error) as error:
        raise InputError(f"{paths[0]}: cannot read {entry.name} from it ({error}).") from error
