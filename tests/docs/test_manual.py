import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gensim.models import KeyedVectors
from helpers import ROOT, SAMPLE, hsr, load, posix_only, worst_error

from hsr_cli import cli
from hsr_cli.evaluation.suites import SUITE_NAMES
from hsr_cli.methods import METHODS

PAGES = [
    ROOT / "README.md",
    ROOT / "benchmarks" / "reproduction.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.parametrize("name", cli.hsr.commands)
def test_every_command_is_documented_and_has_an_example(name):
    assert f"hsr {name} " in page("docs/commands.md")
    assert re.search(rf"Example:\s+hsr {name} ", hsr(name, "-h").stdout.decode())


def test_the_option_reference_is_up_to_date():
    reference = runpy.run_path(str(ROOT / "docs" / "make_options.py"))["reference"]
    assert page("docs/options.md") == reference(), "run make docs"


def test_every_method_and_suite_is_documented():
    assert all(f"`{method}`" in page("docs/methods.md") for method in METHODS)
    assert all(f"`{suite}`" in page("docs/evaluation.md") for suite in SUITE_NAMES)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text("utf-8")):
        assert (path.parent / target).exists(), target


def test_python_examples():
    shutil.copy(SAMPLE, "glove.txt")
    names = {}
    for example in blocks("docs/python.md", "python"):
        exec(example, names)
    assert names["weights"].shape == (len(names["keys"]), 300)
    assert names["weights"].dtype == "float32" and not names["weights"][0].any()


@pytest.fixture
def hsr_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


@pytest.mark.usefixtures("hsr_on_path")
@posix_only
def test_the_makefile_recipe_has_nothing_to_do_the_second_time(small_file):
    Path("Makefile").write_text(blocks("docs/recipes.md", "make")[0])
    Path("vectors").mkdir()
    shutil.copy(small_file, "vectors/a.txt")
    hsr("convert", small_file, "-o", "vectors/c.npy")  # Its keys are in c.keys.txt.
    hsr("convert", small_file, "-o", "vectors/d.vec.gz")
    KeyedVectors.load_word2vec_format(small_file, no_header=True).save("vectors/b.kv", sep_limit=1)
    subprocess.run(["make", "-j2"], check=True)
    made = sorted(path.name for path in Path("denoised").iterdir())
    assert made == ["a.txt", "b.kv", "c.keys.txt", "c.npy", "d.vec.gz"]
    assert subprocess.run(["make", "--question"]).returncode == 0


@pytest.mark.usefixtures("hsr_on_path")
@posix_only
def test_the_sharding_example():
    shutil.copy(SAMPLE, "glove.txt")
    script = next(block for block in blocks("docs/models.md", "sh") if "xargs" in block)
    subprocess.run(["sh", "-ec", script.replace("500000", "500")], check=True)
    hsr("denoise", "glove.txt", "-o", "whole")
    assert load("glove.hsr.txt")[0] == load("whole")[0]
    assert worst_error(load("glove.hsr.txt")[1], load("whole")[1]) < 3e-5


@posix_only
def test_make_finds_a_supported_python_or_says_how_to_get_one(tmp_path):
    too_new = tmp_path / "python3"
    too_new.write_text(f'#!/bin/sh\n{sys.executable} -c "import sys; sys.version_info = 3, 14; $2"')
    too_new.chmod(0o755)

    def make(pythons):
        command = ["make", "-nC", ROOT, "demo", f"VENV={tmp_path}/venv", f"PYTHON={pythons}"]
        return subprocess.run(command, capture_output=True, text=True)

    assert f"{sys.executable} -m venv" in make(f"{too_new} {sys.executable}").stdout
    (message,) = make(too_new).stderr.splitlines()
    assert "needs Python 3.10 to 3.13" in message
