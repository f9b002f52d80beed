"""The methods. Each module has `fit(evidence, options) -> FittedMethod`: arrays in, no files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hsr_cli.errors import OptionError
from hsr_cli.options import FitOptions, check_choice, flag

# The part of the evidence that the survey must collect. The stop words come with the most frequent
# content words.
Need = Literal["stop_words", "ranked_words", "moments", "weighted_moments", "corpus", "projection"]

CONTENT_WORDS = 1000  # predict the stop words, in the second step

_RANKING = ("language", "frequencies", "key_prefix", "key_tags")
_LISTS = ("stopwords", *_RANKING)
_REGRESSION = ("alpha", "alpha_stop", "one_step", *_LISTS)


@dataclass(frozen=True)
class Method:
    module: str
    purpose: str  # for help
    needs: tuple[Need, ...]
    options: tuple[str, ...] = ()
    max_dims: int = 4096  # for a decomposition of the whole covariance
    content_words: int = CONTENT_WORDS

    def takes(self, option: str, is_projected: bool = False) -> bool:
        """A projection is fitted on the most frequent words."""
        return option in ("keep", "dims", *self.options, *(_RANKING if is_projected else ()))


METHODS = {
    "hsr": Method(
        "ridge",
        "removes what words share with stop words such as the and of",
        ("stop_words",),
        _REGRESSION,
        max_dims=16_384,
    ),
    "hsr-plus": Method(
        "plus",
        "the best for search and sentences; also makes common words count less",
        ("stop_words", "ranked_words"),
        _LISTS,
    ),
    "hsr-search": Method(
        "search.fit",
        "the best for searching your own documents; --corpus names them and selects it",
        ("stop_words", "ranked_words", "corpus"),
        ("corpus", "columns", *_LISTS),
    ),
    "hsr-mlp": Method(
        "mlp",
        "as hsr, with a small neural network; slower, and seldom better",
        ("stop_words",),
        _REGRESSION,
        content_words=2 * CONTENT_WORDS,
    ),
    "abtt": Method(
        "abtt",
        "removes the few strongest directions; a smaller gain that keeps analogies",
        ("moments",),
        ("components",),
    ),
    "cn": Method(
        "conceptor",
        "damps all strong directions; good for single words, and keeps analogies",
        ("moments",),
    ),
    "sb": Method(
        "search_beta",
        "evens out the directions a little; a baseline that often gains nothing",
        ("moments",),
    ),
    "zipf": Method(
        "zipf",
        "evens out the directions fully, going by frequent words",
        ("weighted_moments",),
        _RANKING,
    ),
    "none": Method("unchanged", "no denoising; with --dims, shrinks a table that is clean", ()),
}
DEFAULT_METHOD = "hsr"
NO_DENOISING = "none"
CORPUS_METHOD = "hsr-search"
# Those that need nothing but the table.
DENOISING_METHODS = [name for name in METHODS if name not in (NO_DENOISING, CORPUS_METHOD)]


def choose_method(named: str | None, options: FitOptions) -> tuple[str, bool]:
    """Also says whether it is the default, which the user has not asked for."""
    method = named or (DEFAULT_METHOD if options.corpus is None else CORPUS_METHOD)
    check_options([method], options)
    if method == CORPUS_METHOD and options.corpus is None:
        raise OptionError(f"--method {method} needs your documents. Add --corpus FILE.")
    return method, not named and method == DEFAULT_METHOD


def check_options(methods: Sequence[str], options: FitOptions) -> None:
    """Each option that is given must apply to one of the methods."""
    for method in methods:
        check_choice("method", method, METHODS)
    if NO_DENOISING in methods and not options.dims:
        raise OptionError(
            "--method none changes nothing by itself. Add --dims N for fewer dimensions, or use "
            "hsr convert for another format or --dtype."
        )
    for option in options.given():
        if not any(METHODS[method].takes(option, bool(options.dims)) for method in methods):
            users = ", ".join(name for name, other in METHODS.items() if other.takes(option))
            raise OptionError(
                f"{flag(option)} does not apply to --method {', '.join(methods)}, only to {users}."
            )
