"""--corpus: read the documents, cut as the table would cut them."""

import itertools
import os
from collections.abc import Iterable, Mapping

from hsr_cli.errors import FitError, InputError, OptionError, counted, os_errors_as
from hsr_cli.lexicon.scripts import UNSPACED
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.reader import Reader
from hsr_cli.pipeline.wanted_rows import words_when_needed
from hsr_cli.sheets.documents import read_documents
from hsr_cli.sheets.lines import whole_letters
from hsr_cli.texts.corpus import Corpus
from hsr_cli.texts.cutting import longest_keys, words_and_signs

_FEWEST_PASSAGES = 10  # the fewest that clearly gained over hsr-plus, in each of three collections
_DOCUMENTS_AT_ONCE = 1000  # between two reports of progress


def read_corpus(reader: Reader, spelling: Spelling, options: FitOptions) -> Corpus:
    name, documents = corpus_documents(options)
    all_words = words_when_needed(reader, spelling)

    def cut(number: int, document: str) -> list[str]:
        if reader.progress and number % _DOCUMENTS_AT_ONCE == 0:
            reader.progress("reading the documents", number, None)
        tokens = words_and_signs(document)
        if document.isascii() or not UNSPACED.search(document):
            return tokens
        return [
            piece
            for token in tokens
            for piece in (longest_keys(token, all_words()) if UNSPACED.search(token) else [token])
        ]

    with os_errors_as(InputError, f"cannot keep a temporary copy of {name} in TMPDIR"):
        corpus = Corpus(itertools.starmap(cut, enumerate(documents)))
    reader.closing.callback(corpus.close)
    if len(corpus) < _FEWEST_PASSAGES:
        raise FitError(
            f"{name} has {counted(len(corpus), 'different document')}, and a fit needs "
            f"{_FEWEST_PASSAGES}. Give each its own line, or drop --corpus."
        )
    return corpus


def corpus_documents(options: FitOptions) -> tuple[str, Iterable[str]]:
    """With their name for messages."""
    given = options.corpus
    if isinstance(given, str | os.PathLike):
        return os.fspath(given), read_documents(os.fspath(given), options.columns)
    # A dict or a pandas table would give the names of its documents or columns.
    if not isinstance(given, Iterable) or isinstance(given, Mapping) or hasattr(given, "columns"):
        raise OptionError("corpus must be a path, or a list of the documents as strings.")
    return "the corpus", map(_as_document, given)


def _as_document(given: object) -> str:
    if not isinstance(given, str):
        raise InputError(f"corpus: each document must be a string, not {given!r:.40}.")
    return whole_letters(given)
