"""What a method changed, shown on the user's own queries and words."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from hsr_cli.evaluation.scoreboard import Scoreboard
from hsr_cli.evaluation.suites import OWN_SUITE
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.scripts import UNSPACED, WORD_MARKS
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.rows.geometry import unit_rows
from hsr_cli.rows.neighbours import nearest_rows
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import Texts

ROWS_FOR_NEIGHBOURS = 20_000  # the file's first, beside the texts' own. Later ones are mostly rare.

_FIXED_SHOWN = 3
_BROKEN_SHOWN = 2
_WORDS_SHOWN = 8
_NEIGHBOURS_SHOWN = 6
_SPECIAL_OR_PIECE = re.compile(r"##.*|\[\w+\]|</?\w+>")

Neighbours = list[tuple[str, float]]  # with their cosines


@dataclass(frozen=True)
class ChangedQuery:
    query: str
    before: str
    after: str
    is_fixed: bool  # or else it was right before


@dataclass(frozen=True)
class ChangedSearch:
    """How many top results became right and wrong, and some of each."""

    name: str
    fixed: int
    broken: int
    examples: list[ChangedQuery]


def changed_searches(board: Scoreboard, column: int) -> list[ChangedSearch]:
    found = []
    for number, benchmark in enumerate(board.benchmarks):
        task = benchmark.task
        before = board.columns[0].scores[number].items
        after = board.columns[column].scores[number].items
        if not (isinstance(task, Search) and before and after):
            continue
        assert before.top_results is not None and after.top_results is not None
        documents = task.documents
        tops = zip(task.queries, task.answers, before.top_results, after.top_results, strict=True)
        changes = [
            ChangedQuery(query, documents[old], documents[new], is_fixed=new in answers)
            for query, answers, old, new in tops
            if (old in answers) != (new in answers)
        ]
        fixed = [change for change in changes if change.is_fixed]
        broken = [change for change in changes if not change.is_fixed]
        if changes:
            examples = fixed[:: len(fixed) // _FIXED_SHOWN + 1] + broken[:_BROKEN_SHOWN]
            found.append(ChangedSearch(benchmark.name, len(fixed), len(broken), examples))
    return found


def changed_neighbours(
    board: Scoreboard, column: int, spelling: Spelling, language: str | None
) -> dict[str, tuple[Neighbours, Neighbours]]:
    """Before and after, for typical words of one task: the user's own, if there is one."""
    tasks = {n: each.task for n, each in enumerate(board.benchmarks) if each.task}
    number = max(
        tasks, key=lambda n: (board.benchmarks[n].suite == OWN_SUITE, len(tasks[n].texts.texts))
    )
    is_listed = language in bundled.listed_languages()
    stop_words = set(bundled.stop_words(language) if language and is_listed else [])
    texts = tasks[number].texts
    before = _Words(board.columns[0].make_table(), texts, spelling, stop_words)
    after = _Words(board.columns[column].make_table(), texts, spelling, stop_words)
    words = [word for word in before.typical() if word in after.rows][:_WORDS_SHOWN]
    return {word: (before.nearest(word), after.nearest(word)) for word in words}


class _Words:
    """A table's rows that stand for whole words with a meaning of their own."""

    def __init__(
        self, table: Table, texts: Texts, spelling: Spelling, stop_words: set[str]
    ) -> None:
        self._lookup = table.lookups[texts]
        used = set(np.unique(self._lookup.rows).tolist())
        # A tokenizer's "meta" may be only the start of the texts' "metabolism".
        self._whole = {token.lower() for token in texts.bags.tokens}
        has_pieces = spelling.prefix in list(WORD_MARKS)
        self.rows: dict[str, int] = {}
        for key, row in table.rows.items():
            if (row < ROWS_FOR_NEIGHBOURS or row in used) and table.values[row].any():
                for word in spelling.words([key]):
                    is_piece = has_pieces and word.lower() not in self._whole
                    if _is_word(word) and not is_piece and word.lower() not in stop_words:
                        self.rows.setdefault(word, row)
        self._words = list(self.rows)
        self._units = unit_rows(table.values[list(self.rows.values())])

    def typical(self) -> list[str]:
        """Those of the texts, by their count and their rarity among the texts, as TF-IDF has it."""
        lookup = self._lookup
        counts = Counter(lookup.rows.tolist())
        holders: Counter[int] = Counter()
        for rows in np.split(lookup.rows, lookup.ends):
            holders.update(set(rows.tolist()))
        weights = {
            word: counts[row] * np.log(len(lookup.ends) / holders[row])
            for word, row in self.rows.items()
            if row in counts and (word.lower() in self._whole or UNSPACED.match(word))
        }
        return sorted(weights, key=weights.__getitem__, reverse=True)

    def nearest(self, word: str) -> Neighbours:
        unit = self._units[[self._words.index(word)]]
        rows, cosines = nearest_rows(unit, self._units, _NEIGHBOURS_SHOWN + 1)
        found = zip((self._words[row] for row in rows[0]), cosines[0].tolist(), strict=True)
        return [(other, cosine) for other, cosine in found if other != word][:_NEIGHBOURS_SHOWN]


def _is_word(word: str) -> bool:
    return len(word) > 1 and any(map(str.isalpha, word)) and not _SPECIAL_OR_PIECE.fullmatch(word)
