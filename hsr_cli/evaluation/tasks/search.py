"""Queries that rank all documents by the cosine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hsr_cli.evaluation.tasks.item_scores import ItemScores, mean_terms
from hsr_cli.evaluation.tasks.keywords import Bm25Index, group_near_copies
from hsr_cli.evaluation.tasks.task import Sampling
from hsr_cli.lexicon.scripts import UNSPACED
from hsr_cli.rows.neighbours import cosines_in_parts
from hsr_cli.rows.types import Doubles, Vectors
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import PROSE, Texts

_MOST_QUERIES = 2000  # They give a score to within about 2 points, at 95%.
_TOP = 10
_TIE_BREAK = 1e-8  # as a share of a score: less than any step between two of float32
_GAINS = np.r_[1 / np.log2(np.arange(2, _TOP + 2)), 0]  # by rank, and 0 for any below the top


@dataclass
class Search:
    texts: Texts  # the queries, then the documents
    answers: list[dict[int, float]]  # for each query, its documents' numbers and their grades
    note: str | None
    metric: str = "ndcg@10"
    has_keyword_baseline: bool = True
    # For a fit to the documents: the whole ones that they are the second halves of, if they are,
    # and the column of the user's file that has them, which is empty if it has no plain name.
    halved: dict[str, str] = field(default_factory=dict)
    column: str | None = None

    @classmethod
    def of(
        cls,
        queries: Sequence[tuple[str, Mapping[str, float]]],
        documents: Iterable[str],
        note: str | None = None,
    ) -> "Search":
        """Each query comes with its answers and their grades. Equal documents count once."""
        number = {document: n for n, document in enumerate(dict.fromkeys(documents))}
        if len(queries) > _MOST_QUERIES:
            sampled = f"a sample of {_MOST_QUERIES:,} of the {len(queries):,} queries"
            note = "; ".join(filter(None, [sampled, note]))
            rows = np.random.default_rng(0).choice(len(queries), _MOST_QUERIES, replace=False)
            queries = [queries[row] for row in np.sort(rows)]
        answers = [{number[text]: grade for text, grade in each.items()} for _, each in queries]
        return cls(Texts([*(query for query, _ in queries), *number], PROSE), answers, note)

    @classmethod
    def of_halves(cls, documents: Iterable[str]) -> "Search | None":
        """The first half of each document looks for its second half."""
        halves = {text: _halves(text) for text in dict.fromkeys(map(str.strip, documents))}
        queries = [(first, {second: 1.0}) for first, second in halves.values() if first]
        halved = {text: second for text, (first, second) in halves.items() if first}
        return replace(cls.of(queries, halved.values()), halved=halved) if queries else None

    @property
    def queries(self) -> list[str]:
        return self.texts.texts[: len(self.answers)]

    @property
    def documents(self) -> list[str]:
        return self.texts.texts[len(self.answers) :]

    def sampling(self) -> Sampling:
        return Sampling((group_near_copies(Texts(self.queries, PROSE).bags),))

    def score_items(self, table: Table) -> ItemScores:
        return self._judge(self._cosines(table), table.is_known(self.texts))

    def keyword_index(self, language: str) -> Bm25Index:
        return Bm25Index(self.texts.bags, len(self.answers), language)

    def score_keywords(self, index: Bm25Index) -> ItemScores:
        """Equal matches are common, and a search engine lists them in the documents' order."""
        by_order = 1 - _TIE_BREAK * np.linspace(0, 1, len(self.documents))
        rankings = (scores * by_order for scores in index.scores())
        return self._judge(rankings, np.ones(len(self.answers), np.bool_))

    def score_fused(self, table: Table, index: Bm25Index) -> ItemScores:
        """By the sum of each side's z-scores, which leaves no weight to tune."""
        both = zip(self._cosines(table), index.scores(), strict=True)
        sums = (_z_scores(cosines) + _z_scores(matches) for cosines, matches in both)
        return self._judge(sums, np.ones(len(self.answers), np.bool_))

    def _cosines(self, table: Table) -> Iterator[Vectors]:
        count = len(self.answers)
        units = table.units(self.texts)
        return chain.from_iterable(cosines_in_parts(units[:count], units[count:]))

    def _judge(
        self, rankings: Iterable[Vectors | Doubles], is_known: NDArray[np.bool_]
    ) -> ItemScores:
        """A ranking has a query's score for every document. A tie counts against the answer."""
        count = len(self.answers)
        ndcg, recall_first, recall_top = np.empty((3, count))
        top_results = np.empty(count, np.int64)
        for query, (scores, answers) in enumerate(zip(rankings, self.answers, strict=True)):
            found = scores[list(answers)]
            grades = np.array(list(answers.values()))
            best = np.argsort(-found)[:_TOP]
            ranks = np.array([np.count_nonzero(scores >= score) for score in found[best]])
            ideal = np.sort(grades)[::-1][:_TOP] @ _GAINS[: len(best)]
            ndcg[query] = grades[best] @ _GAINS[np.minimum(ranks - 1, _TOP)] / ideal
            recall_first[query] = (ranks == 1).sum() / len(answers)
            recall_top[query] = (ranks <= _TOP).sum() / len(answers)
            top_results[query] = scores.argmax()
        extras = {"recall@1": float(recall_first.mean()), "recall@10": float(recall_top.mean())}
        return ItemScores(mean_terms(ndcg), is_known[:count], extras, top_results)


def _z_scores(scores: Vectors) -> Vectors:
    return (scores - scores.mean()) / (scores.std() or 1)


def _halves(document: str) -> tuple[str, str]:
    """By words, or by letters where most of the text is in a script without spaces."""
    if not document.isascii() and 2 * len(UNSPACED.findall(document)) > len(document):
        return document[: len(document) // 2], document[len(document) // 2 :]
    words = document.split()
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])
