"""Teach the rows to rank passages as BM25 does, with short spans of the passages as queries.

docs/methods.md says on which collections the constants were chosen.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix, vstack

from hsr_cli import kernels
from hsr_cli.methods.search.counts import FamilyCounts, product, unit_sums_of
from hsr_cli.rows.geometry import row_lengths
from hsr_cli.rows.types import Indices, Vectors
from hsr_cli.runtime.workers import over_parts
from hsr_cli.texts.corpus import Passages

_MOST_STEPS = 500
_STEPS_IF_LARGE = 50
_TOKENS_PER_STEP = 800  # A small collection is learnt by heart in more steps.
_PASSAGES_IN_STEP = 512
_SPANS_IN_STEP = 1024
_SHORTEST_SPAN = 3
_LONGEST_SPAN = 16
_SHARPNESS = 16
_KEYWORD_SHARPNESS = 1.1
_NEIGHBOUR_SHARE = 0.15
_NEIGHBOUR_SHARPNESS = 20
_RATE = 0.15
_LOWEST_LOGIT = -30  # keeps out subnormal numbers, which are slow


@dataclass(frozen=True)
class _Lesson:
    texts: csr_matrix  # the spans' counts, then the passages'
    uses: csr_matrix  # the same by family
    wanted: Vectors  # for each span, the share that each passage should get


def train(
    table: Vectors,
    importance: Vectors,
    counts: FamilyCounts,
    report: Callable[[str, float], None],
) -> None:
    """In place. A lesson depends only on its number, so other threads prepare the next ones."""
    start = table.copy()
    squares = np.zeros(len(table), np.float32)
    steps = min(
        _STEPS_IF_LARGE if counts.is_large else _MOST_STEPS, counts.tokens // _TOKENS_PER_STEP
    )
    rates = np.float32(_RATE) * importance  # Stop words must stay short.
    steps_done = itertools.count(1)

    def learn(lesson: _Lesson) -> None:
        _learn(table, squares, rates, lesson)
        report("learning the documents", next(steps_done) / steps)

    over_parts(lambda step: _lesson(step.start, start, importance, counts), learn, steps, 1)


def _lesson(seed: int, start: Vectors, importance: Vectors, counts: FamilyCounts) -> _Lesson:
    random = np.random.default_rng(seed)
    drawn = counts.draw(_PASSAGES_IN_STEP, random)
    spans, sources = _spans(drawn, random)
    queries, passages = counts.bags(spans), counts.bags(drawn)

    # `importance` discounts words such as "what", in place of a list of stop words.
    asked = np.unique(queries.indices)
    weights = counts.saturated(passages)[:, asked].T.toarray(order="C")
    weights *= (_KEYWORD_SHARPNESS * counts.idf[asked] * importance[asked])[:, None]
    wanted = (1 - _NEIGHBOUR_SHARE) * _softmax(product(queries[:, asked], weights))

    # Keywords alone would unlearn which passages are about the same thing in other words.
    means = unit_sums_of(passages, start)
    cosines = means @ means.T
    np.fill_diagonal(cosines, -1)
    wanted += _NEIGHBOUR_SHARE * _softmax(_NEIGHBOUR_SHARPNESS * cosines)[sources]
    texts = vstack([queries, passages], "csr")
    return _Lesson(texts, texts.T.tocsr(), wanted)


def _spans(passages: Passages, random: np.random.Generator) -> tuple[Passages, Indices]:
    """With the passage that each is from."""
    sizes = np.diff(passages.edges)
    sources = random.choice(len(sizes), _SPANS_IN_STEP, p=sizes / sizes.sum())
    widths = random.integers(_SHORTEST_SPAN, _LONGEST_SPAN + 1, _SPANS_IN_STEP)
    widths = np.minimum(widths, sizes[sources])
    starts = passages.edges[sources] + random.integers(sizes[sources] - widths + 1)
    edges = np.append(0, widths.cumsum())
    places = np.repeat(starts - edges[:-1], widths) + np.arange(edges[-1])
    return Passages(passages.numbers[places], edges), sources


def _learn(table: Vectors, squares: Vectors, rates: Vectors, lesson: _Lesson) -> None:
    """One step down the cross-entropy between what is wanted and the softmax of the cosines."""
    units = product(lesson.texts, table)
    lengths = np.maximum(row_lengths(units), 1e-12).astype(np.float32)[:, None]
    units /= lengths
    spans, passages = np.split(units, [len(lesson.wanted)])
    errors = _softmax((_SHARPNESS * spans) @ passages.T)
    errors -= lesson.wanted
    slopes = np.vstack([errors @ passages, errors.T @ spans])
    slopes -= units * np.einsum("ij,ij->i", slopes, units)[:, None]
    slopes /= lengths
    uses = lesson.uses.indptr, lesson.uses.indices, lesson.uses.data
    slope = np.empty(table.shape[1], np.float32)
    kernels.run("sparse.descend", *uses, slopes, rates, slope, squares, table)


def _softmax(scores: Vectors) -> Vectors:
    """In place."""
    scores -= scores.max(axis=1, keepdims=True)
    np.exp(np.maximum(scores, _LOWEST_LOGIT, out=scores), out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores
