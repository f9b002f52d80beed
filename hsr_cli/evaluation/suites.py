"""The suites' names, apart from their tasks so that the command line can list them cheaply."""

from collections.abc import Iterable

# What each measures, in words for a report.
SUITES = {
    "quick": "telling how alike two words are",
    "quick-sentences": "matching news texts",
    "stsb": "telling how alike two sentences are",
    "search": "finding the passage that answers a question",
    "intent": "matching a customer's message to its intent",
    "similarity": "telling how alike two words are",
    "sts": "telling how alike two sentences are",
    "sts-later": "telling how alike two sentences are",
    "analogy": "solving word analogies",
    "sentiment": "telling good reviews from bad",
}
# What help adds, to tell them apart.
SUITE_DETAILS = {
    "quick": ": 2 sets",
    "stsb": ", in 11 languages",
    "search": ", in 12 languages",
    "similarity": ": 7 sets",
    "sts": ": 20 sets up to 2015",
    "sts-later": ": 6 later sets",
}
OWN_SUITE = "own"
DEFAULT_SUITES = ("quick", "quick-sentences")
OFFLINE_SUITES = (*DEFAULT_SUITES, "analogy")
PAPER_SUITES = ("similarity", "sts", "sentiment")
SUITE_NAMES = (*SUITES, "paper")


def expand(names: Iterable[str]) -> list[str]:
    suites = (suite for name in names for suite in (PAPER_SUITES if name == "paper" else [name]))
    return list(dict.fromkeys(suites))
