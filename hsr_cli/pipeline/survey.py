"""Collect in one pass what any number of methods need, and fit them."""

import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from hsr_cli.block import Reals, Vectors
from hsr_cli.errors import FitError, counted, quoted
from hsr_cli.formats.source import Chunk
from hsr_cli.methods import METHODS, Need
from hsr_cli.methods.evidence import (
    RANKED_WORDS,
    Moments,
    Predictors,
    RankedWords,
    tempered_frequency,
)
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.collectors import Duplicates, FrequentRows, ListedRows, MomentSums
from hsr_cli.pipeline.passes import Collector, Reader
from hsr_cli.pipeline.vocabulary import Vocabulary
from hsr_cli.transform import Settings, Transform


class Survey:
    """Call `plan` for each method, then `run`, then `fit` for each."""

    def __init__(self, reader: Reader, options: FitOptions) -> None:
        self._reader, self._options = reader, options
        self._vocabulary = Vocabulary(reader, options)
        self._language: str | None = None
        self._stop: ListedRows | None = None
        self._frequent: dict[Need, FrequentRows] = {}
        self._content_words = 0
        self._sums: dict[Need, MomentSums] = {}
        self._kept = ListedRows(self._vocabulary.kept_keys)
        self.duplicates = Duplicates()

    def plan(self, method: str) -> None:
        """Raises FitError if the first rows already rule the method out."""
        dims, vocabulary = self._reader.source.layout.dims, self._vocabulary
        needs, most = METHODS[method].needs, METHODS[method].max_dims
        if dims > most:
            raise FitError(f"{dims} dimensions; --method {method} takes at most {most}.")
        if "weighted_moments" in needs or "ranked_words" in needs:
            vocabulary.require_frequencies()
        if "stop_words" in needs:
            self._stop = ListedRows(vocabulary.stop_keys())
            self._language = vocabulary.language
        if "content_words" in needs:
            self._content_words = max(self._content_words, METHODS[method].content_words)
            self._frequent["content_words"] = FrequentRows(
                vocabulary.content_ranking(), self._content_words, vocabulary.any_case_stop_keys()
            )
        if "ranked_words" in needs:
            self._frequent["ranked_words"] = FrequentRows(vocabulary.ranking, RANKED_WORDS)
            self._sums["ranked_words"] = MomentSums(dims, self._tempered, of_units=True)
        if "weighted_moments" in needs:
            self._sums["weighted_moments"] = MomentSums(dims, vocabulary.frequencies)
        if "moments" in needs:
            self._sums["moments"] = MomentSums(dims)

    def _tempered(self, chunk: Chunk) -> Reals:
        return tempered_frequency(self._vocabulary.ranking.ranks(chunk.block.keys, chunk.first_row))

    def run(self, *, again: bool, others: Sequence[Collector] = ()) -> None:
        """Unless a later pass will check the rows, this one does."""
        sums = list(self._sums.values())
        collectors: list[Collector] = [*self._frequent.values(), *sums, *others]
        if self._stop:
            collectors.append(self._stop)
        if self._vocabulary.kept_keys:
            collectors.append(self._kept)
        if sums or not again:
            collectors.append(self.duplicates)
        self._reader.scan("surveying", collectors, again=again or bool(sums))
        if sums and len(self.duplicates.rows):
            for collector in sums:
                collector.restart(skipped=self.duplicates.rows)
            self._reader.scan("surveying without duplicates", sums, again=again)

    def fit(self, method: str) -> Transform:
        module = importlib.import_module(f"hsr_cli.methods.{METHODS[method].module}")
        try:
            with np.errstate(all="ignore"):
                fitted: Transform = module.fit(self, self._options)
        except (np.linalg.LinAlgError, ValueError) as error:
            raise FitError(f"--method {method} has no solution for these vectors.") from error
        if not fitted.is_finite():
            raise FitError(f"the vectors are too short or too long for --method {method}.")
        settings = self._settings(method) | fitted.settings
        return replace(
            fitted, method=method, settings=settings, kept_keys=self._vocabulary.kept_keys
        )

    def _settings(self, method: str) -> Settings:
        settings: Settings = {}
        if "stop_words" in METHODS[method].needs:
            settings["language"] = self._language
            settings["stop_words"] = len(self.stop_vectors())
        if METHODS[method].takes("frequencies"):
            settings["own_frequencies"] = self._vocabulary.has_frequencies
        if self._vocabulary.kept_keys:
            settings["kept"] = len(self._kept.vectors)
        return settings

    def warnings(self) -> list[str]:
        absent = [key for key in self._vocabulary.kept_keys if key not in self._kept.vectors]
        if not absent:
            return []
        return [
            f"--keep lists {counted(len(absent), 'key')} not in it, such as {quoted(absent[0])}"
        ]

    def stop_vectors(self) -> Reals:
        if not (self._stop and self._stop.vectors):
            raise self._vocabulary.no_stop_words()
        return np.array(list(self._stop.vectors.values()), np.float64)

    def _most_frequent(self, need: Need) -> dict[bytes, tuple[int, Vectors]]:
        best, vocabulary = self._frequent[need].best(), self._vocabulary
        if vocabulary.has_frequencies and vocabulary.ranking.index.places.keys().isdisjoint(best):
            raise FitError("none of its content words is in the --frequencies list.")
        return best

    def predictors(self) -> Predictors:
        stop = self.stop_vectors()
        content = [vector for _, vector in self._most_frequent("content_words").values()]
        return Predictors(
            stop, np.array(content, np.float64), self._vocabulary.any_case_stop_keys()
        )

    def ranked_words(self) -> RankedWords:
        best = self._most_frequent("ranked_words")
        ranks, vectors = zip(*best.values(), strict=True)
        listed = enumerate(self._vocabulary.ranking.index.keys[:RANKED_WORDS], 1)
        pairs = [*listed, *zip(ranks, best, strict=True)]
        rank_of_key = {key: rank for rank, key in pairs if rank < RANKED_WORDS}
        return RankedWords(np.array(vectors), np.array(ranks), rank_of_key)

    def unit_moments(self) -> Moments:
        return self._sums["ranked_words"].moments

    def moments(self) -> Moments:
        return self._sums["moments"].moments

    def weighted_moments(self) -> Moments:
        sums, source = self._sums["weighted_moments"], self._reader.source
        # Whitening on a handful of words would flatten all the others onto them.
        needed = min(2 * source.layout.dims, (source.rows or 0) // 2)
        if self._vocabulary.has_frequencies and sums.rows_weighed < needed:
            raise FitError(
                f"the --frequencies list covers {counted(sums.rows_weighed, 'key')} of it, and "
                f"this method needs {needed}."
            )
        return sums.moments


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Methods know no files, so their errors get the file's name here."""
    try:
        yield
    except FitError as error:
        raise FitError(f"{name}: {error}") from error


def fit_method(
    reader: Reader, method: str, options: FitOptions, *, again: bool
) -> tuple[Transform, Survey]:
    with naming(reader.source.name):
        survey = Survey(reader, options)
        survey.plan(method)
        survey.run(again=again)
        return survey.fit(method), survey
