"""Tables from pandas, R and spreadsheets, and CSV for them."""

import csv
import io
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from helpers import binary, glove, hsr, hsr_json, load, refusal, save


@pytest.fixture
def frame(small):
    return pd.DataFrame(small[1], index=[key.decode() for key in small[0]])


def named(frame):
    return frame.rename(columns=lambda n: f"V{n + 1}").rename_axis("word")


def r_table(frame):
    head = " ".join(f'"V{n + 1}"' for n in frame.columns)
    keys = [b'"%s"' % key.encode().replace(b'"', b'\\"') for key in frame.index]
    return head + "\n" + glove(keys, frame.values).decode()


SAVED = {
    "pandas": lambda f: f.to_csv(),
    "pandas, tabs": lambda f: f.to_csv(sep="\t"),
    "pandas, spaces": lambda f: f.to_csv(sep=" "),
    "pandas, named index": lambda f: f.rename_axis("word").to_csv(sep="\t"),
    "pandas, no index label": lambda f: f.to_csv(sep=" ", index_label=False),
    "no names": lambda f: f.to_csv(header=False),
    "spaces after commas": lambda f: f.to_csv(header=False).replace(",", ", "),
    "row numbers": lambda f: f.reset_index().to_csv(),
    "row numbers, tabs": lambda f: named(f).reset_index().to_csv(sep="\t"),
    "all quoted": lambda f: named(f).to_csv(quoting=csv.QUOTE_ALL),
    "pipes": lambda f: named(f).to_csv(sep="|"),
    "decimal commas": lambda f: (
        "\ufeff" + named(f).to_csv(sep=";", decimal=",", lineterminator="\r\n")
    ),
    "quoted decimal commas": lambda f: named(f).to_csv(decimal=","),
    "tabs, decimal commas": lambda f: f.to_csv(sep="\t", decimal=",", header=False),
    "title": lambda f: "My vectors, 2024\n\n" + f.to_csv(),
    "padded title": lambda f: "Vectors" + ";" * 16 + "\n" + ";" * 16 + "\n" + f.to_csv(sep=";"),
    "empty rows and cells": lambda f: f.to_csv(lineterminator="\n").replace(
        "\n", ",,\n" + "," * 18 + "\n"
    ),
    "cr": lambda f: f.to_csv(lineterminator="\r"),
    "some columns dropped": lambda f: f.rename(columns=lambda n: 2 * n + 5).to_csv(),
    "names as floats": lambda f: f.rename(columns=float).rename_axis("word").to_csv(sep="\t"),
    "R": r_table,
}


@pytest.mark.parametrize("style", SAVED)
def test_tables_as_programs_save_them(frame, small, tmp_path, style):
    source = save(tmp_path / "in", SAVED[style](frame))
    assert hsr("convert", source, "-o", "-", "--to", "binary").stdout == binary(*small)
    clean = hsr("denoise", "-", "-o", "-", input=binary(*small)).stdout
    assert hsr("denoise", source, "-o", "-", "--to", "binary").stdout == clean


AWKWARD = [
    ",",
    '"',
    'a "b", c',
    ";",
    "two\nlines",
    "\n\n",
    " lead",
    "'s",
    "'",
    "",
    "1,000",
    "é",
    "nan",
]
FORMULAS = ["=1+1", "-", "+a", "@b", "\t=x", " =x", "'=already"]


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz"])
def test_pandas_reads_our_csv_and_formulas_stay_text(small, name):
    keys, values = [*AWKWARD, *FORMULAS], small[1][:20]
    vectors = KeyedVectors(16)
    vectors.add_vectors(keys, values)
    vectors.save("in.kv")
    assert hsr_json("convert", "in.kv", "-o", name)["escaped_keys"] == len(FORMULAS)
    theirs = pd.read_csv(name, index_col=0, keep_default_na=False)
    assert list(theirs.index) == [*AWKWARD, *("'" + key for key in FORMULAS)]
    assert np.array_equal(theirs.values.astype(np.float32), values)
    hsr("convert", name, "-o", "back.kv")
    assert KeyedVectors.load("back.kv").index_to_key == keys


@pytest.mark.parametrize("separator", ",;\t ")
def test_any_keys_that_the_csv_module_writes_come_back(tmp_path, separator, monkeypatch):
    monkeypatch.setattr("hsr_cli.formats.streamed.cutting.chunk_bytes", lambda _: 997)
    chance = random.Random(0)
    keys = [f"w{n}" for n in range(30)]
    keys += [
        "k" + "".join(chance.choices('ab,;"\t \n1.é', k=chance.randrange(40))) for _ in range(3000)
    ]
    values = np.random.default_rng(0).normal(size=(len(keys), 5)).astype(np.float32)
    saved = pd.DataFrame(values, index=keys).to_csv(sep=separator, lineterminator="\n")
    hsr("convert", save(tmp_path / "in", saved), "-o", "out.kv")
    found = KeyedVectors.load("out.kv")
    assert found.index_to_key == keys and np.array_equal(found.vectors, values)


