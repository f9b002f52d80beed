"""The column of a user's table that says whether, or how well, a document answers its query."""

from hsr_cli.errors import InputError
from hsr_cli.sheets.columns import column_named, unclear
from hsr_cli.sheets.numbers import number
from hsr_cli.sheets.table import NO_LINE, Row

_NAMES = (
    *("relevance", "relevant", "isrelevant", "rel", "judgement", "judgment", "grade"),
    *("correct", "iscorrect", "score"),
)
_YES = "true", "yes", "y", "relevant", "positive"
_NO = "false", "no", "n", "irrelevant", "not relevant", "negative"
_USUAL_GRADES = {-1, 0, 1, 2, 3, 4, 5}  # TREC's scales, and stars


def judging_column(
    path: str, names: list[str], rows: list[Row], taken: list[int], are_chosen: bool
) -> int | None:
    """Known by its name. One that only looks like it is refused, unless columns were chosen."""
    others = {
        column: {_grade(cell) for cell in cells}
        for column in range(len(names))
        if column not in taken and (cells := {row.cell(column) for row in rows} - {""})
    }
    free_names = [name if column in others else "" for column, name in enumerate(names)]
    if (named := column_named(free_names, *_NAMES)) is not None:
        return named
    label = column_named(free_names, "label")  # That may be a topic, or a topic's number.
    others = {column: grades for column, grades in others.items() if grades != {None}}
    if label in others and others[label] <= {None, *_USUAL_GRADES}:
        return label
    for column, grades in others.items():
        is_repeating = 1 < len(grades) < len(rows)  # unlike row numbers
        looks_judged = is_repeating and 0 in grades and grades <= _USUAL_GRADES
        if not are_chosen and (column == label or looks_judged):
            cause = f"the column {names[column]!r} may hold judgements"
            raise unclear(path, [Row(NO_LINE, names)], cause, "QUERY,DOCUMENT[,JUDGEMENT]")
    return None


def grade_of(path: str, row: Row, column: int) -> float | None:
    """None where the cell is empty."""
    grade = _grade(cell := row.cell(column))
    if cell and grade is None:
        raise InputError(
            f"{path}: line {row.line} has {cell[:40]!r} where a judgement should be: a number, "
            "true or false, or yes or no."
        )
    return grade


def _grade(cell: str) -> float | None:
    word = cell.lower()
    return float(word in _YES) if word in _YES + _NO else number(cell)
