import numpy as np
import pytest
from helpers import SAMPLE, binary, hsr, refusal, save
from own_files import ROWS, WORD_PAIRS, json_lines, scores

from hsr_cli.evaluation.datasets.own_tasks import read_task


def test_own_words_are_looked_up_as_written_and_then_in_lower_case(sample, tmp_path):
    keys = [b"Car" if key == b"car" else key for key in sample[0]]
    source, plain = save(tmp_path / "in", binary(keys, sample[1])), save(tmp_path / "plain", ROWS)
    expected = scores(SAMPLE, "--task", plain)["plain"]["score"]
    assert (
        scores(source, "--task", save(tmp_path / "titled", ROWS.title()))["titled"]["score"]
        == expected
    )


def pairs_of(path, columns=None):
    task = read_task(path, columns, cased=False)
    texts = np.array(task.texts.texts)
    return list(zip(texts[task.first], texts[task.second], task.gold, strict=True))


@pytest.mark.parametrize(
    ("saved", "columns"),
    [
        (
            "w1\tw2\tPOS\tSimLex999\tSD\r\n"
            + "".join(f"{a}\t{b}\tN\t{g}\t0.5\r\n" for a, b, g in WORD_PAIRS),
            "W1,w2,SimLex999",
        ),
        (
            "".join(
                f"{a}\t{b}\t{g}" + "\t3" * (n + 1) + "\n" for n, (a, b, g) in enumerate(WORD_PAIRS)
            ),
            "1,2,3",
        ),
        (
            "".join(
                f'news\t"a\t{n}\t{g}\t{a}\t{b}' + "\tx" * (n % 2) + "\n"
                for n, (a, b, g) in enumerate(WORD_PAIRS)
            ),
            "5,6,4",
        ),
    ],
)
def test_columns_by_name_or_number(tmp_path, saved, columns):
    path = save(tmp_path / "task", saved)
    assert pairs_of(path, columns.split(",")) == WORD_PAIRS
    assert "--columns" in refusal("eval", SAMPLE, "--task", path)
    assert "no columns" in refusal("eval", SAMPLE, "--task", path, "--columns", "1,2,absent")
    assert (
        "FIRST,SECOND,SCORE"
        in hsr("eval", SAMPLE, "--task", path, "--columns", "1,2", status=2).stderr
    )


def test_named_columns_hold_the_rows_to_the_header(tmp_path):
    saved, columns = "a,b,0-10 rating\n" + ROWS.replace("\t", ","), "a,b,0-10 rating"
    assert pairs_of(save(tmp_path / "task", saved), columns.split(",")) == WORD_PAIRS
    cut = save(tmp_path / "task", saved.replace(".", ","))
    assert "more cells than the header" in refusal(
        "eval", SAMPLE, "--task", cut, "--columns", columns
    )


def test_rows_with_no_score_are_left_out_and_counted(tmp_path):
    saved = "".join(f"\t{b}\t{a}\n{gold}\t{a}\t{b}\n" for a, b, gold in WORD_PAIRS)
    assert pairs_of(path := save(tmp_path / "task", saved)) == WORD_PAIRS
    assert b"7 rows with no score left out" in hsr("eval", SAMPLE, "--task", path).stdout


@pytest.mark.parametrize(
    "saved",
    [
        ROWS.replace("\t", " "),
        ROWS.replace("\t", "   ").replace("\n", " \r\n\r\n"),
        "\ufeffWord 1,Word 2,Score\n" + ROWS.replace("\t", ",") + ",,\n",
        ROWS.replace("\t", ", "),
        "My pairs;;\n;;\na;b;Wert\n" + ROWS.replace("\t", ";").replace(".", ","),
        "# a comment\n" + ROWS + "# another\n",
        ROWS.encode("utf-16"),
        json_lines(["sentence1", "sentence2", "score"], WORD_PAIRS),
        json_lines(["a", "b", "gold"], WORD_PAIRS),
        "".join(f'"{gold}","{a}","{b}"\n' for a, b, gold in WORD_PAIRS),
        ",a,b,s\n" + "".join(f"{n},{a},{b},{gold}\n" for n, (a, b, gold) in enumerate(WORD_PAIRS)),
        "id,word1,word2,POS,sim\n"
        + "".join(f"p{a},{a},{b},N,{gold}\n" for a, b, gold in WORD_PAIRS),
        ROWS.replace("2.5", "２．５"),
        "a,b,sd,score\n" + "".join(f"{a},{b},0.5,{gold}\n" for a, b, gold in WORD_PAIRS),
    ],
)
def test_own_tasks_as_people_save_them(tmp_path, saved):
    assert pairs_of(save(tmp_path / "task", saved)) == WORD_PAIRS


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (ROWS + "lonely\t3\n", "line 8"),
        (ROWS + "a\tb\thigh\n", "line 8"),
        (ROWS.replace("\t", ",").replace(".", ","), "decimals need a point"),
        ("a\tb\tscore\ngood\tday\tn/a\n" + ROWS, "line 2"),
        (ROWS.replace("\n", "\tnote\n"), "--columns"),
        ("a,b,score\n" + ROWS.replace("\t", ",").replace(".", ","), "decimals need a point"),
        (
            "".join(f"{a}-n {b}-n {gold}\n" for a, b, gold in WORD_PAIRS),
            "lacks words such as 'good-n'",
        ),
        ("id,a,b,score\n1,good,bad,\n2,day,night,\n3,man,car,\n", "--columns"),
        ("1,good,bad\n2,day,night\n3,man,car\n", "--columns"),
        ("a\tb\tscore\ngood\tday\thigh\n" + ROWS, "line 2"),
        ("good\tday\tabout 7\n" + ROWS, "line 1"),
        ("just\nwords\n", "--columns"),
    ],
)
def test_unclear_tasks_are_refused(tmp_path, saved, cause):
    assert cause in refusal("eval", SAMPLE, "--task", save(tmp_path / "task", saved))
