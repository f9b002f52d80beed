"""Decide which methods can run on a table, and what one pass over it must collect for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hsr_cli.errors import FitError, OptionError
from hsr_cli.methods import DENOISING_METHODS, METHODS, Need
from hsr_cli.methods.projection import MAX_PROJECTED_DIMS
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.corpus import read_corpus
from hsr_cli.pipeline.reader import Reader
from hsr_cli.pipeline.words import TableWords, learn_words
from hsr_cli.texts.corpus import Corpus

_NO_ORDER = (
    "the rows are not in order of frequency, which this method needs. "
    "Give word counts with --frequencies."
)


@dataclass(frozen=True)
class Plan:
    options: FitOptions
    words: TableWords
    methods: list[str]
    ruled_out: dict[str, str]  # the other methods that were asked for, and why
    corpus: Corpus | None = None

    @property
    def needs(self) -> set[Need]:
        """A fit to documents makes its own projection."""
        is_projected_after = self.options.dims and self.corpus is None
        return _needs(self.methods) | ({"projection"} if is_projected_after else set())


def plan_methods(reader: Reader, methods: Sequence[str], options: FitOptions) -> Plan:
    source = reader.source
    if options.dims and options.dims > source.dims:
        raise OptionError(f"--dims {options.dims} is more than the {source.dims} of {source.name}.")
    if options.dims and source.dims > MAX_PROJECTED_DIMS:
        raise FitError(f"{source.dims} dimensions; --dims takes at most {MAX_PROJECTED_DIMS}.")
    words = learn_words(reader, options, needs_stop_words="stop_words" in _needs(methods))
    ruled_out = {name: why for name in methods if (why := _obstacle(name, source.dims, words))}
    return Plan(options, words, [name for name in methods if name not in ruled_out], ruled_out)


def plan_method(reader: Reader, method: str, options: FitOptions) -> Plan:
    """A refusal names the methods that would run."""
    plan = plan_methods(reader, [method], options)
    if why := plan.ruled_out.get(method):
        dims = reader.source.dims
        others = [name for name in DENOISING_METHODS if not _obstacle(name, dims, plan.words)]
        raise FitError(f"{why} These methods would run: {', '.join(others)}." if others else why)
    if options.corpus is not None:
        return replace(plan, corpus=read_corpus(reader, plan.words.first.spelling, options))
    return plan


def _needs(methods: Sequence[str]) -> set[Need]:
    return {need for name in methods for need in METHODS[name].needs}


def _obstacle(name: str, dims: int, words: TableWords) -> str | None:
    method = METHODS[name]
    if dims > method.max_dims:
        return f"{dims} dimensions; --method {name} takes at most {method.max_dims}."
    if "stop_words" in method.needs and words.stop is None:
        return words.why_no_stop_words
    if {"weighted_moments", "ranked_words"} & set(method.needs) and not words.order.is_known:
        return _NO_ORDER
    return None
