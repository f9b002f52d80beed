"""What `compare` found."""

from dataclasses import dataclass

from hsr_cli.evaluation.results import Results
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.texts.table import Table

ROWS_FOR_REPORT = 20_000  # the file's first, among which it finds neighbours


@dataclass(frozen=True)
class Comparison:
    results: Results
    table: Table
    models: dict[int, FittedMethod]  # by column
    ruled_out: dict[str, str]
    warnings: list[str]  # of the fit

    def chosen(self) -> FittedMethod | None:
        """The winner. The original cannot stand in for a size that was asked for."""
        mean = self.results.mean()
        sized = [column for column, model in self.models.items() if model.is_projected]
        best = max(sized, key=lambda column: mean.values[column] if mean.values else 0, default=0)
        return self.models.get(mean.winner or best)
