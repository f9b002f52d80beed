import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import SAMPLE, hsr, hsr_json, save, worst_error
from references import paper_hsr
from threadpoolctl import threadpool_info, threadpool_limits

import hsr_cli


def test_denoise_keyed_vectors(sample, capfd):
    vectors = KeyedVectors.load_word2vec_format(SAMPLE, no_header=True)
    vectors.set_vecattr("good", "count", 4242)
    before = vectors.most_similar("good")
    found = hsr_cli.denoise(vectors)
    assert worst_error(found.vectors, paper_hsr(*sample), sample[1]) < 2e-5
    assert found.get_vecattr("good", "count") == 4242
    word, cosine = found.most_similar("good")[0]
    assert cosine == pytest.approx(found.similarity("good", word), abs=1e-5)
    found.add_vectors(["teapot"], found.vectors[:1])
    found.set_vecattr("good", "count", 1)
    assert np.array_equal(vectors.vectors, sample[1]) and "teapot" not in vectors
    assert (vectors.most_similar("good"), vectors.get_vecattr("good", "count")) == (before, 4242)
    assert capfd.readouterr() == ("", "")


def test_denoise_file_is_the_command(tmp_path, capfd):
    summary = hsr_cli.denoise_file(SAMPLE, tmp_path / "out", alpha=9, keep=["absent"])
    assert (tmp_path / "out").read_bytes() == hsr("denoise", SAMPLE, "-o", "-", "--alpha", 9).stdout
    assert (summary.rows, summary.settings["alpha"], len(summary.warnings)) == (2237, 9, 1)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("form", [np.float64, np.asfortranarray, np.ndarray.tolist])
def test_arrays_of_any_form_and_lists_in_memory(small, form):
    keys, values = small
    words, stop = np.array([key.decode() for key in keys]), {"the", "of", "good"}
    hsr_cli.fit(words, form(values), alpha=50, stopwords=stop, frequencies={"time": 2}).save("m")
    expected = paper_hsr(keys, values, stop={word.encode() for word in stop})
    assert worst_error(hsr_cli.load("m").apply(words, form(values)), expected, values) < 2e-5


def test_no_rows_give_no_rows(small):
    assert hsr_cli.fit(*small).apply([], small[1][:0]).shape == (0, 16)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda k, v: hsr_cli.fit(k[1:], v), hsr_cli.InputError),
        (lambda k, v: hsr_cli.fit(k, v[0]), hsr_cli.InputError),
        (lambda k, v: hsr_cli.fit(k, v.astype(np.float64) * 1e60), hsr_cli.InputError),
        (lambda k, v: hsr_cli.fit(dict.fromkeys(k), v), hsr_cli.InputError),
        (lambda k, v: hsr_cli.fit(k, v, "zipf", frequencies={}), hsr_cli.InputError),
        (lambda k, v: hsr_cli.fit(k, v, key_tags=["NOUN"]), hsr_cli.OptionError),
        (lambda k, v: hsr_cli.fit(k, v, "pca"), hsr_cli.OptionError),
        (lambda k, v: hsr_cli.fit(k, v, "cn", alpha=1), hsr_cli.OptionError),
        (lambda k, v: hsr_cli.fit(k, v, language="klingon"), hsr_cli.OptionError),
        (lambda k, v: hsr_cli.fit(k, v, stopwords=["zzz"]), hsr_cli.FitError),
        (lambda k, v: hsr_cli.fit(k, v).apply(k, v[:, :3]), hsr_cli.ModelError),
        (lambda k, v: hsr_cli.fit(k, v).save("absent/model.npz"), hsr_cli.OutputError),
        (lambda k, v: hsr_cli.load("absent"), hsr_cli.ModelError),
        (lambda k, v: hsr_cli.denoise(v), hsr_cli.InputError),
        (lambda k, v: hsr_cli.denoise_file("absent", "out"), hsr_cli.InputError),
    ],
)
def test_errors_are_the_packages_own(small, call, kind):
    with pytest.raises(kind):
        call(*small)


def test_import_loads_nothing_slow():
    script = "import sys, hsr_cli; print('numpy' in sys.modules, hsr_cli.__version__)"
    loaded, version = subprocess.check_output([sys.executable, "-c", script]).split()
    assert loaded == b"False"
    assert version in hsr("--version").stdout


def test_calls_that_overlap_leave_blas_as_it_was(small):
    entered, may_go_on = threading.Semaphore(0), [threading.Event(), threading.Event()]

    def stop_words(call):
        entered.release()
        may_go_on[call].wait(60)
        yield "the"

    with threadpool_limits(2, "blas"), ThreadPoolExecutor() as pool:
        before = [library["num_threads"] for library in threadpool_info()]
        calls = []
        for call in range(2):
            calls.append(pool.submit(hsr_cli.fit, *small, stopwords=stop_words(call)))
            assert entered.acquire(timeout=60)
        for call in range(2):  # The first to start ends first.
            may_go_on[call].set()
            calls[call].result()
        assert [library["num_threads"] for library in threadpool_info()] == before


def test_evaluate_returns_what_the_command_prints(tmp_path, capfd):
    words = ["money", "water", "king", "city", "fire", "school", "music"]
    pairs = "".join(f"{n},{a},{b},{n % 4}\n" for n, (a, b) in enumerate(combinations(words, 2)))
    task = save(tmp_path / "pairs.csv", "id,a,b,like\n" + pairs)
    hsr("denoise", SAMPLE, "-o", "out")
    options = "--suite", "quick", "--task", task, "--columns", "a,b,4", "--limit", 2200
    printed = hsr_json("eval", SAMPLE, "out", *options)
    for files, columns in ([SAMPLE, "out"], "a, b,4"), ([[SAMPLE, "out"]], ["a", "b", 4]):
        found = hsr_cli.evaluate(*files, suite="quick", task=[task], columns=columns, limit=2200)
        assert found == printed
    hsr_cli.evaluate(SAMPLE, suite=["quick", "stsb"], data_dir=tmp_path)  # The command would warn.
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("files", "options", "kind"),
    [
        ([], {}, hsr_cli.OptionError),
        ([np.zeros((2, 2))], {}, hsr_cli.OptionError),
        ([SAMPLE], {"suite": "fast"}, hsr_cli.OptionError),
        ([SAMPLE], {"search": [("query", "document")]}, hsr_cli.OptionError),
        ([SAMPLE], {"data_dir": 3}, hsr_cli.OptionError),
        ([SAMPLE], {"language": "klingon"}, hsr_cli.OptionError),
        ([SAMPLE], {"labels": "absent.csv"}, hsr_cli.InputError),
        (["absent.txt"], {}, hsr_cli.InputError),
    ],
)
def test_evaluate_raises_only_our_errors(files, options, kind):
    with pytest.raises(kind):
        hsr_cli.evaluate(*files, **options)
