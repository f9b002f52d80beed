"""Texts that take the label of their nearest neighbour, or one that a classifier gives."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from hsr_cli.evaluation.tasks.outcomes import Outcome, mean_terms
from hsr_cli.rows.neighbours import nearest_rows
from hsr_cli.rows.types import Indices
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.texts import PROSE, Style, Texts

_FOLDS = 5  # the paper's
_MOST_TEXTS = 10_000  # With more, the regression takes minutes and the score hardly gets surer.
_INVERSE_PENALTY = 10  # scikit-learn's 1 is too strong for rows of length 1.

# (training rows, their labels, test rows) to the test rows' labels
Guess = Callable[[Any, Indices, Any], Indices]


def nearest_neighbour(known: Any, labels: Indices, unknown: Any) -> Indices:
    return labels[nearest_rows(unknown, known, 1)[0][:, 0]]


def logistic_regression(known: Any, labels: Indices, unknown: Any, **settings: Any) -> Indices:
    from sklearn.linear_model import LogisticRegression

    if labels.min() == labels.max():
        return np.full(unknown.shape[0], labels[0])
    return LogisticRegression(**settings).fit(known, labels).predict(unknown)


@dataclass
class Classification:
    texts: Texts
    labels: Indices
    splits: list[tuple[Indices, Indices]]  # the rows to train on and to test
    note: str | None = None
    guess: Guess = nearest_neighbour
    is_of_units: bool = True  # or else of the texts' plain means
    has_keyword_baseline: bool = True
    metric: str = "accuracy"

    @classmethod
    def in_folds(cls, rows: Sequence[tuple[str, str]], note: str | None) -> "Classification":
        """Seeded and stratified. A repeated row counts once, or it would be its own neighbour."""
        rows = list(dict.fromkeys(rows))
        if len(rows) > _MOST_TEXTS:
            sampled = f"a sample of {_MOST_TEXTS:,} of the {len(rows):,} texts"
            note = "; ".join(filter(None, [sampled, note]))
            chosen = np.random.default_rng(0).choice(len(rows), _MOST_TEXTS, replace=False)
            rows = [rows[row] for row in np.sort(chosen)]
        texts, labels = _numbered(rows, PROSE)
        return cls(texts, labels, _folds(labels, shuffle=True, random_state=0), note)

    @classmethod
    def of_split(
        cls, train: Sequence[tuple[str, str]], test: Sequence[tuple[str, str]]
    ) -> "Classification":
        rows = np.arange(len(train) + len(test))
        return cls(*_numbered([*train, *test], PROSE), [(rows[: len(train)], rows[len(train) :])])

    @classmethod
    def as_in_the_paper(cls, rows: Sequence[tuple[str, str]], style: Style) -> "Classification":
        texts, labels = _numbered(rows, style)
        is_too_small = labels.max() == 0 or np.bincount(labels).min() < _FOLDS
        splits = [] if is_too_small else _folds(labels)
        guess = partial(logistic_regression, max_iter=1000)
        return cls(
            texts, labels, splits, guess=guess, is_of_units=False, has_keyword_baseline=False
        )

    def with_regression(self) -> "Classification":
        return replace(self, guess=partial(logistic_regression, C=_INVERSE_PENALTY, tol=1e-3))

    def outcome(self, table: Any) -> Outcome:
        labels, is_known = self.labels, table.is_known(self.texts)
        if not self.splits:
            return Outcome(np.zeros((len(labels), 2)), is_known)
        if self.is_of_units:
            features = table.units(self.texts)
        else:
            features = table.means(self.texts).astype(np.float64)

        def is_right(split: tuple[Indices, Indices]) -> Any:
            train, test = split
            return self.guess(features[train], labels[train], features[test]) == labels[test]

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The regression need not converge to the last digit.
            results = np.concatenate(map_in_threads(is_right, self.splits, _FOLDS))
        tested = np.concatenate([test for _, test in self.splits])
        return Outcome(mean_terms(results), is_known[tested])


def _folds(labels: Indices, **shuffling: Any) -> list[tuple[Indices, Indices]]:
    from sklearn.model_selection import StratifiedKFold

    folds = StratifiedKFold(min(_FOLDS, max(2, np.bincount(labels).max())), **shuffling)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A rare label is missing from some folds.
        return list(folds.split(labels, labels))


def _numbered(rows: Sequence[tuple[str, str]], style: Style) -> tuple[Texts, Indices]:
    texts, labels = zip(*rows, strict=True)
    number = {label: n for n, label in enumerate(sorted(set(labels)))}
    return Texts(list(texts), style), np.array([number[label] for label in labels])
