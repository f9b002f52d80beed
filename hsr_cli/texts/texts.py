"""A task's texts, and how a table of words is to read them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from hsr_cli.lexicon.scripts import UNSPACED
from hsr_cli.rows.types import Indices
from hsr_cli.texts.cutting import treebank, words_and_signs


@dataclass(frozen=True)
class Style:
    cut: Callable[[str], Sequence[str]]
    is_exact: bool  # or else a token is looked up in any case


WORDS = Style(lambda word: [word], is_exact=True)
OWN_WORDS = Style(WORDS.cut, is_exact=False)
PROSE = Style(words_and_signs, is_exact=False)


def paper_style(cased: bool, *, is_own: bool = False) -> Style:
    """The paper drops case, and tokens with no letter. A user's own sentences keep their case."""
    if cased:
        return Style(treebank, not is_own)
    if is_own:
        return Style(lambda text: [t for t in treebank(text) if any(map(str.isalpha, t))], False)
    return Style(lambda text: [*filter(str.islower, treebank(text.lower()))], True)


def is_sentence(text: str) -> bool:
    return " " in text or len(UNSPACED.findall(text)) > 12


class Numbering(defaultdict[str, int]):
    """Gives each new token the next number."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def of_texts(self, texts: Iterable[Sequence[str]]) -> tuple[NDArray[np.int32], Indices]:
        """Their tokens' numbers, and where each text ends."""
        numbers = array("i")
        ends = array("q")
        for tokens in texts:
            numbers.fromlist(list(map(self.__getitem__, tokens)))
            ends.append(len(numbers))
        return np.frombuffer(numbers, np.int32), np.array(ends, np.int64)


@dataclass(frozen=True)
class Bags:
    """Texts as numbers in one list of distinct tokens. `ends` marks the texts off."""

    tokens: list[str]
    numbers: NDArray[np.int32]
    ends: Indices

    @classmethod
    def of(cls, texts: Iterable[Sequence[str]]) -> "Bags":
        numbering = Numbering()
        numbers, ends = numbering.of_texts(texts)
        return cls(list(numbering), numbers, ends)


@dataclass(eq=False)
class Texts:
    texts: list[str]
    style: Style

    @cached_property
    def bags(self) -> Bags:
        return Bags.of(map(self.style.cut, self.texts))
