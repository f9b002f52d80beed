"""Every published task: its suite, its files, its reader and whose work it is."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hsr_cli.errors import InputError
from hsr_cli.evaluation.datasets import readers
from hsr_cli.evaluation.datasets.downloads import GENSIM, DataFolder, Unavailable
from hsr_cli.evaluation.tasks.task import Task
from hsr_cli.lexicon.bundled import language_named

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
    language: str = "english"


@dataclass(frozen=True)
class Benchmark:
    """A task that was asked for, or why it cannot be had."""

    suite: str
    name: str
    task: Task | None
    group: str | None = None
    remedy: str | None = None
    work: str | None = None  # what a user's own task measures
    file: str | None = None  # the name of the user's file that it comes from

    @property
    def voter(self) -> str:
        """Each suite, and each file of the user's, has one vote overall."""
        return self.file or self.suite

    @property
    def note(self) -> str | None:
        return self.task.note if self.task else None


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
_LEE = "Lee, Pincombe and Welsh 2005"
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


def _translated(
    suite: str, name: str, file: str, read: Read, codes: str, credit: str
) -> list[Entry]:
    return [
        Entry(suite, name, [file.format(code)], read, credit, language=str(language_named(code)))
        for code in codes.split()
    ]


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
    Entry(
        "quick-sentences",
        "Lee",
        [GENSIM + "lee.cor", GENSIM + "similarities0-1.txt"],
        readers.lee,
        _LEE,
    ),
    Entry("quick-sentences", "Lee halves", [GENSIM + "lee_background.cor"], readers.halves, _LEE),
    *_translated(
        "stsb",
        "STS-B",
        "stsb-multi/stsb-{}-test.csv",
        readers.sts_benchmark,
        "en de es fr it ja nl pl pt ru zh",
        "Cer et al. 2017, machine-translated by Philip May; the STS Benchmark's terms",
    ),
    *_translated(
        "search",
        "XQuAD",
        "xquad/xquad.{}.json",
        readers.xquad,
        "en ar de el es hi ro ru th tr vi zh",
        "Artetxe, Ruder and Yogatama 2020, CC BY-SA 4.0",
    ),
    Entry(
        "intent",
        "Banking77",
        ["banking77/train.csv", "banking77/test.csv"],
        readers.banking,
        "Casanueva et al. 2020, CC BY 4.0",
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


def languages_of(suite: str) -> list[str]:
    return sorted({entry.language for entry in CATALOGUE if entry.suite == suite})


def load_suite(suite: str, language: str, cased: bool, folder: DataFolder) -> list[Benchmark]:
    entries = (entry for entry in CATALOGUE if (entry.suite, entry.language) == (suite, language))
    return [_load(entry, cased, folder) for entry in entries]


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
    except (OSError, ValueError, LookupError, TypeError, csv.Error) as error:
        raise InputError(f"{paths[0]}: cannot read {entry.name} from it ({error}).") from error
