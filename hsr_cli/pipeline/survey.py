"""Plan what any number of methods need, and collect it in one pass.

`Plan.collect` is the only way to a `Survey`, and only a `Survey` can fit.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from hsr_cli.errors import FitError, OptionError
from hsr_cli.methods import METHODS
from hsr_cli.methods.evidence import rows_to_rank
from hsr_cli.methods.projection import MAX_DIMS, PROJECTION_WORDS
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.collectors.rows import (
    FrequentRows,
    Landmarks,
    ListedRows,
    MomentSums,
    RareSums,
)
from hsr_cli.pipeline.fitting import Findings, Survey
from hsr_cli.pipeline.reader import Collector, Reader
from hsr_cli.pipeline.words import WordFacts


class Plan:
    def __init__(self, reader: Reader, options: FitOptions, methods: Sequence[str]) -> None:
        self._reader, self._options = reader, options
        if (width := reader.source.shape.dims) < (options.dims or 0):
            raise OptionError(
                f"--dims {options.dims} is more than the {width} of {reader.source.name}."
            )
        if options.dims and width > MAX_DIMS:
            raise FitError(f"{width} dimensions; --dims takes at most {MAX_DIMS}.")
        self.facts = WordFacts(reader, options)
        self.ruled_out = {name: why for name in methods if (why := self.obstacle(name))}
        self.methods = [name for name in methods if name not in self.ruled_out]

    def obstacle(self, method: str) -> str | None:
        """Why the keys or the width rule the method out."""
        dims, wanted = self._reader.source.shape.dims, METHODS[method]
        if dims > wanted.max_dims:
            return f"{dims} dimensions; --method {method} takes at most {wanted.max_dims}."
        try:
            if "stop_words" in wanted.needs:
                _ = self.facts.language, self.facts.stop_keys()
            if "weighted_moments" in wanted.needs or "ranked_words" in wanted.needs:
                _ = self.facts.ranking
        except FitError as error:
            return str(error)
        return None

    def collect(
        self, *, will_reread: bool, is_saved: bool, others: Sequence[Collector] = ()
    ) -> Survey:
        """Unless a later pass will check the rows, this one does."""
        found = self._collectors()
        if is_saved:
            found.landmarks = Landmarks(self._reader.source.shape.dims)
        sums = list(found.sums.values())
        collectors: list[Collector] = [*sums, *found.frequent.values(), *others]
        collectors += filter(None, [found.stop, found.kept, found.rare, found.landmarks])
        if sums or not will_reread:
            collectors.insert(0, found.duplicates)  # The others pick from what it decodes.
        idle = self._reader.source.vocabulary.idle_rows
        for collector in sums:
            collector.restart(skipped=idle)
        self._reader.scan("surveying", collectors, will_reread=will_reread or bool(sums))
        if sums and len(found.duplicates.rows):
            for collector in sums:
                collector.restart(skipped=np.union1d(idle, found.duplicates.rows))
            self._reader.scan("surveying without duplicates", sums, will_reread=will_reread)
        return Survey(self._reader.source, self._options, self.facts, found)

    def _collectors(self) -> Findings:
        facts, dims, found = self.facts, self._reader.source.shape.dims, Findings()
        needs = {need for method in self.methods for need in METHODS[method].needs}
        if facts.kept_keys:
            found.kept = ListedRows(facts.kept_keys)
        if "stop_words" in needs:
            spellings = facts.any_case_stop_keys()
            found.stop = ListedRows([*spellings, *facts.stop_keys()], ignore_case=True)
            count = max(METHODS[method].content_words for method in self.methods)
            found.frequent["stop_words"] = FrequentRows(
                facts.content_ranking(), count, dims, spellings
            )
        if "ranked_words" in needs:
            found.frequent["ranked_words"] = FrequentRows(facts.ranking, rows_to_rank(dims), dims)
            if facts.unlisted_rows_have_ranks:
                found.rare = RareSums(facts.ranking, rows_to_rank(dims), dims)
        if self._options.dims:
            rows = min(PROJECTION_WORDS, self._reader.source.rows or PROJECTION_WORDS)
            found.frequent["projection"] = FrequentRows(facts.any_ranking, rows, dims)
        if "weighted_moments" in needs:
            found.sums["weighted_moments"] = MomentSums(dims, facts.frequencies)
        if "moments" in needs:
            found.sums["moments"] = MomentSums(dims)
        return found


def plan_method(reader: Reader, options: FitOptions, method: str) -> Plan:
    """A refusal names the methods that would run."""
    plan = Plan(reader, options, [method])
    if why := plan.ruled_out.get(method):
        if others := [name for name in METHODS if not plan.obstacle(name)]:
            why += f" These methods would run: {', '.join(others)}."
        raise FitError(why)
    return plan


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Methods know no files, so their errors get the file's name here."""
    try:
        yield
    except FitError as error:
        raise FitError(f"{name}: {error}") from error
