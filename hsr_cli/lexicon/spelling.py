"""How a vocabulary spells its words as keys: in capitals, after a prefix, before a tag."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from hsr_cli.lexicon.scripts import WORD_MARKS
from hsr_cli.rows.keys import key_bytes, key_text

_PREFIX = re.compile(rf"(?:/\w+)+/|\w+[:/#]|[{WORD_MARKS}]")
_NORMAL_FORMS: tuple[Literal["NFC", "NFD", "NFKC", "NFKD"], ...] = ("NFC", "NFD", "NFKC", "NFKD")
_TAG = re.compile(r"(?<=.)[_|/][A-Z][A-Z\d$]{0,7}$")
_UNPRINTABLE = [*range(33), *range(127, 161), 173]
_LETTER_OF_BYTE = {byte: 256 + place for place, byte in enumerate(_UNPRINTABLE)}
_BYTE_OF_LETTER = {letter: byte for byte, letter in _LETTER_OF_BYTE.items()}

DOTLESS_I_LANGUAGES = ("turkish", "azerbaijani")  # İ is the capital of i, and I that of ı.


def lowered(text: str, has_dotless_i: bool) -> str:
    return (text.replace("İ", "i").replace("I", "ı") if has_dotless_i else text).lower()


def composed(text: str) -> str:
    """Text from macOS and from PDFs often has a letter and its accent apart."""
    return unicodedata.normalize("NFC", text)


@dataclass(frozen=True)
class Spelling:
    prefix: str = ""
    tags: tuple[str, ...] = ("",)
    capitals: bool = False
    is_byte_level: bool = False  # each byte is spelled as one printable letter, as GPT-2 began
    has_dotless_i: bool = False

    @classmethod
    def of(cls, first_keys: Sequence[str], prefix: str | None, tags: str | None) -> "Spelling":
        listed = [tag.strip() for tag in (tags or "").split(",")]
        prefix = word_mark(first_keys) if prefix is None else prefix
        bare = cls(prefix, tuple(f"_{tag}" if tag[:1].isalnum() else tag for tag in listed))
        words = bare.words(first_keys)
        capitals = sum(map(str.isupper, words)) > 9 * sum(word != word.upper() for word in words)
        found = cls(bare.prefix, bare.tags, capitals)
        return BARE if found == BARE else found

    def lower(self, word: str) -> str:
        return lowered(word, self.has_dotless_i)

    def upper(self, word: str) -> str:
        return (_dotted(word) if self.has_dotless_i else word).upper()

    def words(self, keys: Iterable[str]) -> list[str]:
        """The words of those keys that have the prefix and a tag."""
        words = [
            key[len(self.prefix) : len(key) - len(tag)]
            for key in keys
            for tag in self.tags
            if key.startswith(self.prefix) and key.endswith(tag)
        ]
        if self.is_byte_level:
            return [
                key_text(word.translate(_BYTE_OF_LETTER).encode("latin1", "replace"))
                for word in words
            ]
        return words

    def word_of(self, key: str) -> str:
        """The key itself, if it lacks the prefix or a tag."""
        return key if self is BARE else [*self.words([key]), key][0]

    def keys(self, words: Sequence[str]) -> list[bytes]:
        """A key for each word and tag, in the words' order."""
        if self.capitals:
            words = [self.upper(word) for word in words]
        elif _is_capitalised(words):
            words = [self.lower(word) for word in words]
        return self.dressed(words)

    def keys_as_text(self, word: str) -> list[str]:
        """The keys that one word of a text may have. Punctuation often has no prefix."""
        if self is BARE:
            return [word]
        word = self.upper(word) if self.capitals else word
        return [self.prefix + word + tag for tag in self.tags] + [word] * (not word.isalnum())

    def keys_in_any_case(self, token: str) -> list[str]:
        """The keys that a token may have, the best first: as written, lowered, capitalised."""
        if self is BARE and token.isascii():  # the same, without three calls for each token
            return list(dict.fromkeys([token, token.lower(), token.capitalize()]))
        lower = self.lower(token)
        forms = dict.fromkeys([token, lower, self.upper(lower[:1]) + lower[1:]])
        keys = [key for form in forms for key in self.keys_as_text(form)]
        whole = composed(token)
        return keys if whole == token else keys + self.keys_in_any_case(whole)

    def exact_keys(self, words: Sequence[str]) -> list[bytes]:
        """As `keys`, in any normal form, and "i" for a list's "I": most tables are lower-cased."""
        words = _in_normal_forms(words)
        return self.keys(words) + self.keys([self.lower(word) for word in words])

    def any_case_keys(self, words: Iterable[str]) -> list[bytes]:
        """Enough spellings that ignoring ASCII case finds Über for über, and İçin for için."""
        forms = (
            form
            for word in words
            for dotted in ([word] if word.isascii() and "i" not in word else [word, _dotted(word)])
            for form in (word, word.lower(), dotted.upper(), dotted.capitalize())
        )
        return sorted({key.lower() for key in self.dressed(_in_normal_forms(forms))})

    def dressed(self, words: Iterable[str]) -> list[bytes]:
        if self.is_byte_level:
            words = (key_bytes(word).decode("latin1").translate(_LETTER_OF_BYTE) for word in words)
        return [key_bytes(self.prefix + word + tag) for word in words for tag in self.tags]


