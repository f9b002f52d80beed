"""The collectors that a plan needs, and what methods may ask of them after the survey."""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from hsr_cli.errors import FitError, counted
from hsr_cli.formats.chunk import Collector
from hsr_cli.lexicon.ranking import frequency_of_rank
from hsr_cli.lexicon.stop_words import StopWords
from hsr_cli.methods import CONTENT_WORDS, METHODS, Need
from hsr_cli.methods.evidence import (
    RANKED_WORDS,
    CorpusWords,
    Evidence,
    Moments,
    RankedWords,
    rows_to_rank,
)
from hsr_cli.methods.projection import PROJECTION_WORDS
from hsr_cli.model.fingerprint import Fingerprint
from hsr_cli.model.fitted import Settings
from hsr_cli.model.stop_rows import StopDirections, StopRows
from hsr_cli.pipeline.collectors.corpus_rows import CorpusRows
from hsr_cli.pipeline.collectors.fingerprints import Landmarks
from hsr_cli.pipeline.collectors.rows import FrequentRows, ListedRows
from hsr_cli.pipeline.collectors.sums import MomentSums, RareSums
from hsr_cli.pipeline.plan import Plan
from hsr_cli.pipeline.reader import Reader
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.types import Doubles, Vectors

# For a mark that a list of word counts leaves out. Commas and full stops are among the first ten.
_PUNCTUATION_RANK = 10
_ROWS_AT_ONCE = 2000  # keep their float64 copies to a few megabytes


