"""What a scoreboard says, in sentences for the terminal and the report alike."""

from collections import Counter
from collections.abc import Iterator

from hsr_cli.evaluation.columns import ORIGINAL
from hsr_cli.evaluation.means import Contest, Mean
from hsr_cli.evaluation.report.grid import interval, points, signed
from hsr_cli.evaluation.scoreboard import Scoreboard
from hsr_cli.evaluation.tasks.keywords import BM25
from hsr_cli.methods import CORPUS_METHOD

_UNKNOWN_SHOWN = 8
_LETTERS_SHOWN = 30


def verdict(board: Scoreboard, mean: Mean, contest: Contest) -> str:
    if not mean.tasks:
        return "unknown, since no task has a score."
    label = board.columns[contest.winner].label
    before = points(mean.values[contest.rival])
    if contest.winner != contest.rival:
        lead = mean.leads[contest.winner]
        start = f"{board.columns[contest.rival].label}'s {before}" if contest.rival else before
        scores = f"from {start} to {points(mean.values[contest.winner])}"
        return f"{label}, {scores} ({signed(lead.value)}; 95% interval {interval(lead)})."
    if contest.has_too_little_data:
        return f"too little data to tell whether a method beats {label} ({before})."
    return f"{label}, {before}: no method is clearly better."


def overall_verdict(board: Scoreboard) -> str:
    overall = board.means.overall
    sentence = verdict(board, overall, overall.deciding)
    if overall.deciding.has_too_little_data:
        return f"{sentence} Score more items or longer texts, or add a --suite."
    return sentence if overall.winner else f"{sentence} Leave the file as it is."


def partial_verdicts(board: Scoreboard) -> Iterator[str]:
    """For each voter and each size, where there are several."""
    overall = board.means.overall
    if len(board.means.of_voters) > 1:
        for name, mean in board.means.of_voters.items():
            yield f"Best for {name}: {verdict(board, mean, mean.deciding)}"
    if len(overall.contests) > 1:
        for contest in overall.contests:
            size = board.columns[contest.rival].dimensions
            yield f"Best at {size} dimensions: {verdict(board, overall, contest)}"


def keyword_advice(board: Scoreboard) -> Iterator[str]:
    """Where keywords are ahead of every embedding, and what to try next."""
    fused = next((each.scores for each in board.baselines if each.fused_with is not None), {})
    has_fitted = any(column.method == CORPUS_METHOD for column in board.columns)
    for baseline in board.baselines:
        won = {
            task: score.value
            for task, score in baseline.scores.items()
            if score.value
            and all(score.value > (column.scores[task].value or 0) for column in board.columns)
        }
        if not won or baseline.fused_with is not None:
            continue
        names = "; ".join(board.benchmarks[task].name for task in won)
        sentence = f"Keywords ({baseline.method}) score above every embedding on {names}."
        if baseline.method != BM25:
            yield f"{sentence} Label these texts by their keywords, or try another embedding."
            continue
        if not has_fitted:
            sentence += (
                " If none is fitted to the documents yet, try hsr denoise --method "
                f"{CORPUS_METHOD} --corpus FILE."
            )
        fused_total = sum(fused[task].value or 0 for task in won)
        if fused_total > sum(won.values()):
            yield f"{sentence} A fused search beats keywords alone."
        else:
            yield f"{sentence} As it stands, fusing gains nothing, so keep your keyword index."


def legend(board: Scoreboard) -> Iterator[str]:
    """Of the columns and rows whose names do not say enough."""
    yield "Scores are out of 100, and higher is better. covered is the share that has vectors."
    if any(column.rival for column in board.columns):
        yield "Gains are over none at the same size. Megabytes are before any compression."
    for baseline in board.baselines:
        if baseline.fused_with is not None:
            label = board.columns[baseline.fused_with].label
            yield f"fused is {label} and {baseline.method} together, by the sum of their z-scores."


def unknown_words(board: Scoreboard) -> Iterator[str]:
    """The commonest of each voter's texts. A column that lacks the same as another is not named."""
    for voter in board.means.of_voters:
        # Two tasks on one file may share their texts.
        tasks = {
            benchmark.task.texts: number
            for number, benchmark in enumerate(board.benchmarks)
            if benchmark.task and benchmark.voter == voter
        }
        seen: list[Counter[str]] = []
        for column in board.columns:
            scores = [column.scores[task] for task in tasks.values()]
            unknown = sum((score.unknown for score in scores), Counter[str]())
            if not unknown or unknown in seen:
                continue
            seen.append(unknown)
            share = unknown.total() / sum(score.words for score in scores)
            words = [_printable(word) for word, _ in unknown.most_common(_UNKNOWN_SHOWN)]
            name = column.embedding if column.method == ORIGINAL else column.label
            amount = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            yield f"{name} lacks {amount} of the words in {voter}: {', '.join(words)}."


def _printable(word: str) -> str:
    return word[:_LETTERS_SHOWN] if word.isprintable() else repr(word[:_LETTERS_SHOWN])
