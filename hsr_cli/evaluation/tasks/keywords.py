"""TF-IDF, scored as an embedding is, so that users see when keywords do better."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.texts.cutting import keywords
from hsr_cli.texts.texts import Texts

KEYWORDS = "TF-IDF"


class Keywords:
    def is_known(self, texts: Texts) -> NDArray[np.bool_]:
        return np.ones(len(texts.texts), np.bool_)

    def units(self, texts: Texts) -> Any:
        """From the tokens that were cut for the embeddings, so that no text is read twice."""
        from scipy.sparse import csr_matrix, hstack
        from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

        bags = texts.bags
        ones, starts = np.ones(len(bags.numbers), np.float32), np.append(0, bags.ends)
        tokens = csr_matrix((ones, bags.numbers, starts), (len(bags.ends), len(bags.tokens) + 1))
        # The last token is in no text. It keeps the vocabulary from being empty.
        counting = CountVectorizer(analyzer=keywords, dtype=np.float32)
        counts = tokens @ counting.fit_transform([*bags.tokens, "none"])
        are_empty = csr_matrix(np.diff(counts.indptr)[:, None] == 0, dtype=np.float32)
        return TfidfTransformer(sublinear_tf=True).fit_transform(hstack([counts, are_empty], "csr"))
