"""Damage files at random: each must be refused, or read as a plain reading of its bytes gives.

NUMBA_BOUNDSCHECK=1 python tests/fuzz.py ROUNDS SEED
"""

import csv
import io
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
from helpers import WRITERS, glove

from hsr_cli import HsrError
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.detection import open_embedding
from hsr_cli.formats.streamed import cutting
from hsr_cli.formats.streamed.binary import encode_records
from hsr_cli.formats.streamed.text import encode_text
from hsr_cli.options import ReadOptions
from hsr_cli.rows.types import no_rows

PIECES = [b" ", b"\t", b"\n", b"\r", b"-", b".", b"e", b"E-", b"+", b"0", b"9" * 70, b"\0", b"\xff"]
PIECES += [b"nan", b"e999", b"e-46", b" " * 70, b"_", b"\n" * 70, b" 1" * 70, b",", b";", b'"']


def damaged_file(chance):
    rows, dims = chance.randint(1, 30), chance.choice([1, 2, 3, 8, 9, 40])
    generator = np.random.default_rng(chance.getrandbits(32))
    values = generator.normal(0, 10.0 ** chance.choice([0, 0, 0, 2, -6, 30, -42]), (rows, dims))
    keys = [b"w%d" % row + b"x" * chance.choice([0, 0, 5, 60, 130]) for row in range(rows)]
    format = chance.choice([*WRITERS, "csv"])
    style = {"end": chance.choice([b"\n", b"" if format == "binary" else b" \r\n"])}
    if format != "binary":
        style["number"] = chance.choice(["%.5g", "%.6f", "%.0f", "%.17g", "%.8e", "%12.4f"])
    if format == "csv":
        separator = chance.choice(",;")
        keys = [b'"%s"' % key if chance.random() < 0.3 else key for key in keys]
        style |= {"after_key": separator.encode(), "between": separator}
    data = bytearray(WRITERS.get(format, glove)(keys, values.astype(np.float32), **style))
    for _ in range(chance.randint(0, 3)):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice([*PIECES, b"", b"", chance.randbytes(chance.randint(1, 4))])
        data[at : at + chance.choice([0, 0, 1, 1, 1, 2, 30, len(data)])] = piece
    return bytes(data)


def read(path, chance):
    """Also encodes each block both ways, to run the printing kernels on whatever was read."""
    keys, values = [], []
    tiny_chunks = mock.patch.object(cutting, "chunk_bytes", lambda _: chance.randint(1, 3000))
    with ExitStack() as closing, tiny_chunks, np.errstate(all="ignore"):
        format, source = open_embedding(str(path), ReadOptions(), closing)
        for chunk in source.start_pass(keeps_input=False):
            block = chunk.block
            keys += block.keys.to_list()
            values.append(block.values.copy())
            block.keys.hashes()
            chunk.starts_of_rows.hashes(loosely=True)
            outgoing = Outgoing(block.keys, block.values, no_rows(), no_rows())
            encode_text("", outgoing, ord(" "), chance.randint(1, 9))
            if not block.keys.rows_holding(b" \n"):
                encode_records("", outgoing, True)
    return format.name, keys, np.vstack(values)


def check(data, format, keys, values):
    if format == "binary":
        records = [key + b" " + row.tobytes() for key, row in zip(keys, values, strict=True)]
        assert data.replace(b"\n", b"").endswith(b"".join(records).replace(b"\n", b""))
        return
    if format == "csv":
        return check_table(data, keys, values)
    newline = b"\n" if b"\n" in data else b"\r"
    if format == "word2vec":
        data = re.sub(rb"\A\s*\d+[ \t]+\d+[ \t]*[\r\n]", b"", data)
    lines = data.split(newline)
    lines = [line for line in (line.rstrip(b" \t\r") for line in lines) if line]
    for line, key, row in zip(lines, keys, values, strict=True):
        fields = [field for field in line.replace(b"\t", b" ").split(b" ") if field][-len(row) :]
        assert np.array(list(map(float, fields))).astype(np.float32).tobytes() == row.tobytes()
        assert line.startswith(key) and line[len(key) :].split() == fields


def check_table(data, keys, values):
    """The last rows are the csv module's, for one of the separators."""

    def agrees(separator, quoting):
        letters = data.replace(b"\0", b"x").decode("latin1")  # Python 3.10's csv takes no NUL.
        text = io.StringIO(letters.replace("\r", " " if b"\n" in data else "\n"))
        rows = [
            [*filter(str.strip, row[1:])]
            for row in csv.reader(text, delimiter=separator, quoting=quoting)
        ]
        numbers = [
            [float(cell.replace(",", ".")) for cell in row[-len(values[0]) :]]
            for row in [*filter(None, rows)][-len(keys) :]
        ]
        return np.array_equal(np.array(numbers).astype(np.float32), values)

    # Quotation marks count, unless the file's only one stands in its title and is never closed.
    is_open = data.count(b'"') == 1 and b'"' in data.splitlines()[0]
    quotings = [csv.QUOTE_MINIMAL] + [csv.QUOTE_NONE] * is_open
    for quoting, separator in product(quotings, ",;\t| "):
        with suppress(ValueError, csv.Error):
            if agrees(separator, quoting):
                return
    raise AssertionError("no separator gives these values")


def fuzz(rounds, seed):
    outcomes = Counter()
    # A kernel's IndexError cannot pass through the C call, and arrives here.
    escaped = []
    with tempfile.TemporaryDirectory() as folder, mock.patch("sys.unraisablehook", escaped.append):
        path = Path(folder) / "damaged"
        for round in range(rounds):
            chance = random.Random(f"{seed} {round}")
            path.write_bytes(data := damaged_file(chance))
            try:
                check(data, *read(path, chance))
                outcomes["read"] += 1
            except HsrError:
                outcomes["refused"] += 1
            except Exception as error:
                raise AssertionError(f"round {round}: {data[:300]!r}") from error
            assert not escaped, f"round {round}: {escaped[0].exc_value!r}"
            path.unlink()
    return outcomes


if __name__ == "__main__":
    print(dict(fuzz(int(sys.argv[1]), int(sys.argv[2]))))
