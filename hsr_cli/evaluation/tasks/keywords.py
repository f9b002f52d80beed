"""Keyword matching, which is what users would pick instead of an embedding."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.scripts import UNSPACED
from hsr_cli.lexicon.spelling import DOTLESS_I_LANGUAGES, composed, lowered
from hsr_cli.rows.neighbours import cosines_in_parts
from hsr_cli.rows.types import Indices, Vectors
from hsr_cli.texts.cutting import words_and_signs
from hsr_cli.texts.stems import stems_of
from hsr_cli.texts.texts import Bags

BM25 = "BM25"
TF_IDF = "TF-IDF"

# The defaults of Lucene and Elasticsearch.
_K1 = 1.2
_B = 0.75
# A text of five words stays above this cosine when a rare word is added to it.
_NEAR_COPY = 0.8
_UNSPACED_RUN = f"({UNSPACED.pattern}+)"


def keywords(text: str, language: str | None = None) -> list[str]:
    """Words in lower case. A script without spaces gives its letters and their pairs."""
    found: list[str] = []
    text = lowered(composed(text), language in DOTLESS_I_LANGUAGES)
    for place, part in enumerate([text] if text.isascii() else re.split(_UNSPACED_RUN, text)):
        if place % 2:
            found += [*part, *map(str.__add__, part, part[1:])]
        else:
            found += [word for word in words_and_signs(part) if word[0].isalnum()]
    return found


class Bm25Index:
    """Of stems without stop words. `bags` has the queries and then the documents."""

    def __init__(self, bags: Bags, queries: int, language: str) -> None:
        import bm25s

        is_listed = language in bundled.listed_languages()
        stop_words = set(bundled.stop_words(language) if is_listed else [])
        words = Bags.of(
            [word for word in keywords(token, language) if word not in stop_words]
            for token in bags.tokens
        )
        stems = stems_of(words.tokens, language)
        number_of = {stem: number for number, stem in enumerate(dict.fromkeys(stems))}
        of_token = [[number_of[stems[word]] for word in each] for each in _each_bag(words)]
        texts = [
            list(chain.from_iterable(map(of_token.__getitem__, each))) for each in _each_bag(bags)
        ]
        self._queries = texts[:queries]
        number_of[""] = len(number_of)  # The library takes no empty vocabulary.
        self._index = bm25s.BM25(k1=_K1, b=_B, csc_backend="scipy", auto_compile=False)
        self._index.index((texts[queries:], number_of), show_progress=False)

    def scores(self) -> Iterator[Vectors]:
        """For each query, of every document."""
        return map(self._index.get_scores_from_ids, self._queries)


def _each_bag(bags: Bags) -> Iterator[list[int]]:
    return (numbers.tolist() for numbers in np.split(bags.numbers, bags.ends)[:-1])


def tf_idf_rows(bags: Bags, cut: Callable[[str], list[str]] = keywords) -> Any:
    """Sparse and of length 1, weighted as by scikit-learn's `sublinear_tf`."""
    rows = _counts(bags) @ _counts(Bags.of(map(cut, bags.tokens)))
    rows.resize(rows.shape[0], max(1, rows.shape[1]))  # scikit-learn takes no empty rows.
    texts, words = rows.shape
    holders = np.bincount(rows.indices, minlength=words)
    rows.data = 1 + np.log(rows.data)
    rows.data *= (1 + np.log((1 + texts) / (1 + holders)))[rows.indices]
    text_of = np.repeat(np.arange(texts), np.diff(rows.indptr))
    rows.data /= np.sqrt(np.bincount(text_of, rows.data**2))[text_of]
    return rows


def _counts(bags: Bags) -> Any:
    from scipy.sparse import csr_matrix

    ones = np.ones(len(bags.numbers), np.float32)
    shape = (len(bags.ends), len(bags.tokens))
    return csr_matrix((ones, bags.numbers, np.append(0, bags.ends)), shape)


def group_near_copies(bags: Bags) -> Indices:
    """A number for each text, shared by those with nearly the same words, digits aside."""
    rows = tf_idf_rows(bags, lambda token: [] if token.isdigit() else keywords(token))
    groups = np.arange(rows.shape[0])
    for text, cosines in enumerate(chain.from_iterable(cosines_in_parts(rows, rows))):
        linked = groups[cosines >= _NEAR_COPY]
        if (linked != groups[text]).any():
            groups[np.isin(groups, linked)] = linked.min()
    return np.unique(groups, return_inverse=True)[1]
