import csv
import functools
import hashlib
import http.server
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import ROOT, SAMPLE, binary, hsr, hsr_json, refusal, save
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from hsr_cli.evaluation.datasets import downloads
from hsr_cli.evaluation.datasets.catalogue import CATALOGUE
from hsr_cli.evaluation.datasets.own_tasks import read_task
from hsr_cli.evaluation.results import p_value

PAIRS = [
    ("good", "bad", 2.5), ("man", "woman", 7.25), ("car", "money", 1.0), ("big", "small", 4.5),
    ("day", "night", 6.0), ("love", "water", 1.0), ("good", "zzz", 3.0),
]  # fmt: skip
ROWS = "".join(f"{a}\t{b}\t{gold}\n" for a, b, gold in PAIRS)


@pytest.fixture(scope="module")
def vectors():
    return KeyedVectors.load_word2vec_format(SAMPLE, no_header=True)


def scores(*arguments):
    return {score["task"]: score for score in hsr_json("eval", *arguments)["scores"]}


def test_quick_suite_agrees_with_gensim(vectors):
    found = scores(SAMPLE)
    for task, file in ("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt"):
        _, spearman, unknown = vectors.evaluate_word_pairs(datapath(file), case_insensitive=False)
        assert found[task] == found[task] | {
            "embedding": str(SAMPLE),
            "method": "original",
            "suite": "quick",
            "task": task,
            "metric": "spearman",
            "score": pytest.approx(spearman.statistic, abs=1e-4),
            "coverage": pytest.approx(1 - unknown / 100),
        }


def test_analogies_agree_with_gensim(sample, tmp_path):
    keys, values = sample
    other_case = [keys.index(key) for key in (b"woman", b"better", b"she")]
    keys = [*keys, *(keys[row].title() for row in other_case)]
    source = save(tmp_path / "in", binary(keys, np.vstack([values, values[other_case] + 0.01])))
    loaded = KeyedVectors.load_word2vec_format(source, binary=True)
    sections = loaded.evaluate_word_analogies(datapath("questions-words.txt"), 50_000)[1][:-1]
    found, compared = scores(source, "--suite", "analogy"), 0
    for section in sections:
        right, wrong = len(section["correct"]), len(section["incorrect"])
        if (score := found[section["section"]]["score"]) is not None:
            assert score == pytest.approx(right / (right + wrong))
            compared += 1
    assert compared >= 2


def test_table_is_aligned_and_shows_the_change():
    hsr("denoise", SAMPLE, "-o", "after.txt")
    before, after = (mean["score"] for mean in hsr_json("eval", SAMPLE, "after.txt")["overall"])
    lines = hsr("eval", SAMPLE, "after.txt").stdout.decode().splitlines()
    expected = [
        "tasks",
        f"{100 * before:.1f}",
        f"{100 * after:.1f}",
        f"{100 * (after - before):+.1f}",
    ]
    assert lines[1].split()[1:5] == expected and after > before + 0.04
    assert len(set(map(len, lines[1:4]))) == 1


SENTENCES = [
    ("The man’s car is BIG.", "the man 's car is big", "A woman, 2 dogs.", "a woman dogs", 1.0),
    ("I don't know. It's good!", "i do n't know it 's good", "Water", "water", 2.0),
    ("Good day", "good day", "Good night", "good night", 4.0),
    ("He has money", "he has money", "She has money", "she has money", 4.5),
    ("A small house", "a small house", "a small house", "a small house", 5.0),
    ("Zzz qqq.", "", "The day", "the day", 0.5),
]


def test_sentences_follow_the_protocol(vectors, tmp_path):
    def mean(tokens):
        return vectors.get_mean_vector(tokens.split() or ["zzz"], pre_normalize=False)

    means = [(mean(a), mean(b)) for _, a, _, b, _ in SENTENCES]
    cosines = [a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1) for a, b in means]
    expected = stats.pearsonr(cosines, [row[4] for row in SENTENCES]).statistic
    with open("own.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("a", "b", "score"), *(row[::2] for row in SENTENCES)])
    found = scores(SAMPLE, "--task", "own.csv")["own.csv"]
    assert (found["score"], found["coverage"]) == pytest.approx((expected, 5 / 6), abs=1e-5)
    assert scores(SAMPLE, "--task", "own.csv", "--cased")["own.csv"]["score"] != found["score"]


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
            + "".join(f"{a}\t{b}\tN\t{g}\t0.5\r\n" for a, b, g in PAIRS),
            "W1,w2,SimLex999",
        ),
        (
            "".join(f"{a}\t{b}\t{g}" + "\t3" * (n + 1) + "\n" for n, (a, b, g) in enumerate(PAIRS)),
            "1,2,3",
        ),
        (
            "".join(
                f'news\t"a\t{n}\t{g}\t{a}\t{b}' + "\tx" * (n % 2) + "\n"
                for n, (a, b, g) in enumerate(PAIRS)
            ),
            "5,6,4",
        ),
    ],
)
def test_columns_by_name_or_number(tmp_path, saved, columns):
    path = save(tmp_path / "task", saved)
    assert pairs_of(path, columns.split(",")) == PAIRS
    assert "--columns" in refusal("eval", SAMPLE, "--task", path)
    assert "no columns" in refusal("eval", SAMPLE, "--task", path, "--columns", "1,2,absent")
    assert (
        "FIRST,SECOND,SCORE"
        in hsr("eval", SAMPLE, "--task", path, "--columns", "1,2", status=2).stderr
    )


