"""A Hugging Face tokenizer for a table of words, which cuts and looks up as hsr's scoring does.

It lowers the text, so a word's usual key goes under its lower case: Haus becomes haus, unless that
is a key too. Any other key is an added token, and those are matched as written, before the text
is lowered. No row is then stored twice.
"""

from collections.abc import Container, Sequence
from typing import Any

import regex
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers

from hsr_cli.lexicon.language import spelled_in
from hsr_cli.lexicon.ranking import FIRST_ROWS
from hsr_cli.lexicon.scripts import TOKEN, UNSPACED
from hsr_cli.lexicon.spelling import Spelling, composed

UNKNOWN = "[UNK]"
_FENCE = "ǂ"  # a letter, so that it stays with its run
_WORDS_JUDGED = 20_000


def word_tokenizer(
    words: Sequence[str], zero_rows: Container[int], language: str | None
) -> tuple[Tokenizer, list[int]]:
    """Also gives each token's row. The last token is for unknown words, and has none."""
    first = words[:FIRST_ROWS]
    spelling = spelled_in(language, Spelling.of(first, "", None), first)
    judged = words[:_WORDS_JUDGED]
    is_unspaced = 3 * sum(bool(UNSPACED.match(word)) for word in judged) > len(judged)
    rows = _rows_of_tokens(words, zero_rows, spelling, is_unspaced)

    steps = _lowering(spelling)
    if all(word == composed(word) for word in judged):  # Otherwise that would hide keys.
        steps.insert(0, normalizers.NFC())
    if is_unspaced:
        # With equal scores, Unigram cuts a run without spaces into the fewest words. Other runs
        # are fenced, or it would spell an unknown word out in letters.
        run = rf"[\p{{L}}\p{{M}}\p{{N}}&&[^{UNSPACED.pattern[1:-1]}]]"
        fence = normalizers.Replace(Regex(f"(?<!{run})(?={run})|(?<={run})(?!{run})"), _FENCE)
        steps.append(fence)
        names = [t if t != spelling.lower(t) else fence.normalize_str(t) for t in rows]
        scores = [(name, -1.0) for name in [*names, UNKNOWN]]
        tokenizer = Tokenizer(models.Unigram(scores, len(rows), False))
    else:
        numbers = {token: number for number, token in enumerate([*rows, UNKNOWN])}
        tokenizer = Tokenizer(models.WordLevel(numbers, UNKNOWN))
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(TOKEN), "removed", invert=True)

    is_one_token = regex.compile(TOKEN).fullmatch
    cased = (token for token in rows if token != spelling.lower(token) and is_one_token(token))
    tokenizer.add_tokens([AddedToken(token, single_word=True, normalized=False) for token in cased])
    return tokenizer, list(rows.values())


def _rows_of_tokens(
    words: Sequence[str], zero_rows: Container[int], spelling: Spelling, is_unspaced: bool
) -> dict[str, int]:
    """In the table's order. A zero row is kept only where it hides no other."""
    row_of_word: dict[str, int] = {}
    for row, word in enumerate(words):
        row_of_word.setdefault(word, row)
    known = {word for word, row in row_of_word.items() if row not in zero_rows}

    rows: dict[str, int] = {}
    for word, row in row_of_word.items():
        if word in ("", UNKNOWN):
            continue
        lower = spelling.lower(word)
        if word == lower and word in known:
            rows[word] = row
            continue
        usual = next((key for key in spelling.keys_in_any_case(lower) if key in known), None)
        # An added token is not matched beside Han letters, where the scores would find GDP.
        is_stand_in = is_unspaced and usual is None and lower not in rows
        if word == usual or is_stand_in:
            rows[lower] = row
        elif word in known or (word == lower and usual is None):
            rows.setdefault(word, row)
    return rows


def _lowering(spelling: Spelling) -> list[Any]:
    """As `Spelling.lower`. The library's own goes letter by letter, and knows no language."""
    steps: list[Any] = [normalizers.Replace(Regex(r"(?<=\p{L})Σ(?!\p{L})"), "ς")]
    if spelling.has_dotless_i:
        steps += [normalizers.Replace("İ", "i"), normalizers.Replace("I", "ı")]
    return [*steps, normalizers.Lowercase()]
