"""A user's own queries, labelled texts and plain documents."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hsr_cli.errors import InputError, counted
from hsr_cli.evaluation.datasets import beir
from hsr_cli.evaluation.datasets.judgements import grade_of, judging_column
from hsr_cli.evaluation.tasks.classification import Classification
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.sheets.columns import chosen, column_named, known_header, refuse_wider, unclear
from hsr_cli.sheets.documents import read_documents
from hsr_cli.sheets.json_lines import is_json, json_rows, plain_cells
from hsr_cli.sheets.lines import read_lines
from hsr_cli.sheets.table import SEPARATORS, Row, find_header, read_rows

_QUERY = "query", "question", "queries", "questions"
_DOCUMENT = (
    *("document", "answer", "passage", "doc", "context", "text", "response"),
    *("documents", "answers"),
)
_TEXT = "text", "sentence", "utterance", "document", "review", "question", "query"
_LABEL = "label", "category", "class", "intent", "topic"
_ID = re.compile(r"(?i)(.*[ _-]|[qpd]|query|doc|corpus)?id")
_PLAIN_NAME = re.compile(r"[^\W\d][\w.-]*( [\w.-]+){0,2}")  # such as "answer text"
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+),?")


@dataclass(frozen=True)
class _Table:
    names: list[str]
    rows: list[Row]
    columns: list[int]  # the wanted ones
    is_named: bool  # and so it is known which column is which


def read_table(path: str, lines: list[str], columns: int, separators: str) -> list[Row]:
    if Path(path).suffix.lower() in (".yml", ".yaml"):
        raise InputError(f"{path}: YAML is not read. Save the data as CSV or JSON Lines.")
    if is_json(path, lines):
        return list(json_rows(path, lines))
    return read_rows(path, lines, columns, separators)


def read_search(path: str, wanted: Sequence[str] | None) -> Search:
    if os.path.isdir(path):
        return beir.read_beir(path)
    lines = read_lines(path)
    if folder := beir.folder_of(path):
        raise InputError(f"{path}: it has only ids. Give its folder: --search {folder}")
    table, judging = _search_table(path, lines, wanted)
    answers: dict[str, dict[str, float]] = {}
    documents = []
    unjudged = 0
    for row in table.rows:
        query, document = plain_cells(path, row, table.columns[:2])
        if not document:
            continue
        documents.append(document)
        grade = 1 if judging is None else grade_of(path, row, judging)
        if query and grade is None:
            unjudged += 1
        elif query and grade and grade > 0:
            grades = answers.setdefault(query, {})
            grades[document] = max(grade, grades.get(document, 0))
    if not answers:
        raise InputError(f"{path}: no row has both a query and a document that answers it.")
    notes = [
        None if judging is None else f"judged by column {judging + 1}",
        f"{counted(unjudged, 'row')} with no judgement taken as no answer" if unjudged else None,
        left_out(len(table.rows) - len(documents), "document"),
    ]
    search = Search.of(list(answers.items()), documents, "; ".join(filter(None, notes)) or None)
    name = table.names[table.columns[1]]
    is_plain = _PLAIN_NAME.fullmatch(name) and column_named(table.names, name) == table.columns[1]
    return replace(search, column=name if is_plain else "")


def _search_table(
    path: str, lines: list[str], wanted: Sequence[str] | None
) -> tuple[_Table, int | None]:
    """With its column of judgements, if it has one."""
    has_third = len(wanted or ()) > 2
    roles = "QUERY,DOCUMENT,JUDGEMENT" if has_third else "QUERY,DOCUMENT"
    table = _with_header(path, lines, wanted, roles, _QUERY, _DOCUMENT)
    for column, name in enumerate(table.names):
        if column in table.columns[:2] and _ID.fullmatch(name):
            raise InputError(
                f"{path}: the column {name!r} has ids, and not texts. Give queries beside their "
                f"documents, or a folder with {beir.LAYOUT}."
            )
    if wanted and all(map(str.isdecimal, wanted)) and table.names[table.columns[1]].count(" ") > 2:
        table = replace(table, rows=[Row(1, table.names), *table.rows])  # a text, so no header
    if has_third:
        return table, table.columns[2]
    return table, judging_column(path, table.names, table.rows, table.columns, bool(wanted))


def read_labels(path: str, wanted: Sequence[str] | None) -> Classification:
    lines = read_lines(path)
    if _FASTTEXT_LABEL.search(next(filter(str.strip, lines), "")) and not is_json(path, lines):
        rows = [_fasttext_row(path, n, line) for n, line in enumerate(lines, 1) if line.strip()]
    else:
        rows = _labelled_rows(path, lines, wanted)
    whole = [row for row in rows if all(row)]
    labels = {label for _, label in whole}
    if not 2 <= len(labels) <= len(set(whole)) / 2:
        raise InputError(
            f"{path}: {counted(len(labels), 'label')} for {counted(len(set(whole)), 'text')}. It "
            "needs two labels or more, and several texts for each. See --columns TEXT,LABEL."
        )
    return Classification.in_folds(whole, left_out(len(rows) - len(whole), "text or label"))


def _fasttext_row(path: str, number: int, line: str) -> tuple[str, str]:
    labels = _FASTTEXT_LABEL.findall(line)
    if len(labels) > 1:
        raise InputError(f"{path}: line {number} has {len(labels)} labels. Give each text one.")
    return _FASTTEXT_LABEL.sub("", line).strip(), labels[0] if labels else ""


def _labelled_rows(
    path: str, lines: list[str], wanted: Sequence[str] | None
) -> list[tuple[str, str]]:
    table = _with_header(path, lines, wanted, "TEXT,LABEL", _TEXT, _LABEL)
    cells = [plain_cells(path, row, table.columns) for row in table.rows]
    rows = [(first, second) for first, second in cells]
    first, second = plain_cells(path, Row(1, table.names), table.columns)
    if sum((first == a) != (second == b) for a, b in rows) > 1:  # A label, so it is no header.
        rows.insert(0, (first, second))
    if not table.is_named and len({a for a, _ in rows}) < len({b for _, b in rows}):
        return [(second, first) for first, second in rows]
    return rows


def read_texts(path: str, wanted: Sequence[str] | None) -> Search:
    if (search := Search.of_halves(read_documents(path, wanted))) is None:
        raise InputError(f"{path}: no document has two words or more.")
    return search


def _with_header(
    path: str,
    lines: list[str],
    wanted: Sequence[str] | None,
    roles: str,
    *usual_names: Sequence[str],
) -> _Table:
    """Its columns are those that are wanted, or those with the usual names, or its only two."""
    rows = read_table(path, lines, 2, SEPARATORS)

    def named(cells: list[str]) -> list[int | None]:
        return [column_named(cells, *names) for names in usual_names]

    found, names, below = chosen(path, rows, wanted, roles) if wanted else ([], [], rows)
    if not names:
        names, below = known_header(rows, lambda cells: None not in named(cells))
        found = found or [column for column in named(names) if column is not None]
    if not names:
        names, below = find_header(rows, is_data=lambda _: False)
    filled = [column for column, name in enumerate(names) if name]
    if not names or (not found and len(filled) != 2):
        raise unclear(path, rows, "it needs a header and two columns", roles)
    for row in below:
        refuse_wider(path, names, row)
    if not found and (named(names)[0] == filled[1] or named(names)[1] == filled[0]):
        found = filled[::-1]  # One name is enough.
    return _Table(names, below, found or filled, bool(found))


def left_out(rows: int, lacking: str) -> str | None:
    return f"{counted(rows, 'row')} with no {lacking} left out" if rows else None
