"""TF-IDF, scored as an embedding is, so that users see when keywords do better."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.block import Vectors
from hsr_cli.evaluation.texts import Texts
from hsr_cli.evaluation.tokens import keywords

KEYWORDS = "TF-IDF"
_COSINES_AT_ONCE = 8_000_000


class Keywords:
    def is_known(self, texts: Texts) -> NDArray[np.bool_]:
        return np.ones(len(texts.texts), np.bool_)

    def units(self, texts: Texts) -> Any:
        from sklearn.feature_extraction.text import TfidfVectorizer

        weighing = TfidfVectorizer(
            analyzer=lambda text: keywords(text) or [""], sublinear_tf=True, dtype=np.float32
        )
        return weighing.fit_transform(texts.texts)


def cosines_in_parts(queries: Any, others: Any) -> Iterator[Vectors]:
    """Of unit rows, dense or sparse: a part of the queries at a time."""
    is_sparse = hasattr(others, "tocsr")
    step, columns = max(1, _COSINES_AT_ONCE // others.shape[0]), others.T
    columns = columns.tocsr() if is_sparse else columns
    for start in range(0, queries.shape[0], step):
        cosines = queries[start : start + step] @ columns
        yield cosines.toarray() if is_sparse else cosines
