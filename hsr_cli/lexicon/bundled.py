"""The lists that ship with the package."""

from functools import cache
from pathlib import Path

_DATA = Path(__file__).parent / "data"


def languages() -> list[str]:
    return sorted(path.name for path in (_DATA / "stopwords").iterdir())


@cache
def stop_words(language: str) -> list[str]:
    return _lines(_DATA / "stopwords" / language)


@cache
def ranked_english() -> list[str]:
    return _lines(_DATA / "english_ranks.txt")


def _lines(path: Path) -> list[str]:
    lines = map(str.strip, path.read_text("utf-8-sig").split("\n"))
    return list(dict.fromkeys(filter(None, lines)))
