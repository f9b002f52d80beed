"""The suites' names, apart from their tasks so that the command line can list them cheaply."""

from collections.abc import Iterable

SUITES = ("quick", "similarity", "sts", "sts-later", "analogy", "sentiment")
_GROUPS = {"paper": ("similarity", "sts", "sentiment")}
SUITE_NAMES = (*SUITES, *_GROUPS)
DEFAULT_SUITE = "quick"
OWN_SUITE = "own"


def expand(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(suite for name in names for suite in _GROUPS.get(name, [name])))
