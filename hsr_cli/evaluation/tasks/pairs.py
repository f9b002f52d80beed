"""Pairs of words or texts whose likeness people have judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hsr_cli.evaluation.tasks.item_scores import ItemScores, correlation_terms
from hsr_cli.evaluation.tasks.task import Sampling
from hsr_cli.rows.geometry import unit_rows
from hsr_cli.rows.types import Doubles, Indices
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import OWN_WORDS, WORDS, Style, Texts


@dataclass
class Pairs:
    texts: Texts
    first: Indices
    second: Indices
    gold: Doubles
    metric: str
    note: str | None = None
    are_all_pairs: bool = False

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

    def sampling(self) -> Sampling:
        """A pair is the same in either order and any case."""
        if self.are_all_pairs:
            return Sampling((self.first, self.second))
        texts = [text.casefold() for text in self.texts.texts]
        number_of: dict[frozenset[str], int] = {}
        units = [
            number_of.setdefault(frozenset([texts[one], texts[other]]), len(number_of))
            for one, other in zip(self.first, self.second, strict=True)
        ]
        return Sampling((np.array(units),))

    def score_items(self, table: Table) -> ItemScores:
        """A pair with an unknown word is dropped. An unknown sentence is a zero vector."""
        is_known = table.is_known(self.texts)
        is_covered = is_known[self.first] & is_known[self.second]
        counts = is_covered | (self.texts.style not in (WORDS, OWN_WORDS))
        means = table.means(self.texts).astype(np.float64)
        units = unit_rows(means, out=means)
        cosines = np.einsum("ij,ij->i", units[self.first[counts]], units[self.second[counts]])
        gold = self.gold[counts]
        if self.metric == "spearman":
            cosines = _ranks(cosines.round(12))  # Equal but for rounding is a tie.
            gold = _ranks(gold)
        return ItemScores(correlation_terms(cosines, gold, counts), is_covered)


def _ranks(values: Doubles) -> Doubles:
    """Ties share their mean rank. scipy.stats would take longer to import than this task runs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]
