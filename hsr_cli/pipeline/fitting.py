"""Fit methods to what a survey collected."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hsr_cli.errors import FitError, counted, quoted
from hsr_cli.formats.embedding import Embedding
from hsr_cli.lexicon.order import Lottery, frequency_of_rank
from hsr_cli.methods import CONTENT_WORDS, METHODS, Need, projection
from hsr_cli.methods.evidence import RANKED_WORDS, Moments, Predictors, RankedWords
from hsr_cli.model.stop_rows import StopRows, Witnesses
from hsr_cli.model.transform import Settings, Transform
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.collectors.rows import (
    Duplicates,
    FrequentRows,
    Landmarks,
    ListedRows,
    MomentSums,
    RareSums,
)
from hsr_cli.pipeline.words import WordFacts
from hsr_cli.rows.block import Block, Doubles, Keys, Vectors
from hsr_cli.rows.geometry import first_non_finite_row

# For a mark that a list of word counts leaves out. Commas and full stops are among the first ten.
_PUNCTUATION_RANK = 10
_MOST_KEPT = 1000
_ROWS_AT_ONCE = 2000


@dataclass
class Findings:
    """The collectors of one pass: those that the planned methods need."""

    stop: ListedRows | None = None  # in any case
    kept: ListedRows | None = None
    rare: RareSums | None = None
    landmarks: Landmarks | None = None
    frequent: dict[Need, FrequentRows] = field(default_factory=dict)
    sums: dict[Need, MomentSums] = field(default_factory=dict)
    duplicates: Duplicates = field(default_factory=Duplicates)


class Survey:
    """The evidence for the planned methods."""

    def __init__(
        self, source: Embedding, options: FitOptions, facts: WordFacts, found: Findings
    ) -> None:
        self._source, self._options, self._facts, self._found = source, options, facts, found
        self._spelled = (found.stop or ListedRows([])).block(source.shape.dims)
        self._kept = found.kept.keys if found.kept else {}
        self.duplicates = found.duplicates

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
        fitted = replace(fitted, method=method, settings=settings)
        if dims := self._options.dims:
            fitted = replace(fitted, projection=projection.fit(self._denoised(fitted), dims))
        fingerprint = self._found.landmarks.fingerprint if self._found.landmarks else None
        return replace(fitted, kept_keys=self._facts.kept_keys, fingerprint=fingerprint)

    def forget_rows(self) -> None:
        """After the last fit, since they can take more memory than all the rest."""
        self._found.frequent.clear()
        self._found.rare = None

    def _denoised(self, fitted: Transform) -> Iterator[tuple[Vectors, Doubles]]:
        """The frequent rows and their weights, a part at a time."""
        frequent = self._found.frequent["projection"]
        weights = projection.weight_of_frequency(frequency_of_rank(frequent.ranks))
        if isinstance(self._facts.any_ranking, Lottery):
            weights[:] = 1
        for start in range(0, len(weights), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            block = fitted.denoise(Block(Keys.of(frequent.keys[part]), frequent.vectors(part)))
            if first_non_finite_row(block.values) is not None:
                raise FitError("the vectors are too long for --dims.")
            yield block.values, weights[part]

    def _settings(self, method: str) -> Settings:
        settings: Settings = {}
        if "stop_words" in METHODS[method].needs:
            settings["language"] = self._facts.language
            settings["stop_words"] = len(self.stop_vectors())
            settings["stand_ins"] = self._facts.has_stand_ins
        if METHODS[method].takes("frequencies"):
            settings["own_frequencies"] = self._facts.has_frequencies
        if self._facts.kept_keys:
            settings["kept"] = len(self._kept)
        return settings

    def warnings(self) -> list[str]:
        listed, found = self._facts.kept_keys, []
        if absent := [key for key in listed if key not in self._kept]:
            found += [
                f"--keep lists {counted(len(absent), 'key')} not in it, such as {quoted(absent[0])}"
            ]
        if len(listed) > _MOST_KEPT:
            found += [
                f"--keep leaves its {len(listed):,} keys as they are, not denoised. To write only "
                "those words, use --vocab"
            ]
        return found

    def stop_vectors(self, *, are_needed: bool = False) -> Doubles:
        listed = set(self._facts.stop_keys())
        found = {key: row for row, key in enumerate(self._spelled.keys.to_list()) if key in listed}
        self._facts.check_stop_words(list(found), are_needed=are_needed)
        return self._spelled.values[list(found.values())].astype(np.float64)

    def stop_rows(self) -> StopRows:
        facts = self._facts
        others = [*facts.punctuation_keys(), *facts.opening_stop_keys(), *facts.special_keys]
        certain = list(dict.fromkeys([*self._facts.stop_keys(), *others]))
        witnesses = Witnesses.of(certain, self._spelled, self._content[:CONTENT_WORDS])
        return StopRows([*self._facts.any_case_stop_keys(), *others], witnesses)

    def _most_frequent(self, need: Need) -> FrequentRows:
        best, facts = self._found.frequent[need], self._facts
        if facts.has_frequencies and facts.ranking.index.places.keys().isdisjoint(best.keys):
            raise FitError("none of its content words is in the --frequencies list.")
        return best

    @cached_property
    def _content(self) -> Vectors:
        return self._most_frequent("stop_words").vectors()

    def predictors(self) -> Predictors:
        return Predictors(self.stop_vectors(are_needed=True), self._content.astype(np.float64))

    def ranked_words(self) -> RankedWords:
        best, ranking = self._most_frequent("ranked_words"), self._facts.ranking
        pairs = list(enumerate(ranking.index.keys[:RANKED_WORDS], 1))
        if self._facts.unlisted_rows_have_ranks:
            pairs += zip(best.ranks.tolist(), best.keys, strict=True)
        if self._facts.has_frequencies:
            marks = (key for key in self._facts.punctuation_keys() if key not in ranking.index)
            pairs += ((_PUNCTUATION_RANK, key) for key in marks)
        pairs += ((1, key) for key in self._facts.special_keys)
        rank_of_key = {key: rank for rank, key in pairs if rank < RANKED_WORDS}
        is_sure = self._facts.unlisted_rows_have_ranks | (best.ranks <= len(ranking.index.keys))
        # Under a list of far more words than the file has, the held rows are the rare ones too.
        rare = self._found.rare if best.ranks[-1] < 2 * len(best.ranks) else None
        return RankedWords(
            best.vectors, best.ranks, is_sure, rare.total() if rare else 0.0, rank_of_key
        )

    def moments(self) -> Moments:
        return self._found.sums["moments"].moments

    def weighted_moments(self) -> Moments:
        sums, source = self._found.sums["weighted_moments"], self._source
        # Whitening on a handful of words would flatten all the others onto them.
        needed = min(2 * source.shape.dims, (source.rows or 0) // 2)
        if self._facts.ranking.index.keys and sums.rows_weighed < needed:
            whose = "--frequencies" if self._facts.has_frequencies else "bundled English"
            raise FitError(
                f"the {whose} list covers {counted(sums.rows_weighed, 'key')} of it, and "
                f"this method needs {needed}."
            )
        return sums.moments