def test_r_escapes_quotation_marks(frame, tmp_path):
    frame = frame.rename(index={"the": '"', "good": 'a"b', "time": "\\"})
    hsr("convert", save(tmp_path / "in", r_table(frame)), "-o", "out.kv")
    assert KeyedVectors.load("out.kv").index_to_key == list(frame.index)


def test_the_names_and_tabs_of_a_table_are_kept(frame, tmp_path):
    hsr(
        "denoise",
        save(tmp_path / "in.tsv", named(frame).to_csv(sep="\t")),
        "-o",
        "out.tsv",
        "--dims",
        3,
    )
    found = pd.read_csv("out.tsv", sep="\t")
    assert list(found.columns) == ["word", "V1", "V2", "V3"] and len(found) == len(frame)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text + "short,0.5\n", "line 302 has 1 value, expected 16"),
        (lambda text: text + "long" + ",0.5" * 17 + "\n", "line 302 has 17 values"),
        (lambda text: text + "gap," + ",0.5" * 15 + "\n", "line 302 has '' where a number"),
        (lambda text: text + "x,NA" + ",0.5" * 15 + "\n", "'NA' where a number"),
        (lambda text: text + '"open' + ",0.5" * 16 + "\n", "line 302"),
        (lambda text: "cut,0.5\n" + text.partition("\n")[2], "line 1 has 1 value"),
        (lambda text: "x" + ",NA" * 16 + "\n" + text.partition("\n")[2], "line 1 has 'NA'"),
        (
            lambda text: "".join(line.partition(",")[2] + "\n" for line in text.splitlines()),
            "no words",
        ),
    ],
)
def test_damaged_tables_are_refused(frame, tmp_path, change, cause):
    assert cause in refusal("info", save(tmp_path / "in", change(frame.to_csv())))


@pytest.mark.parametrize("place", [0, 16])
def test_other_columns_are_not_taken_for_dimensions(frame, tmp_path, place):
    frame = named(frame)
    frame.insert(place, "count", range(900, 600, -1))
    assert "'count' has whole numbers" in refusal("info", save(tmp_path / "in", frame.to_csv()))
    frame["count"] = "remark"
    assert "Error" in refusal("info", save(tmp_path / "in", frame.to_csv()))


def test_names_above_whole_numbers_and_a_quote_with_no_names(frame, tmp_path):
    frame = (frame * 30).astype(int).rename(index={"and": '"'}).rename_axis("word")
    for saved in frame.to_csv(), frame.to_csv(sep="\t", header=False):
        hsr("convert", save(tmp_path / "in", saved), "-o", "out.kv")
        assert KeyedVectors.load("out.kv").index_to_key == list(frame.index)


def test_a_damaged_first_value_is_no_columns_name(tmp_path):
    assert "line 1" in refusal("info", save(tmp_path / "in", "a,0.5x\nb,0.25\nc,0.75\n"))


def test_whole_numbers_that_count_up_are_still_values(tmp_path):
    data = b"a 0 1 2 3\nb 4 5 6 7\n"
    hsr("convert", save(tmp_path / "in", data), "-o", "out")
    assert load("out")[0] == [b"a", b"b"]


def test_deeplearning4js_archive_gives_its_vectors(small, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("syn0.txt", b"300 16 4000\n" + glove(*small))
        members.writestr("frequencies.txt", glove(small[0], small[1][:, :2]))
    source = save(tmp_path / "in.zip", archive.getvalue())
    assert hsr("convert", source, "-o", "-", "--to", "binary").stdout == binary(*small)


def keys_read(text):
    hsr("convert", "-", "-o", "out.kv", input=text.encode())
    return KeyedVectors.load("out.kv").index_to_key


@pytest.mark.parametrize("place", [0, 16])
@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    ("names", "extra"),
    [("V{}".format, "log10 share"), (str, "frequency"), (lambda n: "abcdefghijklmnop"[n], "Freq")],
)
def test_a_column_of_fractions_is_known_by_its_name(frame, place, separator, names, extra):
    frame = frame.rename(columns=names).rename_axis("word")
    assert keys_read(frame.to_csv(sep=separator)) == list(frame.index)
    frame.insert(place, extra, np.random.default_rng(0).random(len(frame)))
    message = refusal("info", "-", input=frame.to_csv(sep=separator).encode())
    assert repr(extra) in message


