"""Texts that take the label of their nearest neighbour, or one that a classifier gives."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hsr_cli.evaluation.tasks.keywords import cosines_in_parts
from hsr_cli.evaluation.tasks.outcomes import Outcome, mean_terms
from hsr_cli.evaluation.tasks.published import FOLDS
from hsr_cli.rows.block import Indices
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.texts import PROSE, Texts

_MOST_TEXTS = 10_000
_INVERSE_PENALTY = 10  # scikit-learn's 1 is too strong for rows of length 1.

# (training rows, their labels, test rows) to the test rows' labels
Guess = Callable[[Any, Indices, Any], Indices]


def nearest_neighbour(known: Any, labels: Indices, unknown: Any) -> Indices:
    return labels[
        np.concatenate([part.argmax(axis=1) for part in cosines_in_parts(unknown, known)])
    ]


def logistic_regression(known: Any, labels: Indices, unknown: Any) -> Indices:
    from sklearn.linear_model import LogisticRegression

    if labels.min() == labels.max():
        return np.full(unknown.shape[0], labels[0])
    return LogisticRegression(C=_INVERSE_PENALTY, tol=1e-3).fit(known, labels).predict(unknown)


@dataclass
class Folds:
    texts: Texts
    labels: Indices
    splits: list[tuple[Indices, Indices]]  # the rows to train on and to test
    note: str | None = None
    guess: Guess = nearest_neighbour
    metric: str = "accuracy"
    has_keyword_baseline = True

    @classmethod
    def of(cls, rows: Sequence[tuple[str, str]], note: str | None) -> "Folds":
        """Seeded and stratified. A repeated row counts once, or it would be its own neighbour."""
        from sklearn.model_selection import StratifiedKFold

        rows = list(dict.fromkeys(rows))
        if len(rows) > _MOST_TEXTS:
            sampled = f"a sample of {_MOST_TEXTS:,} of the {len(rows):,} texts"
            note = "; ".join(filter(None, [sampled, note]))
            chosen = np.random.default_rng(0).choice(len(rows), _MOST_TEXTS, replace=False)
            rows = [rows[row] for row in np.sort(chosen)]
        texts, labels = _numbered(rows)
        folds = StratifiedKFold(
            min(FOLDS, max(2, np.bincount(labels).max())), shuffle=True, random_state=0
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A rare label is missing from some folds.
            return cls(texts, labels, list(folds.split(labels, labels)), note)

    @classmethod
    def of_split(cls, train: Sequence[tuple[str, str]], test: Sequence[tuple[str, str]]) -> "Folds":
        rows = np.arange(len(train) + len(test))
        return cls(*_numbered([*train, *test]), [(rows[: len(train)], rows[len(train) :])])

    def with_regression(self) -> "Folds":
        return replace(self, guess=logistic_regression)

    def outcome(self, table: Any) -> Outcome:
        units, labels = table.units(self.texts), self.labels

        def is_right(split: tuple[Indices, Indices]) -> Any:
            train, test = split
            return self.guess(units[train], labels[train], units[test]) == labels[test]

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The regression need not converge to the last digit.
            results = np.concatenate(map_in_threads(is_right, self.splits, FOLDS))
        tested = np.concatenate([test for _, test in self.splits])
        return Outcome(mean_terms(results), table.is_known(self.texts)[tested])


def _numbered(rows: Sequence[tuple[str, str]]) -> tuple[Texts, Indices]:
    texts, labels = zip(*rows, strict=True)
    number = {label: n for n, label in enumerate(sorted(set(labels)))}
    return Texts(list(texts), PROSE), np.array([number[label] for label in labels])
