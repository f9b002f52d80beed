"""The methods. Each module has `fit(evidence, options) -> Transform`: arrays in, no files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hsr_cli.errors import OptionError
from hsr_cli.options import FitOptions, check_choice, flag

# The part of the evidence that the survey must collect. The stop words come with the most frequent
# content words.
Need = Literal["stop_words", "ranked_words", "moments", "weighted_moments", "projection"]

CONTENT_WORDS = 1000  # predict the stop words, in the second step

_RANKING = ("language", "frequencies", "key_prefix", "key_tags")
_LISTS = ("stopwords", *_RANKING)
_REGRESSION = ("alpha", "alpha_stop", "one_step", *_LISTS)


@dataclass(frozen=True)
class Method:
    module: str
    needs: tuple[Need, ...]
    options: tuple[str, ...] = ()
    max_dims: int = 4096  # for a decomposition of the whole covariance
    content_words: int = CONTENT_WORDS

    def takes(self, option: str) -> bool:
        return option in ("keep", "dims") or option in self.options


METHODS = {
    "hsr": Method("ridge", ("stop_words",), _REGRESSION, max_dims=16_384),
    "hsr-plus": Method("plus", ("stop_words", "ranked_words"), _LISTS),
    "hsr-mlp": Method("mlp", ("stop_words",), _REGRESSION, content_words=2 * CONTENT_WORDS),
    "abtt": Method("abtt", ("moments",), ("components",)),
    "cn": Method("conceptor", ("moments",)),
    "sb": Method("search_beta", ("moments",)),
    "zipf": Method("zipf", ("weighted_moments",), _RANKING),
}
DEFAULT_METHOD = "hsr"


def check_options(methods: Sequence[str], options: FitOptions) -> None:
    """Each option that is given must apply to one of the methods."""
    for method in methods:
        check_choice("method", method, METHODS)
    for option in options.given():
        ranks_for_projection = options.dims and option in _RANKING
        if not ranks_for_projection and not any(
            METHODS[method].takes(option) for method in methods
        ):
            users = ", ".join(name for name, other in METHODS.items() if other.takes(option))
            raise OptionError(
                f"{flag(option)} does not apply to --method {', '.join(methods)}, only to {users}."
            )