def test_named_columns_hold_the_rows_to_the_header(tmp_path):
    saved, columns = "a,b,0-10 rating\n" + ROWS.replace("\t", ","), "a,b,0-10 rating"
    assert pairs_of(save(tmp_path / "task", saved), columns.split(",")) == PAIRS
    cut = save(tmp_path / "task", saved.replace(".", ","))
    assert "more cells than the header" in refusal(
        "eval", SAMPLE, "--task", cut, "--columns", columns
    )


def test_rows_with_no_score_are_left_out_and_counted(tmp_path):
    saved = "".join(f"\t{b}\t{a}\n{gold}\t{a}\t{b}\n" for a, b, gold in PAIRS)
    assert pairs_of(path := save(tmp_path / "task", saved)) == PAIRS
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
        "".join(f'"{gold}","{a}","{b}"\n' for a, b, gold in PAIRS),
        ",a,b,s\n" + "".join(f"{n},{a},{b},{gold}\n" for n, (a, b, gold) in enumerate(PAIRS)),
        "id,word1,word2,POS,sim\n" + "".join(f"p{a},{a},{b},N,{gold}\n" for a, b, gold in PAIRS),
        ROWS.replace("2.5", "２．５"),
        "a,b,sd,score\n" + "".join(f"{a},{b},0.5,{gold}\n" for a, b, gold in PAIRS),
    ],
)
def test_own_tasks_as_people_save_them(tmp_path, saved):
    assert pairs_of(save(tmp_path / "task", saved)) == PAIRS


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (ROWS + "lonely\t3\n", "line 8"),
        (ROWS + "a\tb\thigh\n", "line 8"),
        (ROWS.replace("\t", ",").replace(".", ","), "decimals need a point"),
        ("a\tb\tscore\ngood\tday\tn/a\n" + ROWS, "line 2"),
        (ROWS.replace("\n", "\tnote\n"), "--columns"),
        ("a,b,score\n" + ROWS.replace("\t", ",").replace(".", ","), "decimals need a point"),
        ("".join(f"{a}-n {b}-n {gold}\n" for a, b, gold in PAIRS), "lacks words such as 'good-n'"),
        ("id,a,b,score\n1,good,bad,\n2,day,night,\n3,man,car,\n", "--columns"),
        ("1,good,bad\n2,day,night\n3,man,car\n", "--columns"),
        ("a\tb\tscore\ngood\tday\thigh\n" + ROWS, "line 2"),
        ("good\tday\tabout 7\n" + ROWS, "line 1"),
        ("just\nwords\n", "--columns"),
    ],
)
def test_unclear_tasks_are_refused(tmp_path, saved, cause):
    assert cause in refusal("eval", SAMPLE, "--task", save(tmp_path / "task", saved))


def test_a_task_that_one_file_cannot_score_stays_out_of_the_mean(sample, tmp_path):
    fewer = save(
        tmp_path / "fewer", binary([k + b"q" * (k == b"good") for k in sample[0]], sample[1])
    )
    poor = "".join(f"good\t{other}\t{gold}\n" for _, other, gold in PAIRS)
    tasks = ["--task", save(tmp_path / "good", ROWS), "--task", save(tmp_path / "poor", poor)]
    found = hsr_json("eval", SAMPLE, fewer, *tasks)
    assert found["scores"][3]["score"] is None and "too few covered" in found["scores"][3]["note"]
    assert (found["means"][0]["score"], found["significance"]) == (found["scores"][0]["score"], [])
    assert b"(1 of 2 tasks)" in hsr("eval", SAMPLE, fewer, *tasks).stdout


def test_sentiment_readers_and_a_missing_set(vectors, tmp_path):
    chance = np.random.default_rng(0)
    words = [word for word in vectors.index_to_key[50:400] if word.isalpha()]
    labels = [0, 1] * 30
    texts = [[["bad", "good"][label], *chance.choice(words, 4)] for label in labels]
    means = [vectors.get_mean_vector(text, pre_normalize=False) for text in texts]
    expected = cross_val_score(LogisticRegression(), np.float64(means), labels, cv=5).mean()
    rows = [
        (label, '"{}, {}\n{} {} {}"'.format(*text))
        for label, text in zip(labels, texts, strict=True)
    ]
    (folder := tmp_path / "data" / "SentimentAnalysis").mkdir(parents=True)
    save(folder / "train_amazon_10000.csv", "label,text\n" + "".join(f"{n},{t}\n" for n, t in rows))
    save(
        folder / "imdb_train_10000_new.csv", "".join(f"{['neg', 'pos'][n]},{t}\n" for n, t in rows)
    )
    save(folder / "custrev.neg", "\n".join(map(" ".join, texts[::2])))
    save(folder / "custrev.pos", "\n".join(map(" ".join, texts[1::2])))
    found = scores(SAMPLE, "--suite", "sentiment", "--data-dir", "data")
    assert [found[task]["score"] for task in ("AR", "IMDB", "CR")] == pytest.approx([expected] * 3)
    assert (found["SST-B"]["score"], found["SST-B"]["note"]) == (None, "data missing")


