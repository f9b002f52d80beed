"""Where words end, and what is punctuation, in any script."""

import re
import unicodedata

# A run of letters, marks and digits, or any other character that is not a space.
TOKEN = r"[\p{L}\p{M}\p{N}]+|\S"
# Thai, kana and Han put no spaces between words.
UNSPACED = re.compile(
    "[\u0e01-\u0e5b\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
)

WORD_MARKS = "▁Ġ"  # before whole words, in tables that have pieces of words too
LONGEST_PUNCTUATION = 3  # marks, as in an ellipsis
_EMOTICON = re.compile(r"[:;]['-]?[()\[\]/\\*@]+|[()]-?[:;]|[-.;*@]_[-.;*@]")


def is_punctuation(word: str) -> bool:
    """Symbols, emoji and emoticons carry meaning, so they are content words."""
    word = word.lstrip(WORD_MARKS)
    return (
        0 < len(word) <= LONGEST_PUNCTUATION
        and all(unicodedata.category(letter)[0] == "P" for letter in word)
        and not _EMOTICON.fullmatch(word)
    )
