"""A Hugging Face tokenizer for a table of words, which cuts and looks up as hsr's scoring does."""

from collections.abc import Sequence
from typing import Any

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from hsr_cli.lexicon.scripts import TOKEN, UNSPACED

UNKNOWN = "[UNK]"
_FENCE = "ǂ"  # a letter, so that it stays with its run
_WORDS_JUDGED = 20_000


def word_tokenizer(words: Sequence[str]) -> tuple[Tokenizer, list[int]]:
    """Also gives each token's row of the table. The last token is for unknown words, and has none.

    A tokenizer cannot try a word as written and then in lower case. So for a table that is nearly
    all lower case it lowers the text, and for any other it adds frequent words with a capital.
    """
    first = words[:_WORDS_JUDGED]
    is_lower = 20 * sum(word != word.lower() for word in first) < len(first)
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        if word and word != UNKNOWN and not (is_lower and word != word.lower()):
            rows.setdefault(word, row)
    for row, word in enumerate(words if is_lower else first):
        if word and word != UNKNOWN and (is_lower or word.islower()):
            rows.setdefault(word.lower() if is_lower else word.capitalize(), row)
    steps: list[Any] = [normalizers.Lowercase()] * is_lower
    if 3 * sum(bool(UNSPACED.match(word)) for word in first) > len(first):
        # With equal scores, Unigram cuts a run without spaces into the fewest words. Other runs
        # are fenced, or it would spell an unknown word out in letters.
        run = rf"[\p{{L}}\p{{M}}\p{{N}}&&[^{UNSPACED.pattern[1:-1]}]]"
        steps.append(normalizers.Replace(Regex(f"(?<!{run})(?={run})|(?<={run})(?!{run})"), _FENCE))
        fenced = (normalizers.Sequence(steps).normalize_str(token) for token in rows)
        scores = [(token, -1.0) for token in [*fenced, UNKNOWN]]
        tokenizer = Tokenizer(models.Unigram(scores, len(rows), False))
    else:
        numbers = {token: number for number, token in enumerate([*rows, UNKNOWN])}
        tokenizer = Tokenizer(models.WordLevel(numbers, UNKNOWN))
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(TOKEN), "removed", invert=True)
    return tokenizer, list(rows.values())
