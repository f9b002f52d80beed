import gc
import os
import re

import numpy as np
import pytest
from helpers import ROOT, SAMPLE, glove, load, save
from references import unit
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session", autouse=True)
def _private_cache():
    gc.freeze()  # Searching spaCy and pandas for cycles, again and again, takes seconds.
    gc.set_threshold(100_000)
    os.environ["XDG_CACHE_HOME"] = str(ROOT / "build" / "test-cache")
    os.environ["HSR_DATA_URL"] = "http://127.0.0.1:9"  # No test may reach for the network.
    os.environ["PYTHONPATH"] = str(ROOT)
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session", autouse=True)
def _one_blas_thread():
    """As the command's `main` arranges."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def sample():
    return load(SAMPLE)


@pytest.fixture(scope="session")
def small(sample):
    """300 frequent words in 16 dimensions."""
    keys, values = sample
    rows = [row for row, key in enumerate(keys) if key.isalpha()][:300]
    return [keys[row] for row in rows], np.ascontiguousarray(values[rows, :16])


@pytest.fixture
def small_file(small, tmp_path):
    return save(tmp_path / "small.txt", glove(*small))


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "cases").is_dir():
        pytest.skip("needs the published data, which is not part of the project")
    return folder


@pytest.fixture(scope="module")
def encode(sample):
    vectors = dict(zip(map(bytes.decode, sample[0]), sample[1].astype(np.float64), strict=True))

    def mean(text):
        tokens = (
            token if token in vectors else token.lower()
            for token in re.findall(r"[^\W_]+|\S", text)
        )
        return np.mean([vectors[token] for token in tokens if token in vectors], axis=0)

    return lambda texts: unit(np.array(list(map(mean, texts))))
