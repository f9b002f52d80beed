"""What a task is, and the kinds that the paper scored."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from hsr_cli.evaluation.tasks.outcomes import Outcome, correlation_terms, mean_terms
from hsr_cli.rows.block import Doubles, Indices
from hsr_cli.rows.geometry import unit_rows
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import OWN_WORDS, WORDS, Style, Texts

ANALOGY_WORDS = 50_000
FOLDS = 5


class Task(Protocol):
    metric: str
    texts: Texts  # all that it needs vectors for
    note: str | None
    has_keyword_baseline: bool

    def outcome(self, table: Any) -> Outcome:
        """Of a `Table`, or of `Keywords` where the task has that baseline."""


@dataclass
class Pairs:
    """Words or texts whose likeness people have judged."""

    texts: Texts
    first: Indices
    second: Indices
    gold: Doubles
    metric: str
    note: str | None = None
    are_all_pairs: bool = False
    has_keyword_baseline = False

    @classmethod
    def of(
        cls,
        rows: Sequence[tuple[str, str, float]],
        style: Style,
        metric: str,
        note: str | None = None,
    ) -> "Pairs":
        first, second, gold = zip(*rows, strict=True)
        place = {text: n for n, text in enumerate(dict.fromkeys(first + second))}
        one, other = (np.array([place[text] for text in texts]) for texts in (first, second))
        return cls(Texts(list(place), style), one, other, np.array(gold), metric, note)

    def outcome(self, table: Table) -> Outcome:
        """A pair with an unknown word is dropped. An unknown sentence is a zero vector."""
        is_known = table.is_known(self.texts)
        is_covered = is_known[self.first] & is_known[self.second]
        counts = is_covered | (self.texts.style not in (WORDS, OWN_WORDS))
        units = unit_rows(table.means(self.texts).astype(np.float64))
        cosines = np.einsum("ij,ij->i", units[self.first[counts]], units[self.second[counts]])
        gold = self.gold[counts]
        if self.metric == "spearman":
            cosines, gold = _ranks(cosines.round(12)), _ranks(gold)
        members = (self.first, self.second) if self.are_all_pairs else None
        return Outcome(correlation_terms(cosines, gold, counts), is_covered, members=members)


@dataclass
class Sentiment:
    texts: Texts
    labels: list[str]
    metric: str = "accuracy"
    note: str | None = None
    has_keyword_baseline = False

    def outcome(self, table: Table) -> Outcome:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold, cross_val_predict

        is_known, counts = table.is_known(self.texts), np.unique(self.labels, return_counts=True)[1]
        if len(counts) < 2 or counts.min() < FOLDS or not is_known.any():
            return Outcome(np.zeros((len(is_known), 2)), is_known)
        model, means = LogisticRegression(max_iter=1000), table.means(self.texts).astype(np.float64)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            guesses = cross_val_predict(model, means, self.labels, cv=StratifiedKFold(FOLDS))
        return Outcome(mean_terms(guesses == self.labels), is_known)


class Analogies:
    """a is to b as c is to the word nearest b − a + c. Case is ignored, as gensim ignores it."""

    metric = "accuracy"
    note: str | None = None
    has_keyword_baseline = False

    def __init__(self, questions: list[list[str]]) -> None:
        self._questions = [[word.upper() for word in question] for question in questions]
        self.texts = Texts([], WORDS)  # The answers are sought among the table's first rows.

    def outcome(self, table: Table) -> Outcome:
        rows, units = table.first_rows_by_upper(ANALOGY_WORDS), table.first_units(ANALOGY_WORDS)
        is_covered = np.array([all(word in rows for word in q) for q in self._questions])
        # For each word of each question, the rows of its spellings.
        known = {n: [rows[word] for word in self._questions[n]] for n in is_covered.nonzero()[0]}
        # A section has few distinct words, so their cosines serve all of its questions.
        asked = sorted({spellings[0] for question in known.values() for spellings in question[:3]})
        cosines = dict(zip(asked, units[asked] @ units.T, strict=True))
        is_right = np.zeros(len(is_covered))
        for number, (a, b, c, answer) in known.items():
            nearness = cosines[b[0]] - cosines[a[0]]
            nearness += cosines[c[0]]
            nearness[a + b + c] = -np.inf
            is_right[number] = int(nearness.argmax()) in answer
        return Outcome(mean_terms(is_right, is_covered), is_covered)


def _ranks(values: Doubles) -> Doubles:
    """Ties share their mean rank. scipy.stats would take longer to import than this task runs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]