BARE = Spelling()


def without_word_marks(
    tokens: Mapping[int, bytes], first_keys: Callable[[], list[bytes]]
) -> Mapping[int, bytes]:
    """A tokenizer's ▁the as the word, for a table whose keys have no such mark."""
    mark = word_mark(list(map(key_text, tokens.values())))
    if not mark or word_mark(list(map(key_text, first_keys()))):
        return tokens
    spelling = Spelling(mark, is_byte_level=mark == "Ġ")
    return {row: key_bytes(spelling.word_of(key_text(key))) or key for row, key in tokens.items()}


def word_mark(first_keys: Sequence[str]) -> str:
    """Ġ is also a capital letter, of about one Maltese word in a hundred."""
    marks = Counter(key[0] for key in first_keys if len(key) > 1 and key[0] in WORD_MARKS)
    return marks.most_common(1)[0][0] if 10 * marks.total() > len(first_keys) else ""


def _in_normal_forms(words: Iterable[str]) -> list[str]:
    words = list(words)
    others = [word for word in words if not word.isascii()]
    return words + [unicodedata.normalize(form, word) for word in others for form in _NORMAL_FORMS]


def _dotted(word: str) -> str:
    return word.replace("i", "İ")


def _is_capitalised(words: Sequence[str]) -> bool:
    """A list typed as THE or The. Tagged keys such as the_DET are left alone."""
    return not any(word[:1].islower() or _PREFIX.match(word) for word in words)


def affixes_in_use(
    first_keys: Sequence[str], prefix: str | None, tags: str | None
) -> tuple[str | None, str | None]:
    """Those that this table has. One that starts with other prefixes may have this one later."""
    if not advice_on_keys(first_keys):
        if prefix and not any(Spelling(prefix).words(first_keys)):
            prefix = None
        if tags and not any(Spelling.of(first_keys, "", tags).words(first_keys)):
            tags = None
    return prefix, tags


def advice_on_keys(first_keys: Sequence[str]) -> str | None:
    """If the keys are not bare words, say so and name the option for them."""
    prefixes = Counter(found[0] for key in first_keys if (found := _PREFIX.match(key)))
    if 2 * prefixes.total() > len(first_keys):
        prefix = prefixes.most_common(1)[0][0]
        return f"keys start with {prefix}. Add --key-prefix {shlex.quote(prefix)}"
    tags = Counter(found[0] for key in first_keys if (found := _TAG.search(key)))
    if 2 * tags.total() > len(first_keys):
        common = [tag for tag, _ in tags.most_common(50)]
        listed = shlex.quote(",".join(tag.removeprefix("_") for tag in common))
        return f"keys end in a tag such as {common[0]}. Add --key-tags {listed}"
    return None
