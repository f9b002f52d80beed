"""From hsr-plus's rows to rows that suit the documents. Words with one stem are a family.

docs/methods.md has the steps, and says on which collections the constants were chosen.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from hsr_cli.methods import plus
from hsr_cli.methods.evidence import CorpusWords, Evidence
from hsr_cli.methods.projection import strongest_directions
from hsr_cli.methods.search.counts import FamilyCounts, product, unit_sums_of
from hsr_cli.methods.search.training import train
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.stages import MainMap, Projection
from hsr_cli.options import FitOptions
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import as_float32, row_lengths, scaled_rows, unit_rows, zero_rows
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.storage import as_float16
from hsr_cli.rows.types import Doubles, Vectors
from hsr_cli.runtime.workers import over_parts
from hsr_cli.texts.corpus import PASSAGES_AT_ONCE

_ADDED_PERCENTILE = 70  # An added word weighs as much as the documents' rarer known words.
_UNSEEN_COUNT = 0.01  # for a form of a word that the documents lack
_IDF_POWER = 0.4
_ROUNDS = 2
_CONTEXT = 2
_CONTEXT_DAMPING = 0.1
_FINAL_DAMPING = 1.5
_OWN_SHARE = 0.15
_SEED = 0
_ADDED_CHANCE = 0.3  # of its direction. It parts added words that occur in the same passages.
_KEYS_AT_ONCE = 10_000  # keep their float32 rows to about ten megabytes


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    start, words = plus.fit(evidence, options), evidence.corpus_words()
    counts, random = FamilyCounts(words), np.random.default_rng(_SEED)
    directions, lengths = _pool_families(start, words, counts.families, random)
    totals = np.bincount(words.families, words.counts * lengths)
    importance = as_float32(totals / np.bincount(words.families, words.counts))
    table = _with_contexts(directions, importance * counts.idf**_IDF_POWER, counts)
    del directions

    means = unit_sums_of(counts.bags(counts.draw(PASSAGES_AT_ONCE, random)), table)
    # With --dims, the rows lie in the documents' strongest directions, and learn within them.
    whitening, strongest = _whitening(means.T @ means, _FINAL_DAMPING, options.dims)
    table = table @ whitening
    # A mean square of 1 is hsr-plus's scale, and the one that the training's rate is meant for.
    scale = np.sqrt(table.shape[1] / np.square(row_lengths(table)).mean())
    table *= np.float32(scale)
    train(table, importance, counts, evidence.report_progress)

    of_others = as_float32(whitening * scale * counts.idf_of(0) ** _IDF_POWER / start.dims**0.5)
    shares = as_float32(lengths / importance[words.families])
    rows = _rows_of_keys(start, words, _OWN_SHARE * of_others, shares, table)
    stages = [*start.stages, MainMap(AffineMap(of_others)), words.with_rows(rows)]
    stages += [Projection(strongest)] if options.dims else []
    return FittedMethod(start.dims, stages, {"passages": counts.size})


def _denoised(start: FittedMethod, words: CorpusWords, part: slice) -> Vectors:
    """They are worked out twice, since holding them would double the memory."""
    return start.apply_in_parts(
        Block(Keys.of(words.keys[part]), words.units[part].astype(np.float32))
    )


def _pool_families(
    start: FittedMethod, words: CorpusWords, families: int, random: np.random.Generator
) -> tuple[NDArray[np.float16], Doubles]:
    """Each family's direction, and each key's length in hsr-plus: about 1 for a rare word."""
    sums = np.zeros((families, start.dims), np.float32)
    lengths = np.empty(len(words.keys))

    def denoise(part: slice) -> tuple[csr_matrix, Vectors]:
        rows = _denoised(start, words, part)
        lengths[part] = row_lengths(rows) / np.sqrt(start.dims)
        weights = np.sqrt(words.counts[part] + _UNSEEN_COUNT, dtype=np.float32)
        places = words.families[part], np.arange(len(rows))
        return csr_matrix((weights, places), (families, len(rows))), unit_rows(rows, out=rows)

    over_parts(denoise, lambda made: product(made[0], made[1], sums), len(lengths), _KEYS_AT_ONCE)
    unknown = zero_rows(sums)
    sums[unknown] = random.standard_normal((len(unknown), start.dims), np.float32)
    is_added = lengths == 0
    lengths[is_added] = np.percentile(lengths[~is_added & (words.counts > 0)], _ADDED_PERCENTILE)
    unit_rows(sums, out=sums)
    sums[unknown] *= _ADDED_CHANCE
    return as_float16(sums), lengths


def _with_contexts(
    directions: NDArray[np.float16], lengths: Vectors, counts: FamilyCounts
) -> Vectors:
    """Turn each family toward the passages that hold it."""
    table = directions * lengths[:, None]
    pull = _CONTEXT * counts.holders / (counts.holders + 1)  # One passage says less than many.
    for _ in range(1 if counts.is_large else _ROUNDS):
        contexts, moment = _contexts(table, counts)
        np.matmul(contexts, _whitening(moment, _CONTEXT_DAMPING)[0], out=table)
        scaled_rows(table, contexts, pull)
        contexts += directions
        scaled_rows(contexts, table, lengths)
        del contexts  # before the next round makes its own
    return table


def _contexts(table: Vectors, counts: FamilyCounts) -> tuple[Vectors, Doubles]:
    """For each family, the sum of the passages that hold it; and the passages' second moment."""
    contexts = np.zeros_like(table)
    moment = np.zeros((table.shape[1],) * 2)

    def embed(part: slice) -> tuple[csr_matrix, Vectors, Vectors]:
        weights = counts.bags(counts.passages(part))
        weights.data = 1 + np.log(weights.data)
        means = unit_sums_of(weights, table)
        return weights.T.tocsr(), means, means.T @ means

    def add(embedded: tuple[csr_matrix, Vectors, Vectors]) -> None:
        holders, means, their_moment = embedded
        product(holders, means, contexts)
        moment[:] += their_moment

    over_parts(embed, add, counts.size, PASSAGES_AT_ONCE)
    return contexts, moment


def _whitening(moment: Doubles, damping: float, dims: int | None = None) -> tuple[Vectors, Vectors]:
    """It keeps the `dims` strongest directions, which come with it as columns."""
    energies, directions = strongest_directions(moment)
    kept = directions[:, :dims]
    gains = (energies[:dims] / energies.mean() + damping) ** -0.5
    return as_float32((kept * gains) @ kept.T), as_float32(kept)


def _rows_of_keys(
    start: FittedMethod, words: CorpusWords, own_map: Vectors, shares: Vectors, table: Vectors
) -> Vectors:
    """Each form of a word gets back its own length, and a little of its own meaning."""
    rows = np.empty((len(words.keys), table.shape[1]), np.float32)

    def fill(part: slice) -> None:
        np.matmul(_denoised(start, words, part), own_map, out=rows[part])
        rows[part] += shares[part, None] * table[words.families[part]]

    over_parts(fill, lambda _: None, len(rows), _KEYS_AT_ONCE)
    return rows
