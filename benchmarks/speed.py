"""Time hsr beside the fastest way to do the same without it, whole process, in one run."""

import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import click

from benchmarks.cases import CASES

_HERE = Path(__file__).resolve().parent
_SHELL_FUNCTIONS = f"""
set -e -o pipefail
python() {{ {shlex.quote(sys.executable)} "$@"; }}
peer() {{ python {shlex.quote(str(_HERE / "peers.py"))} "$@"; }}
hsr() {{ {shlex.quote(str(Path(sys.executable).with_name("hsr")))} "$@"; }}
"""
_RUNS = 5
_ENOUGH_SECONDS = 5
_VERY_SLOW_SECONDS = 10
_AVX2 = {
    "NUMBA_CPU_NAME": "znver3",
    "NUMBA_CPU_FEATURES": "",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
_HEADING = """# Every timed path

`make bench` wrote this table in one run. [Performance](../docs/performance.md) has the method.
"""


def _run_once(command, folder):
    """Seconds, and the peak memory of the largest process in MB."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        shell = ["bash", "-c", _SHELL_FUNCTIONS + command]
        process = subprocess.Popen(shell, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = status
        if status:
            log.seek(0)
            raise click.ClickException(f"{command}\n{log.read().decode(errors='replace')}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(commands, folder):
    """They take turns, so that a slow spell of the machine falls on both.

    Each gets the median after a warm-up, which a very slow command does without.
    """
    warm_ups = [_run_once(command, folder) for command in commands]
    runs = [[first] if first[0] > _VERY_SLOW_SECONDS else [] for first in warm_ups]
    for _ in range(_RUNS):
        for command, done in zip(commands, runs, strict=True):
            if sum(seconds for seconds, _ in done) < _ENOUGH_SECONDS:
                done.append(_run_once(command, folder))
    return [(statistics.median(s for s, _ in done), max(peak for _, peak in done)) for done in runs]


def _read_into_memory(path):
    """Or the first command would wait for the disk, and its only run might be that one."""
    for file in filter(Path.is_file, [path, *path.glob("**/*")]):
        with file.open("rb") as source, open(os.devnull, "wb") as nowhere:
            shutil.copyfileobj(source, nowhere, 1 << 20)


def _gzip_size(folder):
    _run_once("hsr denoise in/20k.txt.gz -o out/o.txt.gz", folder)
    ours = folder / "out" / "o.txt.gz"
    repack = f"gzip -dc {shlex.quote(str(ours))} | gzip -6"
    theirs = subprocess.run(repack, shell=True, capture_output=True, check=True).stdout
    return ours.stat().st_size / len(theirs)


def _table(cases, folder):
    yield "| Work | hsr, s | MB | Peer | Peer, s | MB | Peer ÷ hsr |"
    yield "|---|--:|--:|---|--:|--:|--:|"
    for work, command, peer, peer_command in cases:
        tools = re.findall(r"\b(?:gzip|bzip2|xz|zstd|unzip)\b", peer_command)
        if not all(map(shutil.which, tools)) or (peer == "fastText" and not find_spec("fasttext")):
            yield f"| {work} | | | {peer}: not installed | | | |"
            continue
        # In a process of its own, since a child's peak memory starts from its parent's.
        make = [sys.executable, "-m", "benchmarks.inputs", folder / "in"]
        names = set(re.findall(r"in/(\S+)", f"{command} {peer_command}"))
        subprocess.run([*make, *names], check=True)
        os.sync()
        for name in names:
            _read_into_memory(folder / "in" / name)
        ours, theirs = measure([command, peer_command], folder)
        row = "| {} | {:.2f} | {:.0f} | {} | {:.2f} | {:.0f} | {:.2f} |"
        yield row.format(work, *ours, peer, *theirs, theirs[0] / ours[0])
    if any("gzip to gzip" in case[0] for case in cases):
        yield f"\nhsr's gzip output is {_gzip_size(folder):.3f} times the size of gzip -6's."


@click.command()
@click.option("--embedding", type=click.Path(exists=True), help="GloVe text to be the main file.")
@click.option("--only", default="", help="A pattern for the work or peer to time.")
@click.option("--folder", type=Path, help="Keep the inputs here for the next run.")
@click.option("--data-dir", type=Path, help="The published suites, which are otherwise downloaded.")
@click.option("--avx2", is_flag=True, help="Hold numba, OpenBLAS and numpy to AVX2.")
def main(embedding, only, folder, data_dir, avx2):
    os.environ["DATA"] = f"--data-dir {data_dir.resolve()}" if data_dir else ""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    os.environ.update(_AVX2 if avx2 else {})
    cases = [case for case in CASES if re.search(only, f"{case[0]} | {case[2]}")]
    lines = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = (folder or Path(temporary)).resolve()
        (folder / "in").mkdir(parents=True, exist_ok=True)
        if embedding and not (folder / "in/main.txt").exists():
            (folder / "in/main.txt").symlink_to(Path(embedding).resolve())
        for line in _table(cases, folder):
            print(line, flush=True)
            lines.append(line)
    if not (only or avx2):
        (_HERE / "speed.md").write_text("\n".join([_HEADING, *lines, ""]), "utf-8")


if __name__ == "__main__":
    main()
