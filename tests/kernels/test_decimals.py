"""Seeded properties of the parsing and printing kernels, against Python's own conversions."""

import ast
import os
import random
import subprocess
import sys
from decimal import Decimal, localcontext

import numpy as np
import pytest
from helpers import ROOT, binary, hsr, load, save, worst_error

DIMS = 50


def any_floats(seed, rows):
    """Every finite bit pattern is as likely as another."""
    values = np.random.default_rng(seed).integers(0, 2**32, (rows, DIMS), np.uint32).view("f4")
    return np.where(np.isfinite(values), values, np.float32(0))


def edge_floats():
    powers = np.float32([*(2.0 ** np.arange(-149, 128)), *(10.0 ** np.arange(-45, 39))])
    near = [powers, np.nextafter(powers, 0), np.nextafter(powers, np.float32("inf")), -powers]
    return np.resize(np.float32([0, -0.0, np.finfo("f4").max, *np.concatenate(near)]), (40, DIMS))


def scaled_rows(seed):
    scales = np.repeat(10.0 ** np.arange(-36, 38), 12)[:, None]
    rows = np.random.default_rng(seed).normal(size=(len(scales), DIMS)) * scales
    rounding_up = np.outer(0.9999999 * 10.0 ** np.arange(-6, 7), np.linspace(-1, 1, DIMS))
    return np.float32(np.vstack([rows, rounding_up, np.zeros(DIMS)]))


def keys_for(values):
    return [b"w%d" % row for row in range(len(values))]


def spelling(chance):
    def digits(*lengths):
        return "".join(chance.choices("00123456789", k=chance.choice(lengths)))

    whole, fraction = digits(0, 1, 1, 1, 2, 9), digits(*range(10), 15, 16, 17, 24, 40, 70)
    number = f"{whole}.{fraction}" if whole + fraction and chance.random() < 0.9 else whole or "0"
    exponent = chance.choice(["e%d", "E%+03d", "e%+04d"]) % chance.randint(-50, 28)
    return chance.choice(["", "-", "-", "+"]) + number + exponent * (chance.random() < 0.3)


def near_tie(chance):
    """A decimal at, or a hair beside, the middle of two float32 values."""
    low = np.float32(chance.uniform(-1, 1) * 10.0 ** chance.randint(-9, 9))
    with localcontext() as context:
        context.prec = chance.choice([9, 12, 15, 16, 17, 18, 25, 60])
        return f"{(Decimal(float(low)) + Decimal(float(np.nextafter(low, 2 * low)))) / 2:f}"


@pytest.mark.parametrize("spell", [spelling, near_tie])
def test_parsing_agrees_with_float(tmp_path, spell):
    # One value a row, since a doubtful value sends its whole row to Python.
    chance = random.Random(1)
    numbers = [spell(chance) for _ in range(60_000)]
    text = "".join(f"w{row} {number}\n" for row, number in enumerate(numbers))
    hsr("convert", save(tmp_path / "in", text), "-o", "out.bin")
    expected = np.array(list(map(float, numbers))).astype(np.float32)
    assert load("out.bin", "binary")[1].tobytes() == expected.tobytes()


@pytest.mark.parametrize("format", ["glove", "word2vec", "binary", "kv"])
def test_every_float32_comes_back(tmp_path, format):
    values = np.vstack([scaled_rows(2), any_floats(3, 6000), edge_floats()])
    data = binary(keys_for(values), values)
    hsr("convert", save(tmp_path / "in", data), "-o", "middle", "--to", format)
    assert hsr("convert", "middle", "-o", "-", "--to", "binary").stdout == data
    if format != "kv":
        assert load("middle", format)[1].tobytes() == values.tobytes()


@pytest.mark.parametrize("digits", range(1, 9))
def test_digits_are_of_the_rows_largest_value(tmp_path, digits):
    values = scaled_rows(digits)
    source = save(tmp_path / "in", binary(keys_for(values), values))
    hsr("convert", source, "-o", "out", "--to", "glove", "--digits", digits)
    printed = np.loadtxt("out", usecols=range(1, DIMS + 1))
    largest = np.abs(values[:-1]).max(axis=1, keepdims=True).astype(np.float64)
    first_digit = 10 ** np.floor(np.log10(largest))
    allowed = 0.50001 * 10.0 ** (1 - digits) + 2**-24 * (largest / first_digit).max() * (digits > 5)
    assert worst_error(printed[:-1], values[:-1], first_digit) <= allowed
    assert not printed[-1].any()


def test_short_decimals_stay_short(tmp_path):
    text = b"a 0.1 -0.27204 12.5 0.00012345 1.0 3.0e-07 1.5e+20\n"
    assert hsr("convert", save(tmp_path / "in", text), "-o", "-").stdout == text


def with_bounds_checks(*arguments):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def test_damaged_files_with_bounds_checks():
    run = with_bounds_checks(ROOT / "tests" / "fuzz.py", "1200", "0")
    assert run.returncode == 0, run.stderr
    outcomes = ast.literal_eval(run.stdout)
    assert min(outcomes["read"], outcomes["refused"]) > 200


def test_the_bounds_checks_see_a_word_read_past_the_end():
    script = "from hsr_cli.rows.keys import *; k = Keys.of([b'abc']); "
    script += "Keys(k.data[:7], k.starts, k.ends).hashes()"
    assert "IndexError" in with_bounds_checks("-c", script).stderr
