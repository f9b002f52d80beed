import gzip
import io
import json
import re
import struct
import tarfile

import numpy as np
import pytest
from helpers import binary, glove, hsr, load, refusal, save, word2vec

BOM = b"\xef\xbb\xbf"
SPELLINGS = {
    "crlf": lambda *rows: word2vec(*rows).replace(b"\n", b"\r\n"),
    "cr": lambda *rows: word2vec(*rows).replace(b"\n", b"\r"),
    "bom": lambda *rows: BOM + glove(*rows),
    "bom and header": lambda *rows: BOM + word2vec(*rows),
    "tabs": lambda *rows: glove(*rows, after_key=b"\t", between="\t"),
    "tab after key": lambda *rows: word2vec(*rows, after_key=b"\t"),
    "aligned": lambda *rows: glove(*rows, number="%16.9g"),
    "trailing blanks": lambda *rows: word2vec(*rows, end=b" \t \n"),
    "blank lines": lambda *rows: b"\n \n" + word2vec(*rows, end=b"\n\n  \n"),
    "savetxt": lambda *rows: glove(*rows, number="%.18e"),
    "signs and capitals": lambda *rows: glove(*rows, number="%+.9E"),
    "no leading zero": lambda *rows: re.sub(rb"( -?)0\.", rb"\1.", glove(*rows)),
    "seventy digits": lambda *rows: glove(*rows, number="%.70f"),
    "no record newline": lambda *rows: binary(*rows, end=b""),
    "no last record newline": lambda *rows: binary(*rows)[:-1],
}
ODD_KEYS = [
    b"route 66", b"1 to infinity", b". . .", b"at name@domain.com", b"", b" ", b"2010", b"-0.5",
    b"nan", b"#", b'"', b"caf\xe9", b"\xe8\xaa", b"a\tb", b"a\rb", b"\x00", b"k" * 5000,
    *(letter.encode() for letter in "\x85\xa0\u2028\u3000"),
]  # fmt: skip


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_a_clean_file(small, tmp_path, spelling):
    source = save(tmp_path / "in", SPELLINGS[spelling](*small))
    run = hsr("convert", source, "-o", "out", "--to", "glove", "-q")
    keys, values = load("out")
    assert (keys, run.stderr) == (small[0], "")
    assert np.array_equal(values, small[1])


@pytest.mark.parametrize("row", [0, 150, 300 - len(ODD_KEYS)])
def test_odd_keys_come_back_byte_for_byte(small, tmp_path, row):
    keys = [*small[0][:row], *ODD_KEYS, *small[0][row + len(ODD_KEYS) :]]
    source = save(tmp_path / "in", glove(keys, small[1]))
    hsr("denoise", source, "-o", "out")
    assert load("out", dims=16)[0] == keys
    hsr("convert", source, "-o", "out.kv")
    hsr("convert", "out.kv", "-o", "back", "--to", "glove")
    back_keys, back = load("back", dims=16)
    assert back_keys == keys
    assert np.array_equal(back, small[1])


def test_a_tab_marks_off_keys_that_end_like_values(small, tmp_path):
    keys = [b"web 2.0", b"ends with ", b"0.5 0.25 x 0.1", *small[0][3:]]
    hsr("convert", save(tmp_path / "in", glove(keys, small[1], after_key=b"\t")), "-o", "once")
    hsr("convert", "once", "-o", "twice")
    assert load("twice", dims=16)[0] == keys
    assert (tmp_path / "twice").read_bytes().count(b"\t") == 3


@pytest.mark.parametrize(
    "data",
    [
        b"web 2.0\t0.1 0.2 0.3\n",
        b"2 2\nApollo 11 0.5 0.25\nApollo 12 0.5 0.75\n",
        b"1 1\nthe ddB>\n",
        binary(
            [b"w%d" % n for n in range(40_000)],
            np.random.default_rng(0).dirichlet([0.2] * 50, 40_000),
            end=b"",
        ),
    ],
    ids=[
        "tab after the only key",
        "every key ends in a number",
        "printable binary",
        "sparse binary",
    ],
)
def test_files_that_only_look_wrong(tmp_path, data):
    assert hsr("convert", save(tmp_path / "in", data), "-o", "-").stdout == data


def test_tsv_output_has_tabs(small_file, tmp_path):
    hsr("convert", small_file, "-o", "out.tsv")
    plain = hsr("convert", small_file, "-o", "-").stdout
    assert (tmp_path / "out.tsv").read_bytes() == plain.replace(b" ", b"\t")


