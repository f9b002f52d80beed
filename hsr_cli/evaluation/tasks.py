"""The kinds of task, each scored as the paper scored it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from hsr_cli.block import Doubles
from hsr_cli.evaluation.table import Table
from hsr_cli.geometry import unit_rows

ANALOGY_WORDS = 50_000
_FOLDS = 5

Tokens = Sequence[str]


class Task(Protocol):
    metric: ClassVar[str]

    def __len__(self) -> int: ...

    def words(self) -> set[str]:
        """The keys whose rows the task needs."""

    def covered(self, table: Table) -> int: ...

    def score(self, table: Table) -> float:
        """NaN if it is undefined."""


@dataclass(frozen=True)
class WordPairs:
    metric: ClassVar[str] = "spearman"
    pairs: list[tuple[str, str, float]]

    def __len__(self) -> int:
        return len(self.pairs)

    def words(self) -> set[str]:
        return {word for first, second, _ in self.pairs for word in (first, second)}

    def _known(self, table: Table) -> list[tuple[int, int, float]]:
        rows = table.rows
        return [(rows[a], rows[b], gold) for a, b, gold in self.pairs if a in rows and b in rows]

    def covered(self, table: Table) -> int:
        return len(self._known(table))

    def score(self, table: Table) -> float:
        first, second, gold = map(np.array, zip(*self._known(table), strict=True))
        cosines = _cosines(table.values[first], table.values[second])
        return _pearson(_ranks(cosines.round(12)), _ranks(gold))


@dataclass(frozen=True)
class SentencePairs:
    metric: ClassVar[str] = "pearson"
    first: list[Tokens]
    second: list[Tokens]
    gold: list[float]

    def __len__(self) -> int:
        return len(self.gold)

    def words(self) -> set[str]:
        return set().union(*self.first, *self.second)

    def covered(self, table: Table) -> int:
        pairs = zip(self.first, self.second, strict=True)
        return sum(table.knows_any(first) and table.knows_any(second) for first, second in pairs)

    def score(self, table: Table) -> float:
        cosines = _cosines(table.means(self.first), table.means(self.second))
        return _pearson(cosines, np.array(self.gold))


@dataclass(frozen=True)
class Sentiment:
    metric: ClassVar[str] = "accuracy"
    texts: list[Tokens]
    labels: list[str]

    def __len__(self) -> int:
        return len(self.labels)

    def words(self) -> set[str]:
        return set().union(*self.texts)

    def covered(self, table: Table) -> int:
        return sum(map(table.knows_any, self.texts))

    def score(self, table: Table) -> float:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold, cross_val_score

        counts = np.unique(self.labels, return_counts=True)[1]
        if len(counts) < 2 or counts.min() < _FOLDS:
            return np.nan
        model, folds = LogisticRegression(max_iter=1000), StratifiedKFold(_FOLDS)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            accuracies = cross_val_score(model, table.means(self.texts), self.labels, cv=folds)
        return float(accuracies.mean())


@dataclass(frozen=True)
class Analogies:
    """a is to b as c is to the word nearest b − a + c. Case is ignored, as gensim ignores it."""

    metric: ClassVar[str] = "accuracy"
    questions: list[list[str]]

    def __len__(self) -> int:
        return len(self.questions)

    def words(self) -> set[str]:
        return set()  # The answers are sought among the table's first rows.

    @cached_property
    def _upper(self) -> list[list[str]]:
        return [[word.upper() for word in question] for question in self.questions]

    def _known(self, table: Table) -> list[list[list[int]]]:
        """For each word of each question, the rows of its spellings."""
        rows = table.first_rows_by_upper(ANALOGY_WORDS)
        known = (question for question in self._upper if all(word in rows for word in question))
        return [[rows[word] for word in question] for question in known]

    def covered(self, table: Table) -> int:
        return len(self._known(table))

    def score(self, table: Table) -> float:
        questions, units = self._known(table), table.first_units(ANALOGY_WORDS)
        # A section has few distinct words, so their cosines serve all of its questions.
        asked = sorted({spellings[0] for question in questions for spellings in question[:3]})
        cosines = dict(zip(asked, units[asked] @ units.T, strict=True))
        right = 0
        for a, b, c, answer in questions:
            nearness = cosines[b[0]] - cosines[a[0]]
            nearness += cosines[c[0]]
            nearness[a + b + c] = -np.inf
            right += int(nearness.argmax()) in answer
        return right / len(questions)


def _cosines(first: Any, second: Any) -> Doubles:
    """0 where either vector is zero."""
    units = unit_rows(first.astype(np.float64)), unit_rows(second.astype(np.float64))
    return np.einsum("ij,ij->i", *units)


def _ranks(values: Doubles) -> Doubles:
    """Ties share their mean rank. scipy.stats would take longer to import than this task runs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]


def _pearson(first: Doubles, second: Doubles) -> float:
    if np.ptp(first) < 1e-12 or np.ptp(second) == 0:
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])
