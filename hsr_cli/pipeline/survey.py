"""The pass that collects all that a plan's methods, its scores and its saved model need."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from hsr_cli.errors import counted, quoted
from hsr_cli.formats.chunk import Collector
from hsr_cli.pipeline.collectors.selection import Selection, VocabRows
from hsr_cli.pipeline.collectors.sums import MomentSums
from hsr_cli.pipeline.evidence import SurveyEvidence
from hsr_cli.pipeline.plan import Plan
from hsr_cli.pipeline.reader import Reader
from hsr_cli.pipeline.wanted_rows import WantedRows
from hsr_cli.texts.table import Table

_MOST_KEPT = 1000  # A longer --keep list is likely a vocabulary.


@dataclass(frozen=True)
class JobNeeds:
    """What a job wants of the survey besides the evidence for its methods."""

    texts: WantedRows
    vocab: Mapping[int, bytes] | None = None  # to write only these words
    _: KW_ONLY
    is_saved: bool = False  # as a model, which needs a fingerprint
    is_written: bool = False


@dataclass(frozen=True)
class Survey:
    """What was found for the `JobNeeds`."""

    table: Table
    selection: Selection | None
    warnings: list[str]


def run_survey(reader: Reader, plan: Plan, job_needs: JobNeeds) -> tuple[SurveyEvidence, Survey]:
    """The evidence comes apart, since it is large and only the fit needs it."""
    source = reader.source
    evidence = SurveyEvidence(reader, plan, is_saved=job_needs.is_saved)
    text_rows = job_needs.texts.collector()
    listed = VocabRows(source, job_needs.vocab) if job_needs.vocab else None
    collectors = [*evidence.collectors, text_rows, *filter(None, [listed])]

    # The one place that decides whether the input is read again. The words of --vocab are held.
    is_read_again = job_needs.is_written and listed is None
    if evidence.sums:
        _sum_rows(reader, evidence.sums, collectors, is_read_again)
    elif is_read_again:
        reader.skim("surveying", collectors)
    else:
        reader.scan("surveying", collectors)

    table = job_needs.texts.table(source, text_rows)
    warnings = _warnings(plan.words.kept_keys, evidence.kept_found)
    return evidence, Survey(table, listed.selection if listed else None, warnings)


def _sum_rows(
    reader: Reader, sums: Sequence[MomentSums], others: Sequence[Collector], is_read_again: bool
) -> None:
    """A key counts by its first row, and only a whole pass shows which rows are not that."""
    reader.scan("surveying", [*sums, *others], keeps_input=True)
    if len(reader.duplicates):
        for collector in sums:
            collector.start_without(reader.duplicates)
        reader.scan("surveying without duplicates", sums, keeps_input=is_read_again)


def _warnings(kept: list[bytes], found: Container[bytes]) -> list[str]:
    warnings = []
    if absent := [key for key in kept if key not in found]:
        warnings.append(
            f"--keep lists {counted(len(absent), 'key')} not in it, such as {quoted(absent[0])}"
        )
    if len(kept) > _MOST_KEPT:
        warnings.append(
            f"--keep leaves its {len(kept):,} keys as they are, not denoised. To write only "
            "those words, use --vocab"
        )
    return warnings
