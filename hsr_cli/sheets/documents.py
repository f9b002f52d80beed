"""A collection of documents: lines of text, a column of a table, or a folder of files."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

from hsr_cli.errors import InputError, os_errors_as
from hsr_cli.options import FilePath
from hsr_cli.runtime.limits import MAX_DOCUMENT_LETTERS
from hsr_cli.sheets.columns import chosen, column_named, known_header, refuse_wider, unclear
from hsr_cli.sheets.json_lines import is_json, json_rows, plain_cells
from hsr_cli.sheets.lines import stream_lines, too_long
from hsr_cli.sheets.numbers import header_above_numbers, kinds_of_columns
from hsr_cli.sheets.table import (
    NO_LINE,
    ROWS_SAMPLED,
    SEPARATORS,
    Row,
    filled,
    find_separator,
    has_several,
    split_rows,
)

BEIR_CORPUS = "corpus.jsonl"
_TEXT = (
    *("text", "texts", "document", "documents", "content", "contents", "pagecontent", "body"),
    *("passage", "abstract", "sentence", "review"),
)
_TEXT_FILES = ".txt", ".md", ".markdown", ".rst"
_OTHER_DOCUMENTS = ".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".epub", ".eml"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose cells may be in quotation marks
_LETTERS_SAMPLED = 1 << 20  # A thousand lines of 200 words tell a table from prose.
_NO_BLANK_NEXT = r"""(?![ ”’]|["']? |["']?$|(?<=\d,)\d{3}\b)"""  # nor the end of a speech
_WORDS_IN_A_NAME = 3  # as in "date of birth"


def read_documents(path: FilePath, columns: Sequence[str] | None = None) -> Iterator[str]:
    """In one pass and in flat memory. Several `columns` are joined. Empty documents are skipped."""
    name = os.fspath(path)
    if not os.path.isdir(name):
        found = _of_file(name, columns)
    elif os.path.exists(corpus := os.path.join(name, BEIR_CORPUS)):
        found = _of_file(corpus, None)
    else:
        found = map(_whole_file, _text_files(name))
    documents = filter(None, map(str.strip, found))
    if (first := next(documents, None)) is None:
        raise InputError(f"{name}: no documents in it.")
    yield first
    yield from documents


def files_with(path: str, documents: Container[str]) -> dict[str, str]:
    """If `path` is a folder of text files, the first one that has each of these documents."""
    if not os.path.isdir(path) or os.path.exists(os.path.join(path, BEIR_CORPUS)):
        return {}
    found: dict[str, str] = {}
    for file in _text_files(path):
        if (document := _whole_file(file).strip()) in documents:
            found.setdefault(document, str(file))
    return found


def text_columns(names: list[str]) -> list[int]:
    """The one that is named like a text, after the title if there is one."""
    if (text := column_named(names, *_TEXT)) is None:
        return []
    title = column_named(names, "title")
    return [text] if title is None else [title, text]


def _text_files(folder: str) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    paths: list[Path] = []
    with os_errors_as(InputError, folder):
        for parent, folders, files in os.walk(folder, onerror=refuse):
            folders[:] = [name for name in folders if not name.startswith(".")]
            paths += (Path(parent, name) for name in files if not name.startswith("."))
    texts = [path for path in paths if path.suffix.lower() in _TEXT_FILES]
    unread = [path for path in paths if path.suffix.lower() in _OTHER_DOCUMENTS]
    if len(unread) > len(texts):
        raise InputError(
            f"{folder}: most of its documents are like {unread[0].name}. Save each as .txt."
        )
    if not texts:
        raise InputError(f"{folder}: this folder has no .txt or .md files, and no {BEIR_CORPUS}.")
    return sorted(texts, key=lambda path: path.parts)


def _whole_file(path: Path) -> str:
    rest = stream_lines(str(path))
    text = "\n".join(_first_lines(rest, MAX_DOCUMENT_LETTERS + 1))
    if len(text) > MAX_DOCUMENT_LETTERS:
        raise too_long(f"{path}: it")
    return text


def _first_lines(lines: Iterator[str], letters: int) -> list[str]:
    """Until, joined, they have so many letters."""
    taken = []
    for line in lines:
        taken.append(line)
        letters -= len(line) + 1
        if letters < 0:
            break
    return taken


def _of_file(name: str, wanted: Sequence[str] | None) -> Iterator[str]:
    rest = stream_lines(name)
    sample = _first_lines(rest, _LETTERS_SAMPLED)
    lines = chain(sample, rest)
    if is_json(name, sample):
        return _of_rows(name, json_rows(name, lines), wanted)
    separator = find_separator(name, sample, lambda cells: len(cells) > 1, SEPARATORS)
    rows = list(islice(split_rows(name, sample, separator), ROWS_SAMPLED))
    is_named_as_table = name.lower().endswith((".csv", ".tsv"))
    if _has_columns(rows, sample, separator, is_named_as_table) or set(wanted or ()) - {"1"}:
        return _of_rows(name, split_rows(name, lines, separator), wanted)
    if is_named_as_table or (rows and sample[rows[0].line - 1].lower() == "text"):
        return _of_rows(name, split_rows(name, lines, _NO_SEPARATOR), wanted)
    return lines


def _has_columns(rows: list[Row], lines: list[str], separator: str, is_named: bool) -> bool:
    """Prose has commas and tabs too, so it takes two signs to make a table."""
    names, below = _header(rows)
    if not below:
        return has_several(names)
    widths = Counter(len(row.cells) for row in below if len(row.cells) > 1)
    is_even = len(rows) > 1 and _are_most(max(widths.values(), default=0), below)
    if separator == "\t":  # Names stand above the texts, or an id or a label beside each.
        beside = sum(has_several(row.cells) and _has_one_word(row.cells) for row in below)
        is_headed = has_several(rows[0].cells) and " " not in "".join(rows[0].cells)
        is_unlike_prose = is_headed or _are_most(beside, below)
    else:  # Programs put no blank after a separator. People do, except inside a number.
        tight = re.compile(re.escape(separator) + _NO_BLANK_NEXT)
        starts = [row.line - 1 for row in below] + [below[-1].line]
        tight_rows = sum(any(map(tight.search, lines[a:b])) for a, b in pairwise(starts))
        is_unlike_prose = _are_most(tight_rows, below)
    return sum([is_named, has_several(names), is_even, is_unlike_prose]) >= 2


def _are_most(count: int, rows: list[Row]) -> bool:
    """Four in five leaves room for a title and a header above a short table."""
    return 5 * count >= 4 * len(rows)


def _has_one_word(cells: list[str]) -> bool:
    return any(cell and " " not in cell for cell in cells)


def _header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """One that names the texts. A row of data may say "review" too, but not below only titles."""
    names, below = known_header(rows, _names_texts)
    above = rows[: len(rows) - len(below) - 1]
    if not names or any(filled(row.cells) >= filled(names) for row in above):
        return [], rows
    column = text_columns(names)[-1]
    is_label = any(row.cell(column) == names[column] and row.cells != names for row in below)
    return ([], rows) if is_label and rows[0].line != NO_LINE else (names, below)


def _names_texts(cells: list[str]) -> bool:
    are_short = all(len(cell.split()) <= _WORDS_IN_A_NAME for cell in cells)
    return are_short and bool(text_columns(cells))


def _of_rows(name: str, rows: Iterator[Row], wanted: Sequence[str] | None) -> Iterator[str]:
    first = list(islice(rows, ROWS_SAMPLED))
    names, below = _header(first)
    if wanted:
        columns, named, below_named = chosen(name, first, wanted, ",".join(["TEXT"] * len(wanted)))
        if named:
            names, below = named, below_named
    else:
        columns = text_columns(names)
    if first and not names:
        names, below = _unknown_header(first)
    if not columns and any(len(row.cells) > 1 for row in first):
        raise unclear(name, first, "it is a table, but no column is named 'text'", "TEXT")
    for row in chain(below, rows):
        refuse_wider(name, names, row)
        yield " ".join(filter(None, plain_cells(name, row, columns or [0])))


def _unknown_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """A first row is a document, unless it has a name where the others have a number."""
    if rows[0].line == NO_LINE:
        return rows[0].cells, rows[1:]
    for column in kinds_of_columns(rows)[1]:
        names, _ = header_above_numbers(rows[:2], column)
        if names == rows[0].cells and all(len(n.split()) <= _WORDS_IN_A_NAME for n in names):
            return names, rows[1:]
    return [], rows
