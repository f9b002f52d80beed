"""A folder in BEIR's layout: corpus.jsonl, queries.jsonl, and judgements by id in qrels/."""

import os
from glob import glob

from hsr_cli.errors import InputError, counted
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.sheets.columns import column_named
from hsr_cli.sheets.documents import BEIR_CORPUS, text_columns
from hsr_cli.sheets.json_lines import json_rows, plain_cells
from hsr_cli.sheets.lines import read_lines, stream_lines
from hsr_cli.sheets.numbers import header_above_numbers, numbers_of
from hsr_cli.sheets.table import SEPARATORS, read_rows

LAYOUT = f"{BEIR_CORPUS}, queries.jsonl and qrels/test.tsv"


def read_beir(folder: str) -> Search:
    if not _has_corpus(folder):
        raise InputError(f"{folder}: a folder for --search needs {LAYOUT}, as in BEIR.")
    judgements = _judgements(folder)
    queries = _texts_by_id(os.path.join(folder, "queries.jsonl"))
    documents = _texts_by_id(os.path.join(folder, BEIR_CORPUS))
    answers: dict[str, dict[str, float]] = {}
    absent = 0  # BEIR's own ArguAna judges a few documents that it lacks.
    for query, document, grade in judgements:
        if query not in queries or document not in documents:
            absent += 1
        elif grade > 0:
            grades = answers.setdefault(query, {})
            grades[documents[document]] = max(grade, grades.get(documents[document], 0))
    if not answers:
        raise InputError(f"{folder}: qrels/test.tsv gives none of its queries an answer.")
    note = f"{counted(absent, 'judgement')} with an unknown id left out" if absent else None
    asked = [(queries[query], grades) for query, grades in answers.items()]
    return Search.of(asked, documents.values(), note)


def folder_of(path: str) -> str | None:
    """The BEIR folder that this file of judgements is part of."""
    qrels = os.path.dirname(os.path.abspath(path))
    folder = os.path.dirname(qrels)
    is_part = os.path.basename(qrels) == "qrels" and _has_corpus(folder)
    return folder if is_part else None


def _has_corpus(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, BEIR_CORPUS))


def _judgements(folder: str) -> list[tuple[str, str, float]]:
    path = os.path.join(folder, "qrels", "test.tsv")
    if not os.path.exists(path):
        splits = ", ".join(sorted(glob("*.tsv", root_dir=os.path.dirname(path))))
        advice = f", only {splits}. Copy the one to score to that name" if splits else ""
        raise InputError(f"{folder}: it has no qrels/test.tsv{advice}.")
    _, rows = header_above_numbers(read_rows(path, read_lines(path), 3, SEPARATORS), 2)
    grades = numbers_of(path, rows, 2)
    return [(row.cell(0), row.cell(1), grade) for row, grade in zip(rows, grades, strict=True)]


def _texts_by_id(path: str) -> dict[str, str]:
    rows = json_rows(path, stream_lines(path))
    names = next(rows).cells
    key = column_named(names, "id")
    wanted = text_columns(names)
    if key is None or not wanted:
        raise InputError(f"{path}: its objects need the keys '_id' and 'text'.")
    texts: dict[str, str] = {}
    for row in rows:
        text = " ".join(filter(None, plain_cells(path, row, wanted)))
        if texts.setdefault(row.cell(key), text) != text:
            raise InputError(f"{path}: line {row.line} repeats the id {row.cell(key)[:40]!r}.")
    return texts
