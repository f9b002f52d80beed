import gzip
import re

import numpy as np
import pytest
from helpers import STOP, binary, hsr, hsr_json, save


def test_info(small, tmp_path):
    keys, values = [*small[0], b"the"], np.vstack([small[1], np.zeros(16)])
    source = save(tmp_path / "in", gzip.compress(binary(keys, values)))
    found = hsr_json("info", source)
    lengths = np.linalg.norm(values, axis=1)
    assert found == found | {
        "format": "binary",
        "rows": 301,
        "dimensions": 16,
        "language": "english",
        "stop_words": len(STOP.intersection(keys)),
        "frequency_order": True,
        "duplicates": 1,
        "zero_rows": 1,
        "min_length": 0,
        "mean_length": pytest.approx(lengths.mean()),
        "max_length": pytest.approx(lengths.max()),
    }
    assert re.search(rb"rows +301\s", hsr("info", source).stdout)
