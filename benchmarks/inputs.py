"""Make the benchmark's input files: python -m benchmarks.inputs FOLDER NAME..."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.models import MAKERS
from hsr_cli.lexicon.bundled import ranked_english

# rows, dimensions, number format, how rare words are spelled
SYNTHETIC = {
    "main.txt": (342_918, 300, "%.5g", "word%d"),
    "3m-25.txt": (3_000_000, 25, "%.6f", "word%d"),
    "4096.txt": (20_000, 4096, "%.6f", "word%d"),
    "1024.txt": (80_000, 1024, "%.6f", "word%d"),
    "8-digit.txt": (200_000, 300, "%.8g", "word%d"),
    "17-digit.txt": (120_000, 300, "%.17g", "word%d"),
    "exponents.txt": (150_000, 300, "%.8e", "word%d"),
    "long-keys.txt": (700_000, 100, "%.5g", "Санкт-Петербургский_государственный_大学_%d"),
}
HEADS = {"5k.txt": ("main.txt", 5000), "20k.txt": ("main.txt", 20_000)}
HEADS["300k-25.txt"] = "3m-25.txt", 300_000
PACKERS = {".gz": "gzip -6", ".bz2": "bzip2", ".xz": "xz -T0", ".zst": "zstd -T0"}
_DISTINCT_VALUES = 6_000_000  # far more than a branch predictor or a gzip window remembers


def synthesise(path, rows, dims, number, rare_word):
    """GloVe-like: a common mean, a decaying spectrum, and real words first."""
    generator = np.random.default_rng(0)
    spread = 0.3 + 1 / np.arange(1, dims + 1) ** 0.7
    values = generator.normal(size=(min(rows, _DISTINCT_VALUES // dims), dims)) * spread
    values += generator.normal(0, 0.1, dims)
    lines = [(f" {number}" * dims + "\n") % tuple(row) for row in values.astype("f4").tolist()]
    keys = itertools.chain(ranked_english(), (rare_word % n for n in itertools.count()))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(map(str.__add__, itertools.islice(keys, rows), itertools.cycle(lines)))


def make(folder, name):
    path = folder / name
    if path.exists():
        return path
    if name in SYNTHETIC:
        synthesise(path, *SYNTHETIC[name])
    elif path.suffix in MAKERS:
        MAKERS[path.suffix](make(folder, "main.txt"), path)
    elif name == "spaced.txt":
        with make(folder, "main.txt").open("rb") as lines, path.open("wb") as spaced:
            spaced.writelines(line.replace(b" ", b" city ", 1) for line in lines)
    elif name in HEADS:
        with make(folder, HEADS[name][0]).open("rb") as lines:
            path.write_bytes(b"".join(itertools.islice(lines, HEADS[name][1])))
    elif path.suffix in PACKERS:
        with make(folder, path.stem).open("rb") as plain, path.open("wb") as packed:
            subprocess.run(PACKERS[path.suffix].split(), stdin=plain, stdout=packed, check=True)
    elif path.suffix == ".zip":
        shutil.make_archive(folder / path.stem, "zip", folder, make(folder, path.stem).name)
    else:
        command = "fit" if path.suffix == ".npz" else "convert"
        source = make(folder, path.stem + ".txt")
        subprocess.run([sys.executable, "-m", "hsr_cli", command, source, "-qo", path], check=True)
    return path


if __name__ == "__main__":
    for name in sys.argv[2:]:
        make(Path(sys.argv[1]), name)
