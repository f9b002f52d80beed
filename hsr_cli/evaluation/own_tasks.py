"""A user's own task: rows of two words or two sentences, and a score."""

import re

from hsr_cli.errors import InputError
from hsr_cli.evaluation.readers import sentence_pairs
from hsr_cli.evaluation.tasks import Task, WordPairs
from hsr_cli.lexicon import sheets

_SCORE_NAME = re.compile(r"(?i)score|^sim|gold|mean|related|rating|label")
_TEXT_NAME = re.compile(r"(?i)(word|term|sent|text|question)\w*?[ _-]?[12ab]$|^(first|second)\b")


def read_task(path: str, cased: bool) -> Task:
    rows, kinds = sheets.read_table(sheets.read_lines(path), _is_scored_pair)
    if kinds is None:
        raise InputError(
            f"{path}: no rows of two words or sentences and a score, between tabs, commas or "
            "semicolons."
        )
    header, rows = sheets.split_header(rows, kinds)
    texts = kinds.texts if len(kinds.texts) == 2 else sheets.named(kinds.texts, header, _TEXT_NAME)
    if len(texts) != 2:
        raise InputError(
            f"{path}: line {rows[0].line} has more than two columns of text. Head the pair's "
            "'word1' and 'word2', or 'sentence1' and 'sentence2'."
        )
    needed = [*texts, *kinds.numbers]
    width = max(len(header), kinds.texts[-1] + 1, kinds.numbers[-1] + 1)
    for row in rows:
        cells = row.cells
        if len(cells) <= max(needed) or not all(cells[n] for n in needed) or any(cells[width:]):
            raise InputError(
                f"{path}: line {row.line} should have two words or sentences and a score, like "
                f"the others: {' | '.join(cells)[:80]!r}."
            )
    gold = _scores(path, rows, kinds.numbers, header)
    pairs = [(r.cells[texts[0]], r.cells[texts[1]], g) for r, g in zip(rows, gold, strict=True)]
    if sum(" " in one or " " in other for one, other, _ in pairs) * 2 > len(pairs):
        return sentence_pairs(pairs, cased)
    return WordPairs(pairs)


def _is_scored_pair(kinds: sheets.CellKinds) -> bool:
    return len(kinds.texts) >= 2 and bool(kinds.numbers)


def _scores(
    path: str, rows: list[sheets.Row], numbers: tuple[int, ...], header: list[str]
) -> list[float]:
    """The column that is so named, or else the only numbers that do not count the rows."""
    if len(header) > 1 and numbers[-1] >= len(header):
        raise InputError(
            f"{path}: line {rows[0].line} has more columns than the header. In a comma-separated "
            "file, decimals need a point."
        )
    named = sheets.named(numbers, header, _SCORE_NAME)
    if not named and (unread := sheets.named(range(len(header)), header, _SCORE_NAME)):
        raise InputError(f"{path}: the column {header[unread[0]]!r} should hold numbers.")
    columns = [sheets.read_numbers(path, rows, n, counts=False) for n in named or numbers]
    if not named and numbers[0] == 0 and sheets.looks_like_ranks(columns[0]):
        del columns[0]
    if len(columns) != 1:
        raise InputError(
            f"{path}: it is unclear which number on line {rows[0].line} is the score. Head its "
            "column 'score'. In a comma-separated file, decimals need a point."
        )
    return columns[0]
