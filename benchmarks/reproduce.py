"""Print hsr's scores beside those of Yang and Liu (2020), whose tables are in paper_scores.csv."""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

import click

METHODS = ("hsr", "hsr-mlp", "abtt", "cn", "sb")
_COMPONENTS = {"glove": 2, "word2vec": 3, "paragram": 3}


def our_scores(embedding, paper, data_dir):
    command = [sys.executable, "-m", "hsr_cli", "compare", embedding, "--suite", "paper", "--json"]
    command += ["--alpha", "50", "--components", str(_COMPONENTS[paper])]
    command += [word for method in METHODS for word in ("--method", method)]
    command += ["--data-dir", data_dir] if data_dir else []
    run = subprocess.run(command, stdout=subprocess.PIPE)
    if run.returncode:
        sys.exit(run.returncode)
    return json.loads(run.stdout)["scores"]


def print_row(label, cells):
    print("|", " | ".join([label.ljust(26), *(cell.rjust(11) for cell in cells)]), "|")


def beside(ours, theirs):
    return f"{'-' if ours is None else f'{100 * ours:.1f}'} / {100 * theirs:.1f}"


@click.command()
@click.argument("embedding")
@click.option("--paper", type=click.Choice(list(_COMPONENTS)), default="glove")
@click.option("--data-dir")
def main(embedding, paper, data_dir):
    scores, columns = our_scores(embedding, paper, data_dir), ("original", *METHODS)
    ours = {(score["task"], score["method"]): score["score"] for score in scores}
    with Path(__file__).with_name("paper_scores.csv").open() as file:
        theirs = {
            (row["task"], method): float(row[f"{paper} {method}"])
            for row in csv.DictReader(file)
            for method in columns
        }
    print_row("Ours / the paper's", columns)
    print_row("-" * 26, ["-" * 10 + ":"] * len(columns))
    for suite in dict.fromkeys(score["suite"] for score in scores):
        tasks = list(dict.fromkeys(score["task"] for score in scores if score["suite"] == suite))
        for task in tasks:
            print_row(task, [beside(ours.get((task, m)), theirs[task, m]) for m in columns])
        scored = [task for task in tasks if all(ours.get((task, m)) is not None for m in columns)]
        if scored:
            pairs = [[(ours[task, m], theirs[task, m]) for task in scored] for m in columns]
            means = [beside(*map(statistics.mean, zip(*column, strict=True))) for column in pairs]
            gaps = [f"{100 * max(abs(a - b) for a, b in column):.1f}" for column in pairs]
            print_row(f"**Mean of {len(scored)}**", means)
            print_row("**Largest gap**", gaps)


if __name__ == "__main__":
    main()
