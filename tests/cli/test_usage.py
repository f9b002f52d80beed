import os
import re

import pytest
from helpers import (
    hsr,
)

from hsr_cli import cli


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--alpha 0", "--alpha must be auto or a number above 0"),
        ("--alpha nan", "--alpha must be auto or a number above 0"),
        ("--alpha much", "'much' is neither auto nor a number"),
        ("--digits 10", "10 is not in the range 1<=x<=9"),
        ("--language klingon", "--language must be one of arabic"),
        ("--one-step --alpha-stop 3", "which --one-step leaves out"),
        ("--components 2", "--components does not apply to --method hsr, only to abtt"),
        ("--method cn --alpha auto", "--alpha does not apply to --method cn"),
        ("--method zipf --one-step", "--one-step does not apply to --method zipf"),
        ("--member x", "--member picks a file in a zip archive"),
        ("--json -o -", "--json prints to standard output"),
        ("-o out.zip", "hsr writes no .zip"),
        ("-o out.parquet", "hsr writes no .parquet files"),
        ("-o out.JSON.gz", "hsr writes no .json files"),
        ("-o out.txt.lz4 --to glove", "hsr writes no .lz4"),
    ],
)
def test_bad_usage(small_file, tmp_path, options, cause):
    assert cause in hsr("denoise", small_file, "-o", "out", *options.split(), status=2).stderr
    assert os.listdir(tmp_path) == [small_file.name]


def test_help_starts_with_the_options_that_most_people_need():
    text = hsr("denoise", "--help").stdout.decode().replace("\r\n", "\n")
    assert not re.search(r"^  IN\s*$", text, re.MULTILINE)
    groups = text.split("Most people need")[1].split("\n\n")
    flags = [re.findall(r"^  (?:-\w, )?(--[\w-]+)", group, re.MULTILINE) for group in groups]
    assert flags[0] == ["--output", "--method", "--corpus", "--dims", "--to"]
    listed = [flag for group in flags for flag in group]
    assert len(listed) == len(cli.hsr.commands["denoise"].params)  # less IN, plus --help
