"""`nearest`: the words or documents that each file puts nearest to some queries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np

from hsr_cli.errors import InputError, quoted
from hsr_cli.io.spool import Spool, spooled
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.options import FitOptions, ReadOptions
from hsr_cli.pipeline.collectors.nearest import NearestKeys
from hsr_cli.pipeline.reader import Progress, Reader, reading
from hsr_cli.pipeline.wanted_rows import WantedRows, text_cutter, want_rows
from hsr_cli.pipeline.words import read_first_words, warnings_on_keys
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import mean_rows, unit_rows
from hsr_cli.rows.keys import key_bytes, key_text
from hsr_cli.rows.neighbours import nearest_rows
from hsr_cli.rows.types import Vectors
from hsr_cli.sheets.documents import read_documents
from hsr_cli.texts.lookup import CutTexts, TextRows
from hsr_cli.texts.queries import Query
from hsr_cli.texts.texts import OWN_WORDS, PROSE, Numbering, Texts

# A batch's tokens and its means then take a few tens of megabytes each.
_LETTERS_AT_ONCE = 2_000_000
_DOCUMENTS_AT_ONCE = 10_000

Ranking = list[tuple[str, float]]  # texts and their cosines, the nearest first


@dataclass(frozen=True)
class Search:
    queries: Sequence[str]
    top: int
    corpus: str | None
    columns: Sequence[str] | None


@dataclass(frozen=True)
class Answer:
    embedding: str
    text: str
    query: Query
    nearest: Ranking


def find_nearest(
    paths: Sequence[str],
    search: Search,
    words: FitOptions,
    read: ReadOptions,
    warn: Callable[[str, Iterable[str]], None],
    progress: Progress | None,
) -> list[list[Answer]]:
    """For each query, each file's answer. Some file must know a word of each."""
    by_file = []
    with ExitStack() as closing:
        documents = None
        if search.corpus is not None:  # A pipe can be read only once, whatever the files' number.
            batches = _in_batches(read_documents(search.corpus, search.columns))
            documents = closing.enter_context(spooled(search.corpus, batches))
        for path in paths:
            with reading(path, read, progress) as reader:
                first = read_first_words(reader, words, is_one_of_several=len(paths) > 1)
                advice = warnings_on_keys(reader, first)
                if documents is None:
                    queries, rankings = _search_words(reader, first.spelling, search)
                else:
                    queries, rankings = _search_documents(reader, first.spelling, search, documents)
                warn(reader.source.name, [*reader.warnings(), *advice])
            answers = [
                Answer(path, text, query, [] if query.unit is None else next(rankings))
                for text, query in zip(search.queries, queries, strict=True)
            ]
            by_file.append(answers)
    by_query = [list(answers) for answers in zip(*by_file, strict=True)]
    for answers in by_query:
        if all(answer.query.unit is None for answer in answers):
            shown = quoted(key_bytes(answers[0].text))
            raise InputError(f"no word of the query {shown} is known to {' or '.join(paths)}.")
    return by_query


def _units(queries: list[Query]) -> Vectors:
    """Of those that have a known word. The searches give a ranking for each of these."""
    return np.array([query.unit for query in queries if query.unit is not None], np.float32)


def _search_words(
    reader: Reader, spelling: Spelling, search: Search
) -> tuple[list[Query], Iterator[Ranking]]:
    queries = _read_queries(reader, spelling, search.queries)
    known = [query for query in queries if query.unit is not None]
    if not known:
        return queries, iter([])
    count = search.top + max(len(query.own_keys) for query in known)
    nearest = _nearest_keys(reader, _units(known), count)
    rankings = (
        [(key_text(near.key), near.cosine) for near in best if near.key not in query.own_keys]
        for query, best in zip(known, nearest.best, strict=True)
    )
    return queries, (ranking[: search.top] for ranking in rankings)


