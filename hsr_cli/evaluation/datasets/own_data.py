"""A user's own queries, labelled texts and plain documents."""

from collections.abc import Sequence

from hsr_cli.errors import InputError, counted
from hsr_cli.evaluation.tasks.classification import Classification
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.sheets import columns
from hsr_cli.sheets.documents import read_documents
from hsr_cli.sheets.lines import read_lines
from hsr_cli.sheets.table import SEPARATORS, find_header, read_rows

_QUERY = "query", "question", "queries", "questions"
_DOCUMENT = (
    "document",
    "answer",
    "passage",
    "doc",
    "context",
    "text",
    "response",
    "documents",
    "answers",
)
_TEXT = "text", "sentence", "utterance", "document", "review", "question", "query"
_LABEL = "label", "category", "class", "intent", "topic"


def read_search(path: str, wanted: Sequence[str] | None) -> Search:
    rows, _ = _two_columns(path, wanted, "QUERY,DOCUMENT", _QUERY, _DOCUMENT)
    answers: dict[str, dict[str, float]] = {}
    for query, document in rows:
        if query and document:
            answers.setdefault(query, {})[document] = 1
    documents = [document for _, document in rows if document]  # Some may answer no query.
    if not answers:
        raise InputError(f"{path}: no row has both a query and a document.")
    return Search.of(
        list(answers.items()), documents, _left_out(len(rows) - len(documents), "document")
    )


def read_labels(path: str, wanted: Sequence[str] | None) -> Classification:
    rows, is_named = _two_columns(path, wanted, "TEXT,LABEL", _TEXT, _LABEL)
    if not is_named and len({first for first, _ in rows}) < len({second for _, second in rows}):
        rows = [(second, first) for first, second in rows]
    whole = [row for row in rows if all(row)]
    labels = {label for _, label in whole}
    if not 2 <= len(labels) <= len(set(whole)) / 2:
        raise InputError(
            f"{path}: {counted(len(labels), 'label')} for {counted(len(set(whole)), 'text')}. It "
            "needs two labels or more, and several texts for each. See --columns TEXT,LABEL."
        )
    return Classification.in_folds(whole, _left_out(len(rows) - len(whole), "text or label"))


def read_texts(path: str, wanted: Sequence[str] | None) -> Search:
    if (search := Search.of_halves(read_documents(path, wanted))) is None:
        raise InputError(f"{path}: no document has two words or more.")
    return search


def _two_columns(
    path: str, wanted: Sequence[str] | None, roles: str, *usual_names: Sequence[str]
) -> tuple[list[tuple[str, str]], bool]:
    """The cells below the header, and whether names told which column is which."""
    rows = read_rows(path, read_lines(path), 2, SEPARATORS)

    def named(cells: list[str]) -> list[int | None]:
        return [columns.column_named(cells, *names) for names in usual_names]

    found, names, below = columns.chosen(path, rows, wanted, roles) if wanted else ([], [], rows)
    if not names:
        names, below = columns.known_header(rows, lambda cells: None not in named(cells))
        found = found or [column for column in named(names) if column is not None]
    if not names:
        names, below = find_header(rows, is_data=lambda _: False)
    filled = [n for n, cell in enumerate(names) if cell]
    if not names or len(found or filled) != 2:
        raise columns.unclear(path, rows, "it needs a header and two columns", roles)
    for row in below:
        columns.refuse_wider(path, names, row)
    first, second = found or filled
    if not found and (named(names)[0] == second or named(names)[1] == first):  # One name is enough.
        first, second = found = [second, first]
    return [(row.cell(first), row.cell(second)) for row in below], bool(found)


def _left_out(rows: int, lacking: str) -> str | None:
    return f"{counted(rows, 'row')} with no {lacking} left out" if rows else None