def test_p_values_are_the_papers():
    with open(ROOT / "benchmarks" / "paper_scores.csv") as file:
        rows = list(csv.DictReader(file))

    def p(rows, rival):
        return p_value(np.array([float(r["glove hsr"]) - float(r[f"glove {rival}"]) for r in rows]))

    found = p(rows[:7], "original"), p(rows[7:27], "original"), p(rows[:7], "cn")
    assert found == pytest.approx((6.85e-3, 2.88e-5, 1 - 0.23), rel=0.02)


@pytest.fixture
def server(tmp_path, monkeypatch):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            served.requests.append(self.path)

        def do_GET(self):
            return self.send_error(served.failures.pop()) if served.failures else super().do_GET()

    (tmp_path / "site").mkdir()
    handler = functools.partial(Handler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as served:
        served.requests, served.failures = [], []
        threading.Thread(target=served.serve_forever, daemon=True).start()
        monkeypatch.setenv("HSR_DATA_URL", f"http://127.0.0.1:{served.server_port}")
        yield served
        served.shutdown()


@pytest.mark.parametrize("kind", ["sha256", "git-blob"])
def test_a_download_is_checked_cached_and_credited(server, tmp_path, monkeypatch, kind):
    sums = {"sha256": hashlib.sha256(b"hello\n").hexdigest()}
    sums["git-blob"] = "ce013625030ba8dba906f756967f9e9ca394464a"  # git hash-object
    monkeypatch.setattr(downloads, "CHECKSUMS", save(tmp_path / "sums", f"set {kind}:{sums[kind]}"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    said = []

    def find():
        return downloads.DataFolder(announce=said.append).find("set", "Someone 2020")

    save(tmp_path / "site" / "set", "tampered\n")
    with pytest.raises(downloads.Unavailable, match="checksum"):
        find()
    save(tmp_path / "site" / "set", "hello\n")
    assert find().read_text() == "hello\n" and "Someone 2020" in said[-1]
    save(find(), "rotten")
    assert find().read_text() == "hello\n"
    assert len(server.requests) == 3


def test_a_download_is_tried_again_and_a_failure_skips_no_other(server, tmp_path, monkeypatch):
    digest, waits = hashlib.sha256(b"hello").hexdigest(), []
    monkeypatch.setattr(downloads, "CHECKSUMS", save(tmp_path / "sums", f"b sha256:{digest}"))
    monkeypatch.setattr(downloads.time, "sleep", waits.append)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    save(tmp_path / "site" / "b", "hello")
    folder = downloads.DataFolder()
    with pytest.raises(downloads.Unavailable, match="404"):
        folder.find("a", "")
    server.failures += [503, 429]
    assert folder.find("b", "").read_text() == "hello"
    assert server.requests == ["/a", "/b", "/b", "/b"] and waits[-1] > waits[-2] > 0


def test_with_no_network_the_message_says_what_to_put_where(monkeypatch):
    monkeypatch.setattr(downloads.time, "sleep", lambda _: None)
    message = hsr("eval", SAMPLE, "--suite", "similarity", status=1).stderr
    assert "/wordSimData/EN-RG-65.txt as " in message and "--data-dir" in message
    assert message.count("refused") == 7


def test_the_published_tasks_pass_their_checksums_and_load_whole(
    shared, server, tmp_path, monkeypatch
):
    shutil.copytree(
        shared / "eval", tmp_path / "site", dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    folder = downloads.DataFolder()
    for entry in CATALOGUE:
        if entry.suite in ("stsb", "search", "intent"):
            assert entry.read([folder.find(file, "") for file in entry.files], False).texts.texts
    # Cutting 40,000 sentences as the paper did takes seconds, and has a test of its own.
    monkeypatch.setattr("hsr_cli.texts.texts.treebank", str.split)
    found = hsr_json("eval", SAMPLE, "--suite", "paper", "--suite", "sts-later")
    missing = [score["task"] for score in found["scores"] if score["coverage"] is None]
    assert missing == ["AR", "IMDB"]
    with open(Path(ROOT, "benchmarks", "paper_scores.csv")) as file:
        names = [row["task"] for row in csv.DictReader(file)]
    assert [score["task"] for score in found["scores"]][:-6] == names