@pytest.mark.parametrize("end", [b"\n", b""])
def test_binary_keeps_its_newline_convention(small, tmp_path, end):
    data = binary([b"", b"\xe8\xaa", b"a\tb", *small[0][3:]], small[1], end=end)
    assert hsr("convert", save(tmp_path / "in", data), "-o", "-").stdout == data


def test_a_key_that_the_output_cannot_hold_is_named(small, tmp_path):
    source = save(tmp_path / "in", glove([*small[0][:-1], b"new town"], small[1]))
    assert "'new town'" in refusal("convert", source, "-o", "out.bin")


@pytest.mark.parametrize("command", ["denoise", "convert"])
@pytest.mark.parametrize("extra_rows", [-1, -250])
@pytest.mark.parametrize("output", ["out.bin", "out.bin.gz", "-"])
def test_a_low_header_count_is_put_right(small, tmp_path, command, extra_rows, output):
    run = hsr(command, "-", "-o", output, input=binary(*small, extra_rows))
    data = run.stdout or (tmp_path / output).read_bytes()
    data = gzip.decompress(data) if output.endswith(".gz") else data
    assert "header count" in run.stderr
    assert data == hsr(command, "-", "-o", "-", input=binary(*small)).stdout


def test_no_final_newline_is_read_with_a_warning(small, tmp_path):
    run = hsr("convert", save(tmp_path / "in", glove(*small)[:-1]), "-o", "out")
    assert "may be cut short" in run.stderr
    assert np.array_equal(load("out")[1], small[1])


def with_line(line):
    """The line is number 201."""
    return lambda k, v: glove(k[:200], v[:200]) + line + b"\n" + glove(k[200:], v[200:])


def joined(write, glue):
    def make(keys, values):
        return write(keys, values).replace(b"\n" + keys[200] + b" ", glue + keys[200] + b" ")

    return make


def with_key(key, row, **style):
    return lambda k, v: binary([*k[:row], key, *k[row + 1 :]], v, **style)


def tarred(data):
    archive, entry = io.BytesIO(), tarfile.TarInfo("vectors.txt")
    entry.size = len(data)
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.addfile(entry, io.BytesIO(data))
    return archive.getvalue()


