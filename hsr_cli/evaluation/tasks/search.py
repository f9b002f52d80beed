"""Queries that rank all documents by the cosine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from hsr_cli.evaluation.tasks.outcomes import Outcome, mean_terms
from hsr_cli.lexicon.scripts import UNSPACED
from hsr_cli.rows.neighbours import cosines_in_parts
from hsr_cli.texts.texts import PROSE, Texts

_MOST_QUERIES = 2000
_TOP = 10
_GAINS = np.r_[1 / np.log2(np.arange(2, _TOP + 2)), 0]  # by rank, and 0 for any below the top


@dataclass
class Search:
    texts: Texts  # the queries, then the documents
    answers: list[dict[int, float]]  # for each query, its documents' numbers and their grades
    note: str | None
    metric: str = "ndcg@10"
    has_keyword_baseline: bool = True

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
        halves = [_halves(document) for document in dict.fromkeys(map(str.strip, documents))]
        queries = [(first, {second: 1.0}) for first, second in halves if first]
        return cls.of(queries, (second for first, second in halves if first)) if queries else None

    @property
    def queries(self) -> list[str]:
        return self.texts.texts[: len(self.answers)]

    @property
    def documents(self) -> list[str]:
        return self.texts.texts[len(self.answers) :]

    def outcome(self, table: Any) -> Outcome:
        """A tie counts against the answer."""
        count, units = len(self.answers), table.units(self.texts)
        scores, picks = np.empty((count, 3)), np.empty(count, np.int64)
        rows = chain.from_iterable(cosines_in_parts(units[:count], units[count:]))
        for query, (cosines, answers) in enumerate(zip(rows, self.answers, strict=True)):
            found, grades = cosines[list(answers)], np.array(list(answers.values()))
            best = np.argsort(-found)[:_TOP]
            ranks = np.array([np.count_nonzero(cosines >= cosine) for cosine in found[best]])
            ideal = np.sort(grades)[::-1][:_TOP] @ _GAINS[: len(best)]
            gain = grades[best] @ _GAINS[np.minimum(ranks - 1, _TOP)] / ideal
            scores[query] = (
                gain,
                (ranks == 1).sum() / len(answers),
                (ranks <= _TOP).sum() / len(answers),
            )
            picks[query] = cosines.argmax()
        extras = {"recall@1": float(scores[:, 1].mean()), "recall@10": float(scores[:, 2].mean())}
        return Outcome(mean_terms(scores[:, 0]), table.is_known(self.texts)[:count], extras, picks)


def _halves(document: str) -> tuple[str, str]:
    """By words, or by letters where most of the text is in a script without spaces."""
    if not document.isascii() and 2 * len(UNSPACED.findall(document)) > len(document):
        return document[: len(document) // 2], document[len(document) // 2 :]
    words = document.split()
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])
