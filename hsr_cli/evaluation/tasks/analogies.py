"""Word analogies, as gensim scores them."""

import numpy as np

from hsr_cli.evaluation.tasks.item_scores import ItemScores, mean_terms
from hsr_cli.evaluation.tasks.task import Sampling
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import WORDS, Texts


class Analogies:
    """a is to b as c is to the word nearest b − a + c. Case is ignored, as gensim ignores it."""

    metric = "accuracy"
    note: str | None = None

    def __init__(self, questions: list[list[str]]) -> None:
        self._questions = [[word.upper() for word in question] for question in questions]
        self.texts = Texts([], WORDS)  # The answers are sought among the table's first rows.

    def sampling(self) -> Sampling:
        return Sampling((np.arange(len(self._questions)),))

    def score_items(self, table: Table) -> ItemScores:
        rows = table.first_rows_by_upper
        units = table.first_units
        is_covered = np.array([all(word in rows for word in q) for q in self._questions])
        # For each word of each question, the rows of its spellings.
        known = {n: [rows[word] for word in self._questions[n]] for n in is_covered.nonzero()[0]}
        # A section has few distinct words, so their cosines serve all of its questions.
        asked = sorted({spellings[0] for question in known.values() for spellings in question[:3]})
        cosines = dict(zip(asked, units[asked] @ units.T, strict=True))
        is_right = np.zeros(len(is_covered))
        for number, (a, b, c, answer) in known.items():
            nearness = cosines[b[0]] - cosines[a[0]]
            nearness += cosines[c[0]]
            nearness[a + b + c] = -np.inf
            is_right[number] = int(nearness.argmax()) in answer
        return ItemScores(mean_terms(is_right, is_covered), is_covered)