REFUSED = [
    (with_line(b"short 0.5 0.25"), "line 201 has 2 values, expected 16"),
    (with_line(b"2010" + b" 0.5" * 15), "line 201 has 15 values, expected 16"),
    (with_line(b"long" + b" 0.5" * 17), "line 201 has 17 values, expected 16"),
    (with_line(b"long" + b"\t0.5" * 17), "line 201 has 17 values, expected 16"),
    (with_line(b"pad" + b" 0" * 17), "line 201 has 17 values, expected 16"),
    (with_line(b"stray words"), "line 201 has no values"),
    (with_line(b"x" + b" 0.5" * 15 + b" 1_0"), "line 201 has '1_0' where a number"),
    (with_line(b"x" + b" 0.5" * 15 + b" 0.1\x002"), "where a number"),
    (with_line(b"x" + b" 0,5" * 16), "Decimals need a point"),
    (with_line(b"x" + b" 0.5" * 15 + b" Infinity"), "non-finite value on line 201"),
    (with_line(b"x" + b" 0.5" * 15 + b" 3.5e38"), "line 201 is too large for float32"),
    (with_line(b"k" * 70_000 + b" 0.5" * 16), "key on line 201 is longer than the limit"),
    (with_line(b"k" * (5 << 20)), "line 201 is longer than the limit"),
    (joined(glove, b""), "line 200 has too many values: two rows seem joined"),
    (joined(glove, b" "), "line 200 has too many values: two rows seem joined"),
    (joined(word2vec, b""), "line 201 has too many values: two rows seem joined"),
    (lambda k, v: b"My vectors\n" + glove(k, v), "line 1 has no values"),
    (lambda k, v: word2vec(k, v, 2), "header promises 302 rows, found 300"),
    (lambda k, v: binary(k, v, 2), "header promises 302 rows, found 300"),
    (lambda k, v: binary(k, v, 10**12), "the limit is 1000000000"),
    (lambda k, v: b"300 20\n" + glove(k, v), "header says 20 dimensions, rows have 16"),
    (lambda k, v: b"3 99999999999\nword \0\0\0\0", "hsr reads 1 to 65536"),
    (lambda k, v: b"60 1\n" + b"key \0\0\0\0\n" * 59, "header promises 60 rows, found 59"),
    (lambda k, v: glove([b"Apollo %d" % n for n in range(300)], v), "may be part of it"),
    (lambda k, v: b"0 16\n", "no rows"),
    (lambda k, v: binary(k, v)[:-7], "file ends inside a record (number 300)"),
    (
        lambda k, v: binary(k, np.where(v == v[9, 3], np.nan, v)),
        "non-finite or too large for float32, in record 10.",
    ),
    (with_key(b"new town", 0), "out of step"),
    (with_key(b"new town", 99), "out of step (a key may contain a space) at record 100"),
    (with_key(b"new town", 99, end=b""), "out of step (a key may contain a space) at record 100"),
    (with_key(b"los rio", 99, end=b""), "out of step (a key may contain a space) at record 100"),
    (
        with_key(b"out of town", 99, end=b""),
        "out of step (a key may contain a space) at record 100",
    ),
    (with_key("東 京".encode(), 99, end=b""), "out of step"),
    (lambda k, v: glove(k, v, after_key=b"\t") + b"route 66\t" + b"0.5 " * 15, "has 15 values"),
    (with_line(b"long\t7" + b"\t0.5" * 16), "line 201 has 17 values, expected 16"),
    (lambda k, v: b"0 0 0\n0.5 0.25 1.5\n-0.5 0.75 2.5\n", "values but no words"),
    (lambda k, v: gzip.compress(gzip.compress(glove(k, v))), "packed twice"),
    (lambda k, v: binary(k, v, dtype="<f8"), "8-byte floats"),
    (lambda k, v: binary(k, v, dtype="<f8", end=b""), "8-byte floats"),
    (lambda k, v: binary(k, v, dtype="<f2"), "2-byte floats"),
    (lambda k, v: v.astype("<f8").tobytes(), "GloVe's vectors.bin"),
    (
        lambda k, v: b"".join(
            b"%s\t%s\n" % (a, str(b).encode()) for a, b in zip(k, v, strict=True)
        ),
        "brackets",
    ),
    (lambda k, v: b"".join(b"%s 3:0.5 17:-1e-3\n" % key for key in k), "sparse"),
    (lambda k, v: glove([b""] * 300, v, after_key=b"", between="\t"), "values but no words"),
    (lambda k, v: glove(k, v).decode().encode("utf-16"), "UTF-16"),
    (lambda k, v: glove(k, v).decode().encode("utf-16-be"), "UTF-16"),
    (lambda k, v: tarred(glove(k, v)), "tar archive"),
    (lambda k, v: struct.pack("<ii", 793712314, 12) + bytes(99), "fastText model"),
    (lambda k, v: b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS"),
    (lambda k, v: b"\n<html lang='en'><title>404</title>", "HTML page"),
    (lambda k, v: b" \n\n", "empty file"),
]


@pytest.mark.parametrize(("make", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_refused_with_the_cause_and_nothing_lost(small, tmp_path, make, cause):
    source, earlier = save(tmp_path / "in", make(*small)), save(tmp_path / "out", b"earlier")
    message = refusal("denoise", "in", "-o", "out")
    assert message.startswith("Error: in: ") and cause in message
    assert earlier.read_bytes() == b"earlier"
    assert sorted(tmp_path.iterdir()) == [source, earlier]


def test_the_first_fault_is_named_wherever_the_blocks_end(sample, tmp_path):
    lines = glove(*sample).split(b"\n")
    for number in 1900, 2100:
        lines[number - 1] = lines[number - 1][:500]
    source = save(tmp_path / "in", b"\n\n".join(lines))
    assert "line 3799 has" in refusal("info", source, "--threads", 5)


def test_the_published_quirks(shared):
    folder = shared / "cases"
    clean = dict(zip(*load(folder / "clean.glove.txt"), strict=True))
    for case in json.loads((folder / "manifest.json").read_text()):
        source = folder / case["file"]
        if case["expect"] == "refuse":
            assert case["cause"] in refusal("denoise", source, "-o", "out")
            continue
        rows = [row for row in clean.items() if row[0].decode() not in case.get("dropped", [])]
        if "order" in case:
            rows.sort(key=lambda row: row[0])
        for extra in case.get("extra", []):
            row = bytes.fromhex(extra["key_hex"]), clean[extra["like"].encode()]
            rows.insert(extra["row"], row)
        assert case.get("warn", "") in hsr("denoise", source, "-o", "out").stderr
        hsr("convert", source, "-o", "read")
        format = {"text": "word2vec"}.get(case["layout"], case["layout"])
        keys, values = load("read", format, 12)
        assert keys == load("out", format, 12)[0] == [key for key, _ in rows], case["file"]
        assert np.array_equal(values, [vector for _, vector in rows]), case["file"]
