"""From hsr-plus's rows to one row for each family of words, turned toward its documents.

docs/methods.md has the steps, and says on which collections the constants were chosen.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from hsr_cli.methods import plus
from hsr_cli.methods.evidence import CorpusWords, Evidence
from hsr_cli.methods.search.counts import FamilyCounts, product, unit_sums_of
from hsr_cli.methods.search.training import train
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod, Settings
from hsr_cli.model.stages import MainMap
from hsr_cli.options import FitOptions
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import as_float32, row_lengths, scaled_rows, unit_rows, zero_rows
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.storage import as_float16
from hsr_cli.rows.types import Doubles, Vectors
from hsr_cli.runtime.workers import over_parts
from hsr_cli.texts.corpus import PASSAGES_AT_ONCE

_ADDED_PERCENTILE = 70
_IDF_POWER = 0.4
_ROUNDS = 2
_CONTEXT = 2
_CONTEXT_DAMPING = 0.1
_FINAL_DAMPING = 3
_UNSEEN_COUNT = 0.01  # for a form of a word that the documents lack
_SEED = 0
_KEYS_AT_ONCE = 20_000  # keep their float32 rows to a few tens of megabytes


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    start, words = plus.fit(evidence, options), evidence.corpus_words()
    collection, random = FamilyCounts(words), np.random.default_rng(_SEED)
    directions, importance = _pool_families(start, words, collection.families, random)
    table = _with_contexts(directions, importance * collection.idf**_IDF_POWER, collection)
    del directions

    means = unit_sums_of(collection.bags(collection.draw(PASSAGES_AT_ONCE, random)), table)
    whitening = _whitening(means.T @ means, _FINAL_DAMPING)
    table = table @ whitening
    # A mean square of 1 is hsr-plus's scale, and the one that the training's rate is meant for.
    scale = np.sqrt(evidence.dims / np.square(row_lengths(table)).mean())
    table *= np.float32(scale)
    train(table, importance, collection, evidence.report_progress)

    unseen = scale * collection.idf_of(0) ** _IDF_POWER / np.sqrt(evidence.dims)
    others = MainMap(AffineMap.dense(unseen * whitening))
    fitted = words.with_rows(table)
    settings: Settings = {"passages": collection.size}
    return FittedMethod(evidence.dims, [*start.stages, others, fitted], settings)


def _pool_families(
    start: FittedMethod, words: CorpusWords, count: int, random: np.random.Generator
) -> tuple[NDArray[np.float16], Vectors]:
    """Each family's direction, and its length in hsr-plus, where a rare word has about 1."""
    sums = np.zeros((count, start.dims), np.float32)
    lengths = np.empty(len(words.keys))

    def denoise(part: slice) -> tuple[csr_matrix, Vectors]:
        rows = start.applied(Block(Keys.of(words.keys[part]), words.units[part].astype(np.float32)))
        lengths[part] = row_lengths(rows) / np.sqrt(start.dims)
        weights = np.sqrt(words.counts[part] + _UNSEEN_COUNT, dtype=np.float32)
        places = words.families[part], np.arange(len(rows))
        return csr_matrix((weights, places), (count, len(rows))), unit_rows(rows, out=rows)

    over_parts(
        denoise, lambda made: product(made[0], made[1], sums), len(words.keys), _KEYS_AT_ONCE
    )
    unknown = zero_rows(sums)
    sums[unknown] = random.standard_normal((len(unknown), start.dims), np.float32)

    is_added = lengths == 0
    lengths[is_added] = np.percentile(lengths[~is_added & (words.counts > 0)], _ADDED_PERCENTILE)
    totals = np.bincount(words.families, words.counts * lengths)
    importance = totals / np.bincount(words.families, words.counts)
    return as_float16(unit_rows(sums, out=sums)), importance.astype(np.float32)


def _with_contexts(
    directions: NDArray[np.float16], lengths: Vectors, collection: FamilyCounts
) -> Vectors:
    """Turn each family toward the passages that hold it."""
    table = directions * lengths[:, None]
    for _ in range(_ROUNDS):
        contexts, moment = _contexts(table, collection)
        np.matmul(contexts, _whitening(moment, _CONTEXT_DAMPING), out=table)
        scaled_rows(table, contexts, _CONTEXT)
        contexts += directions
        scaled_rows(contexts, table, lengths)
        del contexts  # before the next round makes its own
    return table


def _contexts(table: Vectors, collection: FamilyCounts) -> tuple[Vectors, Doubles]:
    """For each family, the sum of the passages that hold it; and the passages' second moment."""
    contexts = np.zeros_like(table)
    moment = np.zeros((table.shape[1],) * 2)

    def embed(part: slice) -> tuple[csr_matrix, Vectors, Vectors]:
        weights = collection.saturated(collection.bags(collection.passages(part)))
        means = unit_sums_of(weights, table)
        return weights.T.tocsr(), means, means.T @ means

    def add(embedded: tuple[csr_matrix, Vectors, Vectors]) -> None:
        holders, means, their_moment = embedded
        product(holders, means, contexts)
        moment[:] += their_moment

    over_parts(embed, add, collection.size, PASSAGES_AT_ONCE)
    return contexts, moment


def _whitening(moment: Doubles, damping: float) -> Vectors:
    values, vectors = np.linalg.eigh(moment.astype(np.float64))
    return as_float32((vectors / np.sqrt(values / values.mean() + damping)) @ vectors.T)
