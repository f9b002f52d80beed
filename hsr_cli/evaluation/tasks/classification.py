"""Texts that take the label of their nearest neighbour, or one that a classifier gives."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.evaluation.tasks.item_scores import ItemScores, mean_terms
from hsr_cli.evaluation.tasks.keywords import group_near_copies, keywords, tf_idf_rows
from hsr_cli.evaluation.tasks.task import Sampling
from hsr_cli.rows.neighbours import nearest_rows
from hsr_cli.rows.types import Indices
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import PROSE, Style, Texts

_FOLDS = 5  # the paper's
_MOST_TEXTS = 10_000  # With more, the regression takes minutes and the score hardly gets surer.
_INVERSE_PENALTY = 10  # scikit-learn's 1 is too strong for rows of length 1.
_TOLERANCE = 1e-3  # With few labels, a tighter one takes longer and changes few guesses.
_FEW_LABELS = 10
# Two columns are scored at once, and with this each they stay under 2 GB.
_REGRESSION_BYTES = 700 << 20
_BYTES_PER_WEIGHT = 200  # L-BFGS keeps 25 doubles for each.
_BYTES_PER_PROBABILITY = 16  # scikit-learn keeps about four floats for each text and label.

Split = tuple[Indices, Indices]  # the rows to train on and to test


@dataclass
class Classification:
    texts: Texts
    labels: Indices
    splits: list[Split]
    groups: Indices  # A text's near-copies share its number.
    note: str | None = None
    regression: dict[str, Any] | None = None  # its settings, or else the nearest neighbour decides
    is_of_units: bool = True  # or else of the texts' plain means
    has_keyword_baseline: bool = True
    metric: str = "accuracy"

    @classmethod
    def in_folds(cls, rows: Sequence[tuple[str, str]], note: str | None) -> "Classification":
        """Seeded and stratified. Near-copies share a fold, or each would give the other away."""
        distinct: dict[tuple[str, ...], tuple[str, str]] = {}
        for text, label in rows:
            distinct.setdefault((label, *text.casefold().split()), (text, label))
        rows = list(distinct.values())
        if len(rows) > _MOST_TEXTS:
            sampled = f"a sample of {_MOST_TEXTS:,} of the {len(rows):,} texts"
            note = "; ".join(filter(None, [sampled, note]))
            chosen = np.random.default_rng(0).choice(len(rows), _MOST_TEXTS, replace=False)
            rows = [rows[row] for row in np.sort(chosen)]
        texts, labels = _numbered(rows, PROSE)
        groups = group_near_copies(texts.bags)
        return cls(texts, labels, _folds(labels, groups, seed=0), groups, note)

    @classmethod
    def of_split(
        cls, train: Sequence[tuple[str, str]], test: Sequence[tuple[str, str]]
    ) -> "Classification":
        texts, labels = _numbered([*train, *test], PROSE)
        rows = np.arange(len(labels))
        return cls(texts, labels, [(rows[: len(train)], rows[len(train) :])], groups=rows)

    @classmethod
    def as_in_the_paper(cls, rows: Sequence[tuple[str, str]], style: Style) -> "Classification":
        texts, labels = _numbered(rows, style)
        groups = np.arange(len(labels))
        is_too_small = labels.max() == 0 or np.bincount(labels).min() < _FOLDS
        return cls(
            texts,
            labels,
            [] if is_too_small else _folds(labels, groups, seed=None),
            groups,
            regression={"max_iter": 1000},
            is_of_units=False,
            has_keyword_baseline=False,
        )

    def with_regression(self) -> "Classification":
        # Gradients shrink with each label's share, so a fixed tolerance would stop at the start.
        tolerance = _TOLERANCE * min(1, _FEW_LABELS / (int(self.labels.max()) + 1))
        return replace(self, regression={"C": _INVERSE_PENALTY, "tol": tolerance})

    def sampling(self) -> Sampling:
        return Sampling((self.groups[self._tested()],), is_cross_validated=len(self.splits) > 1)

    def score_items(self, table: Table) -> ItemScores:
        if self.is_of_units:
            features = table.units(self.texts)
        else:
            features = table.means(self.texts).astype(np.float64)
        return self._judge(features, table.is_known(self.texts))

    def score_keywords(self, language: str | None) -> ItemScores | None:
        """None if a regression on so many words and labels would not fit in memory."""
        features = tf_idf_rows(self.texts.bags, lambda token: keywords(token, language))
        if self._regression_bytes(features) > _REGRESSION_BYTES:
            return None
        return self._judge(features, np.ones(len(self.labels), np.bool_))

    def _judge(self, features: Any, is_known: NDArray[np.bool_]) -> ItemScores:
        if not self.splits:
            return ItemScores(np.zeros((len(self.labels), 2)), is_known)

        def is_right(split: Split) -> NDArray[np.bool_]:
            train, test = split
            guesses = self._guess(features[train], self.labels[train], features[test])
            return guesses == self.labels[test]

        threads = max(1, _REGRESSION_BYTES // max(1, self._regression_bytes(features)))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The regression need not converge to the last digit.
            by_fold = map_in_threads(is_right, self.splits, min(threads, _FOLDS))
        return ItemScores(mean_terms(np.concatenate(by_fold)), is_known[self._tested()])

    def _guess(self, known: Any, labels: Indices, unknown: Any) -> Indices:
        if self.regression is None:
            return labels[nearest_rows(unknown, known, 1)[0][:, 0]]
        from sklearn.linear_model import LogisticRegression

        if labels.min() == labels.max():
            return np.full(unknown.shape[0], labels[0])
        return LogisticRegression(**self.regression).fit(known, labels).predict(unknown)

    def _regression_bytes(self, features: Any) -> int:
        """Of one fold."""
        if self.regression is None:
            return 0
        texts, dims = features.shape
        per_label = _BYTES_PER_WEIGHT * dims + _BYTES_PER_PROBABILITY * texts
        return per_label * (int(self.labels.max()) + 1)

    def _tested(self) -> Indices:
        if not self.splits:
            return np.arange(len(self.labels))
        return np.concatenate([test for _, test in self.splits])


def _folds(labels: Indices, groups: Indices, seed: int | None) -> list[Split]:
    """A group goes where its first text goes. There are none if no label has two groups."""
    from sklearn.model_selection import StratifiedKFold

    of_groups = labels[np.unique(groups, return_index=True)[1]]
    count = min(_FOLDS, np.bincount(of_groups).max())
    if count < 2:
        return []
    folds = StratifiedKFold(count, shuffle=seed is not None, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A rare label is missing from some folds.
        are_tested = [np.isin(groups, test) for _, test in folds.split(of_groups, of_groups)]
    return [(np.flatnonzero(~is_tested), np.flatnonzero(is_tested)) for is_tested in are_tested]


def _numbered(rows: Sequence[tuple[str, str]], style: Style) -> tuple[Texts, Indices]:
    texts, labels = zip(*rows, strict=True)
    number = {label: n for n, label in enumerate(sorted(set(labels)))}
    return Texts(list(texts), style), np.array([number[label] for label in labels])
