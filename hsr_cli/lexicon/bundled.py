"""The lists that ship with the package."""

from functools import cache
from pathlib import Path

from hsr_cli.errors import OptionError

_DATA = Path(__file__).parent / "data"

# Every language that has a stop-word list or a task, with its ISO 639-1 and 639-3 codes.
CODES = {
    "arabic": ("ar", "ara"), "azerbaijani": ("az", "aze"), "bengali": ("bn", "ben"),
    "chinese": ("zh", "zho"), "danish": ("da", "dan"), "dutch": ("nl", "nld"),
    "english": ("en", "eng"), "finnish": ("fi", "fin"), "french": ("fr", "fra"),
    "german": ("de", "deu"), "greek": ("el", "ell"), "hindi": ("hi", "hin"),
    "hungarian": ("hu", "hun"), "indonesian": ("id", "ind"), "italian": ("it", "ita"),
    "japanese": ("ja", "jpn"), "kazakh": ("kk", "kaz"), "nepali": ("ne", "nep"),
    "norwegian": ("no", "nor", "nb", "nob"), "polish": ("pl", "pol"), "portuguese": ("pt", "por"),
    "romanian": ("ro", "ron"), "russian": ("ru", "rus"), "slovene": ("sl", "slv"),
    "spanish": ("es", "spa"), "swedish": ("sv", "swe"), "tajik": ("tg", "tgk"),
    "thai": ("th", "tha"), "turkish": ("tr", "tur"), "vietnamese": ("vi", "vie"),
}  # fmt: skip


def language_named(name: str | None) -> str | None:
    """The English name for a name or code, such as pt-BR. None stands for auto."""
    wanted = (name or "auto").lower().replace("_", "-").partition("-")[0]
    for language, codes in CODES.items():
        if wanted in (language, *codes):
            return language
    if wanted != "auto":
        raise OptionError(
            f"--language must be one of {', '.join(CODES)}, or its ISO code, not {name!r}. "
            "Other languages need no --language."
        )
    return None


@cache
def listed_languages() -> list[str]:
    return sorted(path.name for path in (_DATA / "stopwords").iterdir())


@cache
def stop_words(language: str) -> list[str]:
    lines = map(str.strip, (_DATA / "stopwords" / language).read_text("utf-8-sig").split("\n"))
    return list(dict.fromkeys(filter(None, lines)))


@cache
def ranked_english() -> list[str]:
    return (_DATA / "english_ranks.txt").read_text("utf-8").splitlines()