class SurveyEvidence(Evidence):
    """Only `run_survey` makes one."""

    def __init__(self, reader: Reader, plan: Plan, *, is_saved: bool) -> None:
        source = reader.source
        order = plan.words.order
        needs = plan.needs
        dims = source.dims
        self.plan = plan
        self.dims = dims
        self._reader = reader
        self._order = order
        self._special_keys = list(source.special_keys)

        self._kept = ListedRows(dims, plan.words.kept_keys)
        self._landmarks = Landmarks(dims) if is_saved else None
        self._spelled = ListedRows(dims, [])
        self._frequent: dict[Need, FrequentRows] = {}
        self._rare: RareSums | None = None
        if "stop_words" in needs:
            spellings = self._stop.any_case_keys()
            keys = [*spellings, *self._stop.predictor_keys()]
            self._spelled = ListedRows(dims, keys, ignore_case=True)
            count = max(METHODS[method].content_words for method in plan.methods)
            content = FrequentRows(order.of_content_words, count, dims, except_keys=spellings)
            self._frequent["stop_words"] = content
        if "ranked_words" in needs:
            self._frequent["ranked_words"] = FrequentRows(order.ranking, rows_to_rank(dims), dims)
            if order.ranks_every_row:
                self._rare = RareSums(order.ranking, rows_to_rank(dims), dims)
        if "projection" in needs:
            count = min(PROJECTION_WORDS, reader.rows or PROJECTION_WORDS)
            self._frequent["projection"] = FrequentRows(order.ranking, count, dims)

        self._corpus = CorpusRows(source, plan.corpus, plan.words) if plan.corpus else None
        self._sums: dict[Need, MomentSums] = {}
        if "moments" in needs:
            self._sums["moments"] = MomentSums(dims, source.idle_rows)
        if "weighted_moments" in needs:
            self._sums["weighted_moments"] = MomentSums(dims, source.idle_rows, order.ranking)

        self.sums = list(self._sums.values())
        self.collectors: list[Collector] = [*self._frequent.values()]
        if "stop_words" in needs:
            self.collectors.append(self._spelled)
        if plan.words.kept_keys:
            self.collectors.append(self._kept)
        self.collectors += filter(None, [self._rare, self._landmarks, self._corpus])

    @property
    def _stop(self) -> StopWords:
        assert self.plan.words.stop, "the method's needs must name stop_words"
        return self.plan.words.stop

    @property
    def kept_found(self) -> Collection[bytes]:
        return self._kept.keys

    def fingerprint(self) -> Fingerprint | None:
        return self._landmarks.fingerprint() if self._landmarks else None

    def stop_settings(self) -> Settings:
        return {
            "language": self.plan.words.language.name,
            "stop_words": len(self._predicting_rows),
            "stand_ins": self._stop.are_stand_ins,
        }

    @cached_property
    def _predicting_rows(self) -> dict[bytes, int]:
        listed = set(self._stop.predictor_keys())
        return {key: row for row, key in enumerate(self._spelled.keys) if key in listed}

    def stop_vectors(self, *, are_needed: bool) -> Doubles:
        found = self._predicting_rows
        if self._stop.were_left_out(list(found), self._reader.rows or 0) and are_needed:
            raise FitError(
                "it seems trained without stop words, and this method learns from those. "
                "Use --method hsr-plus, or list its emptiest words with --stopwords."
            )
        return self._spelled.block().values[list(found.values())].astype(np.float64)

    def content_vectors(self) -> Vectors:
        return self._most_frequent("stop_words").vectors()

    def stop_rows(self) -> StopRows:
        stop = self._stop
        others = [*stop.punctuation_keys(), *stop.opening_keys(), *self._special_keys]
        certain = list(dict.fromkeys([*stop.predictor_keys(), *others]))
        content = self.content_vectors()[:CONTENT_WORDS]
        directions = StopDirections.of(certain, self._spelled.block(), content)
        return StopRows([*stop.any_case_keys(), *others], directions)

    def _most_frequent(self, need: Need) -> FrequentRows:
        best = self._frequent[need]
        if self._order.is_own and self._order.ranking.index.places.keys().isdisjoint(best.keys):
            raise FitError("none of its content words is in the --frequencies list.")
        return best

    def ranked_words(self) -> RankedWords:
        best, order = self._most_frequent("ranked_words"), self._order
        listed = order.ranking.index
        pairs = list(enumerate(listed.keys[:RANKED_WORDS], 1))
        if order.ranks_every_row:
            pairs += zip(best.ranks.tolist(), best.keys, strict=True)
        if order.is_own:
            marks = (key for key in self._stop.punctuation_keys() if key not in listed)
            pairs += ((_PUNCTUATION_RANK, key) for key in marks)
        pairs += ((1, key) for key in self._special_keys)
        rank_of_key = {key: rank for rank, key in pairs if rank < RANKED_WORDS}
        is_sure = order.ranks_every_row | (best.ranks <= len(listed.keys))
        # Under a list of far more words than the file has, the held rows are the rare ones too.
        holds_rare_words = best.ranks[-1] >= 2 * len(best.ranks)
        rest = 0.0 if self._rare is None or holds_rare_words else self._rare.total
        return RankedWords(best.vectors, best.ranks, is_sure, rest, rank_of_key)

    def moments(self) -> Moments:
        return self._sums["moments"].moments

    def weighted_moments(self) -> Moments:
        sums = self._sums["weighted_moments"]
        # Whitening on a handful of words would flatten all the others onto them.
        needed = min(2 * self.dims, (self._reader.rows or 0) // 2)
        if self._order.ranking.index.keys and sums.rows_weighed < needed:
            whose = "--frequencies" if self._order.is_own else "bundled English"
            raise FitError(
                f"the {whose} list covers {counted(sums.rows_weighed, 'key')} of it, and "
                f"this method needs {needed}."
            )
        return sums.moments

    def corpus_words(self) -> CorpusWords:
        assert self._corpus and self._corpus.words
        self._corpus.refuse_other_language(self._frequent["ranked_words"].keys)
        return self._corpus.words

    def report_progress(self, name: str, share: float) -> None:
        if self._reader.progress:
            self._reader.progress(name, 0, share)

    def frequent_rows(self) -> Iterator[tuple[Block, Doubles]]:
        frequent = self._frequent["projection"]
        frequencies = frequency_of_rank(frequent.ranks)
        if not self._order.is_known:
            frequencies[:] = 1
        for start in range(0, len(frequencies), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            yield Block(Keys.of(frequent.keys[part]), frequent.vectors(part)), frequencies[part]