def _read_queries(reader: Reader, spelling: Spelling, texts: Sequence[str]) -> list[Query]:
    """A query that is a key, such as New_York, is left whole."""
    source = reader.source
    ways = [(Texts([text.strip()], OWN_WORDS), Texts([text], PROSE)) for text in texts]
    wanted = want_rows(reader, spelling, [texts for pair in ways for texts in pair])
    collector = wanted.collector()
    reader.skim(f"looking the queries up in {source.name}", [collector])
    block, row_of_key = wanted.known_rows(source, collector)

    def cut(whole: Texts, prose: Texts) -> CutTexts:
        keys = (key for piece in wanted.cuts[whole].pieces() for key in piece if key in row_of_key)
        is_key = any(key_bytes(key) in collector.keys for key in keys)
        is_one_piece = len(list(wanted.cuts[whole].pieces())) == 1
        return wanted.cuts[whole if is_key and is_one_piece and not source.tokenizer else prose]

    return [Query.of(cut(*pair), block, row_of_key, source.special_keys) for pair in ways]


def _nearest_keys(reader: Reader, queries: Vectors, count: int) -> NearestKeys:
    """A key counts by its first row, and only a whole pass shows which rows are not that."""
    source = reader.source
    nearest = NearestKeys(queries, count, source.idle_rows)
    reader.scan(f"searching {source.name}", [nearest], keeps_input=True)
    if np.isin(nearest.rows(), reader.duplicates).any():
        nearest = NearestKeys(queries, count, np.union1d(source.idle_rows, reader.duplicates))
        reader.scan("searching without duplicates", [nearest])
    return nearest


def _search_documents(
    reader: Reader, spelling: Spelling, search: Search, documents: Spool[list[str]]
) -> tuple[list[Query], Iterator[Ranking]]:
    """It holds the rows of the documents' words, and one batch of documents at a time."""
    source = reader.source
    tokenize = source.tokenizer.tokenize if source.tokenizer else partial(map, PROSE.cut)
    numbering = Numbering()
    batches = _with_progress(reader, "reading the documents", documents)
    with spooled("the documents", map(numbering.of_texts, map(tokenize, batches))) as numbered:
        cut = text_cutter(reader, spelling)
        tokens = Texts(list(numbering), OWN_WORDS)
        vocabulary = CutTexts.by_tokenizer([tokens.texts]) if source.tokenizer else cut(tokens)
        asked = [Texts([text], PROSE) for text in search.queries]
        cuts = {texts: cut(texts) for texts in asked}
        wanted = WantedRows(source.dims, cuts | {tokens: vocabulary}, 0)
        collector = wanted.collector()
        reader.scan(f"reading {source.name}", [collector])
        block, row_of_key = wanted.known_rows(source, collector)

        queries = [Query.of(each, block, row_of_key, source.special_keys) for each in cuts.values()]
        units = _units(queries)
        if not len(units):
            return queries, iter([])
        token_rows = vocabulary.token_rows(row_of_key)
        rankings: list[Ranking] = [[] for _ in units]
        batches = _with_progress(reader, "searching", documents)
        for texts, (numbers, ends) in zip(batches, numbered, strict=True):
            found = _nearest_texts(units, texts, token_rows.of_texts(numbers, ends), block, search)
            for ranking, more in zip(rankings, found, strict=False):
                ranking[:] = _best(ranking + more, search.top)
    return queries, iter(rankings)


def _nearest_texts(
    queries: Vectors, texts: list[str], lookup: TextRows, block: Block, search: Search
) -> Iterator[Ranking]:
    """For each query, unless no text has a known word."""
    known = lookup.is_known.nonzero()[0]
    if not len(known):
        return
    means = mean_rows(block.values, lookup.rows, lookup.ends)[known]
    places, cosines = nearest_rows(queries, unit_rows(means, out=means), search.top)
    for rows, their_cosines in zip(known[places], cosines.tolist(), strict=True):
        yield [(texts[row], cosine) for row, cosine in zip(rows, their_cosines, strict=True)]


def _best(found: Ranking, count: int) -> Ranking:
    """Equal documents count once."""
    return sorted(dict(found).items(), key=lambda item: -item[1])[:count]


def _in_batches(documents: Iterable[str]) -> Iterator[list[str]]:
    batch: dict[str, None] = {}
    letters = 0
    for document in documents:
        batch[document] = None
        letters += len(document)
        if letters >= _LETTERS_AT_ONCE or len(batch) == _DOCUMENTS_AT_ONCE:
            yield list(batch)
            batch = {}
            letters = 0
    if batch:
        yield list(batch)


def _with_progress(reader: Reader, name: str, batches: Iterable[list[str]]) -> Iterator[list[str]]:
    done = 0
    for batch in batches:
        yield batch
        done += len(batch)
        if reader.progress:
            reader.progress(name, done, None)
