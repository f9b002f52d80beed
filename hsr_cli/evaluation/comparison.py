"""What `compare` found."""

from dataclasses import dataclass

from hsr_cli.evaluation.scoreboard import Scoreboard


@dataclass(frozen=True)
class Comparison:
    board: Scoreboard
    commands: dict[int, str]  # that write each column but the original
    is_piped: bool  # so that the commands read standard input
    ruled_out: dict[str, str]  # methods, and why
    warnings: list[str]  # of the fit