def test_frequencies_with_no_name_are_known_by_their_order(frame):
    frame.insert(0, "", 0.2 / np.arange(1, len(frame) + 1))
    assert "column 2 only falls" in refusal("info", "-", input=frame.to_csv(header=False).encode())


@pytest.mark.parametrize("command", [["info"], ["convert", "-o", "out"], ["fit", "-o", "out"]])
@pytest.mark.parametrize("threads", [1, 3])
def test_rows_of_sums_and_averages_are_refused(frame, tmp_path, monkeypatch, command, threads):
    monkeypatch.setattr("hsr_cli.formats.streamed.cutting.chunk_bytes", lambda _: 997)
    sums, means = frame.sum().round(2).to_frame, frame.mean().to_frame
    for key, parts in [
        ("Total", [frame, sums("Total").T]),
        ("合計", [sums("合計").T, frame]),
        ("Summe", [frame, sums("Summe").T, means("Mittel").T]),
        ("Total", [frame, sums("Total").T, frame.count().to_frame("Count").T]),
        ("Average", [frame, means("Average").T]),
    ]:
        source = save(tmp_path / "in", pd.concat(parts).to_csv())
        assert f"the row '{key}' has the" in refusal(*command, source, "--threads", threads)


def test_words_that_only_seem_to_be_totals_stay(frame):
    centred = frame - frame.mean()
    centred.loc["<pad>"] = 0
    with_unknown = pd.concat([frame, frame.mean().to_frame("<unk>").T])
    for table in frame.rename(index={frame.index[-1]: "Total"}), centred, with_unknown:
        assert keys_read(table.to_csv()) == list(table.index)


@pytest.mark.parametrize("after_key", [b" ", b"\t"])
def test_decimal_commas_between_spaces_are_named(small, after_key):
    data = glove(*small, after_key=after_key).replace(b".", b",")
    assert "decimal commas" in refusal("info", "-", input=data)


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("dims", [3, 16])
def test_words_in_the_last_column_are_refused(frame, separator, dims):
    table = named(frame.iloc[:, :dims]).assign(text=frame.index)
    data = table.to_csv(sep=separator, index=False).encode()
    assert "words must come first" in refusal("info", "-", input=data)


@pytest.mark.parametrize(
    "saved",
    [
        lambda f: f.to_csv(lineterminator="\n"),
        lambda f: f.rename(index={f.index[-1]: "-"}).to_csv(lineterminator="\n"),
        lambda f: f.to_csv(lineterminator="\r\n"),
        lambda f: f.to_csv(lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC),
        lambda f: f.astype(float).to_csv(lineterminator="\n"),
        lambda f: f.reset_index().to_csv(lineterminator="\n"),
        lambda f: f.to_csv(lineterminator="\n", sep=";", decimal=","),
        lambda f: "Vectors\n" + f.to_csv(lineterminator="\n"),
    ],
)
def test_an_apostrophe_stays_in_a_table_that_is_not_ours(frame, saved):
    assert keys_read(saved(frame.rename(index={"good": "'-"})))[frame.index.get_loc("good")] == "'-"


@pytest.mark.parametrize("digits", [1, 6, 8, 9])
@pytest.mark.parametrize("scale", [1e-7, 1, 1e5])
def test_our_apostrophes_come_off_whatever_the_digits(small, digits, scale):
    keys = [b"-", b"'-", b"=a,b", *small[0][3:]]
    data = binary(keys, small[1] * scale)
    ours = hsr("convert", "-", "-o", "-", "--to", "csv", "--digits", digits, input=data).stdout
    assert keys_read(ours.decode()) == [key.decode() for key in keys]


def test_counts_beside_the_values_are_no_dimension(small, frame):
    lines = glove(*small).splitlines()
    data = b"".join(b"%s %d\n" % (line, 9999 // n) for n, line in enumerate(lines, 1))
    assert "the column 18 has whole numbers" in refusal("info", "-", input=data)
    table = named(frame).assign(freq1=frame[0].abs(), freq2=frame[1].abs())
    assert "the column 'freq1'" in refusal("info", "-", input=table.to_csv().encode())


@pytest.mark.parametrize("names", [["count"], ["freq", "rank"]])
def test_a_list_of_counts_is_no_embedding(frame, names):
    table = pd.DataFrame(dict.fromkeys(names, range(len(frame), 0, -1)), index=frame.index)
    data = table.to_csv(index_label="word").encode()
    assert f"the column '{names[0]}'" in refusal("info", "-", input=data)
