from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.parameters import pick
from hsr_cli.cli.side_by_side import WIDTH, Cell, end_of, layout, table, wrapped
from hsr_cli.errors import OptionError
from hsr_cli.options import FitOptions, ReadOptions

if TYPE_CHECKING:
    from hsr_cli.jobs.nearest import Answer

# Four files of words fit side by side, or three of documents.
_NARROWEST_FOR_WORDS = 23
_NARROWEST_FOR_DOCUMENTS = 31
_MOST_LINES = 3  # of one document
_MOST_LINES_OF_TOKENS = 20


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=parameters.PATH)
@click.option(
    "--query",
    "queries",
    multiple=True,
    required=True,
    metavar="TEXT",
    help="A word or text to search for; repeatable.",
)
@parameters.documents("Search these documents, not the words.")
@click.option(
    "--columns",
    type=lambda names: [name.strip() for name in names.split(",")],
    metavar="TEXT",
    help="The column of --corpus that has the documents, by name or by number from 1.",
)
@click.option(
    "--top",
    type=parameters.COUNT,
    default=10,
    show_default=True,
    metavar="N",
    help="How many to show for each query.",
)
@parameters.language
@parameters.key_spelling
@parameters.reading
@parameters.as_json
def nearest(files: tuple[str, ...], **given: Any) -> None:
    """Show the words or documents that are nearest to a query.

    Files stand side by side, each with the query as it reads it, and the cosines.

    \b
    Example:
      hsr nearest glove.txt glove.hsr.txt --query bank --query "not good"
    """
    from hsr_cli.jobs.nearest import Search, find_nearest
    from hsr_cli.sheets.documents import files_with

    search = pick(Search, given)
    if search.columns and search.corpus is None:
        raise OptionError("--columns applies to --corpus.")
    options = pick(FitOptions, given), pick(ReadOptions, given)
    with display.progress_bar(given["quiet"]) as progress:
        by_query = find_nearest(files, search, *options, display.warn, progress)
    answers = [answer for answers in by_query for answer in answers]
    shown = {text for answer in answers for text, _ in answer.nearest}
    file_of = files_with(search.corpus, shown) if search.corpus else {}
    if given["as_json"]:
        display.show_json({"results": [_json(answer, file_of) for answer in answers]})
        return
    narrowest = _NARROWEST_FOR_WORDS if search.corpus is None else _NARROWEST_FOR_DOCUMENTS
    display.show("\n\n".join(_text(each, narrowest, file_of) for each in by_query))


def _json(answer: Answer, file_of: dict[str, str]) -> dict[str, Any]:
    nearest = [
        {
            "text": text,
            "cosine": round(cosine, 6),
            **({"file": file_of[text]} if text in file_of else {}),
        }
        for text, cosine in answer.nearest
    ]
    return {
        "embedding": answer.embedding,
        "query": answer.text,
        "tokens": answer.query.tokens,
        "unknown_words": answer.query.unknown_words,
        "nearest": nearest,
    }


def _text(answers: list[Answer], narrowest: int, file_of: dict[str, str]) -> str:
    """Files that do not fit go on in another table below."""
    abreast, width = layout(len(answers), narrowest)
    columns = [_column(answer, width, file_of) for answer in answers]
    tables = (table(columns[start : start + abreast]) for start in range(0, len(columns), abreast))
    title = wrapped(answers[0].text, WIDTH, _MOST_LINES)
    return "\n".join([*title, "\n\n".join(map("\n".join, tables))])


def _column(answer: Answer, width: int, file_of: dict[str, str]) -> list[Cell]:
    def labelled(label: str, text: str, most_lines: int = _MOST_LINES) -> Cell:
        first, *others = wrapped(text, width - len(label), most_lines)
        return [label + first, *(" " * len(label) + line for line in others)]

    def named(text: str) -> str:
        return f"{file_of[text]}: {text}" if text in file_of else text

    query = answer.query
    cells = [
        [end_of(answer.embedding, width)],
        labelled("read as: ", " ".join(query.tokens), _MOST_LINES_OF_TOKENS),
        labelled("unknown: ", " ".join(query.unknown_words)) if query.unknown_words else [],
        *(labelled(f"{cosine:5.2f} ", named(text)) for text, cosine in answer.nearest),
    ]
    if not answer.nearest:
        cells.append(["no known word" if query.unit is None else "nothing to compare with"])
    return cells
