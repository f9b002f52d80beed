"""What a job reports."""

from dataclasses import dataclass

from hsr_cli.model.transform import Settings

_NOISE = 0.002
_TELLING_WORD_SCORE = 0.4  # Tables trained on a few million words score under 0.3.


@dataclass(frozen=True)
class Check:
    """Scores before and after, on a scale of 1."""

    words: tuple[float, float]
    sentences: tuple[float, float]

    def __str__(self) -> str:
        parts = vars(self).items()
        return ", ".join(f"{name} {100 * old:.0f} → {100 * new:.0f}" for name, (old, new) in parts)

    @property
    def is_worse(self) -> bool:
        """Overall. Where word scores are mostly chance, any gain on sentences is enough."""
        words, sentences = (after - before for before, after in (self.words, self.sentences))
        return words + sentences < -_NOISE and (
            sentences < 0 or self.words[0] > _TELLING_WORD_SCORE
        )


@dataclass(frozen=True)
class Summary:
    """What a job did. `settings` are the fitted method's, such as alpha and stop_words."""

    input: str
    output: str
    files: list[str]  # every file or folder written, the output first
    format: str
    output_format: str
    rows: int
    dimensions: int
    output_rows: int | None
    output_dimensions: int
    dtype: str
    duplicates: int
    missing: list[str]
    escaped_keys: int
    notes: list[str]  # on what the output leaves out or stores differently
    method: str | None
    settings: Settings
    seconds: float
    warnings: list[str]
    check: Check | None = None  # of `denoise`, where the offline tasks fit the table
