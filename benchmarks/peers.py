"""What a user would write without hsr, and with its Python API: peers.py NAME IN [OUT]

Each imports only what it needs, since the whole process is timed.
"""

import csv
import sys
from pathlib import Path

import numpy as np

STOP_WORDS = Path(__file__).parent.parent / "hsr_cli/lexicon/data/stopwords/english"


def denoised(keys, values):
    stop = set(STOP_WORDS.read_text().split())
    is_stop = np.fromiter((key in stop for key in keys), bool, len(keys))

    def residual(targets, predictors):
        a = predictors.astype(np.float64)
        if 2 * len(a) < a.shape[1]:
            weights = np.linalg.solve(a @ a.T + 50 * np.eye(len(a)), a).astype(np.float32)
            return targets - targets @ predictors.T @ weights
        return targets @ (50 * np.linalg.inv(a.T @ a + 50 * np.eye(a.shape[1]))).astype(np.float32)

    result = residual(values, values[is_stop])
    result[is_stop] = residual(values[is_stop], values[np.flatnonzero(~is_stop)[:1000]])
    return result


def whitened(keys, values):
    centred = values - values.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(values))
    return centred @ (directions / np.sqrt(variances) @ directions.T)


def polars_read(source):
    import polars as pl

    if source == "-":
        source = sys.stdin.buffer.read()
    options = {"separator": " ", "has_header": False, "quote_char": None}
    if isinstance(source, bytes):
        dims = source[: source.index(b"\n")].count(b" ")
    else:
        with open(source, "rb") as file:
            dims = file.readline().count(b" ")
    schema = {"key": pl.String} | {f"column_{n}": pl.Float32 for n in range(dims)}
    frame = pl.read_csv(source, schema=schema, **options)
    return frame["key"], frame.drop("key").to_numpy()


def polars_write(keys, values, target, precision=5):
    import polars as pl

    pl.from_numpy(values, orient="row").insert_column(0, keys).write_csv(
        sys.stdout.buffer if target == "-" else target,
        separator=" ",
        include_header=False,
        quote_style="never",
        float_precision=precision,
    )


def polars(source, target, method=denoised):
    keys, values = polars_read(source)
    polars_write(keys, method(keys.to_list(), values), target)


def polars_whiten(source, target):
    polars(source, target, whitened)


def polars_to_binary(source, target):
    keys, values = polars_read(source)
    rows = zip(keys.to_list(), np.ascontiguousarray(values), strict=True)
    with open(target, "wb") as file:
        file.write(b"%d %d\n" % values.shape)
        file.writelines(key.encode() + b" " + row.tobytes() + b"\n" for key, row in rows)


def polars_to_text(source, target):
    import polars as pl

    vectors = gensim_load(source)
    polars_write(pl.Series("key", vectors.index_to_key), vectors.vectors, target, precision=None)


def polars_check(source):
    keys, values = polars_read(source)
    print(keys.n_unique(), np.linalg.norm(values, axis=1).max())


def gensim_load(source):
    from gensim.models import KeyedVectors

    if source.endswith(".kv"):
        return KeyedVectors.load(source)
    return KeyedVectors.load_word2vec_format(
        source, binary=".bin" in source, no_header=".txt" in source
    )


def gensim(source, target=None):
    vectors = gensim_load(source)
    vectors.vectors = denoised(vectors.index_to_key, vectors.vectors)
    if target and target.endswith(".kv"):
        vectors.save(target)
    elif target:
        vectors.save_word2vec_format(target, binary=".bin" in target)


def gensim_score(source):
    from gensim.test.utils import datapath

    vectors = gensim_load(source)
    for name in "wordsim353.tsv", "simlex999.txt":
        print(vectors.evaluate_word_pairs(datapath(name)))


def polars_dims(source, target):
    def narrowed(keys, values):
        values = denoised(keys, values)
        return values @ np.linalg.eigh(values[:20_000].T @ values[:20_000])[1][:, :-101:-1]

    polars(source, target, narrowed)


def polars_vocab(source, target, vocab):
    keys, values = polars_read(source)
    keys = keys.to_list()
    rows = {key: row for row, key in enumerate(keys)}
    wanted = [rows[word] for word in Path(vocab).read_text("utf-8").split("\n")]
    first = [*range(3000), *wanted]  # The fit needs only the first rows.
    np.save(target, denoised([keys[row] for row in first], values[first])[3000:])


def polars_csv(source, target):
    import polars as pl

    with open(source, "rb") as file:
        dims = file.readline().count(b",")
    frame = pl.read_csv(source, schema={"": pl.String} | {str(n): pl.Float32 for n in range(dims)})
    values = denoised(frame[""].to_list(), frame.drop("").to_numpy())
    pl.from_numpy(values, orient="row").insert_column(0, frame[""]).write_csv(
        target, float_precision=5
    )


def numpy_half(source, target):
    keys = Path(source).with_suffix(".keys.txt").read_text("utf-8")
    np.save(target, denoised(keys.split("\n")[:-1], np.load(source)).astype(np.float16))
    Path(target).with_suffix(".keys.txt").write_text(keys, "utf-8")


def save_static(keys, values, target):
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    numbers = {key: row for row, key in enumerate([*keys, "[UNK]"])}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.Lowercase(),
        pre_tokenizers.BertPreTokenizer(),
    )
    StaticModel(np.vstack([values, 0 * values[:1]]), tokenizer).save_pretrained(target)


def polars_to_static(source, target):
    keys, values = polars_read(source)
    save_static(keys := keys.to_list(), denoised(keys, values), target)


def _multiplied(values):
    """The makers' libraries only load, multiply and save: they fit nothing."""
    return values @ np.eye(values.shape[1], dtype=np.float32)


def model2vec_model(source, target):
    from model2vec import StaticModel

    model = StaticModel.from_pretrained(source)
    model.embedding = _multiplied(model.embedding)
    model.save_pretrained(target)


def model2vec_int8(source, target):
    from model2vec import StaticModel

    StaticModel.from_pretrained(source, quantize_to="int8").save_pretrained(target)


def model2vec_pca(source, target):
    from model2vec import StaticModel

    model = StaticModel.from_pretrained(source)
    values = model.embedding
    model.embedding = values @ np.linalg.eigh(values.T @ values)[1][:, :-129:-1]
    model.save_pretrained(target)


def spacy_model(source, target):
    import spacy

    nlp = spacy.load(source)
    nlp.vocab.vectors.data = _multiplied(nlp.vocab.vectors.data)
    nlp.to_disk(target)


def gensim_model(source, target=None):
    from gensim.utils import SaveLoad

    model = SaveLoad.load(source)
    for name in {"vectors", "vectors_vocab", "vectors_ngrams"} & vars(model.wv).keys():
        setattr(model.wv, name, _multiplied(getattr(model.wv, name)))
    if target:
        model.save(target)


def api_model(source):
    from gensim.utils import SaveLoad

    import hsr_cli

    hsr_cli.denoise(SaveLoad.load(source))


def _mean_vectors(source, texts):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize

    vectors = gensim_load(source)
    counting = CountVectorizer(
        vocabulary=vectors.key_to_index, token_pattern=r"\w+|\S", dtype=np.float32
    )
    return normalize(counting.transform(texts) @ vectors.vectors)


def _text_vectors(source, texts):
    """Mean vectors and TF-IDF, both at length 1."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return _mean_vectors(source, texts), TfidfVectorizer().fit_transform(texts)


def _csv_columns(path):
    with open(path, encoding="utf-8", newline="") as file:
        return zip(*list(csv.reader(file))[1:], strict=True)


def _rank(source, queries, documents):
    from sklearn.utils.extmath import safe_sparse_dot

    count = min(2000, len(queries))
    for units in _text_vectors(source, [*queries[:count], *documents]):
        cosines = safe_sparse_dot(units[:count], units[count:].T, dense_output=True)
        print(np.mean((cosines >= cosines.diagonal()[:, None]).sum(axis=1) <= 10))


def score_search(source, data):
    _rank(source, *_csv_columns(data))


def score_texts(source, data):
    texts = [line.split() for line in Path(data).read_text("utf-8").split("\n")]
    _rank(
        source,
        *([" ".join(words[half]) for words in texts] for half in (slice(60), slice(60, None))),
    )


def score_labels(source, data):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score
    from sklearn.neighbors import KNeighborsClassifier

    texts, labels = _csv_columns(data)
    for units in _text_vectors(source, texts):
        for model in KNeighborsClassifier(1), LogisticRegression(C=10, tol=1e-3):
            print(cross_val_score(model, units, labels).mean())


def latent_semantics(documents):
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    with open(documents, encoding="utf-8") as lines:
        TruncatedSVD(300).fit(TfidfVectorizer().fit_transform(lines))


def gensim_nearest(source, query):
    print(gensim_load(source).most_similar(query))


def nearest_documents(source, query, documents):
    units = _mean_vectors(source, [query, *Path(documents).read_text("utf-8").splitlines()])
    print(np.argsort(units[1:] @ -units[0])[:10])


def fasttext(source, target):
    import fasttext

    model = fasttext.load_model(source)
    model.set_matrices(_multiplied(model.get_input_matrix()), model.get_output_matrix())
    model.save_model(target)


def gensim_fasttext(source, target):
    from gensim.models.fasttext import load_facebook_model, save_facebook_model

    model = load_facebook_model(source)
    model.wv.vectors_vocab = _multiplied(model.wv.vectors_vocab)
    model.wv.vectors_ngrams = _multiplied(model.wv.vectors_ngrams)
    save_facebook_model(model, target)


def api_denoise(source):
    import hsr_cli

    hsr_cli.denoise(gensim_load(source))


def api_arrays(source):
    import hsr_cli

    vectors = gensim_load(source)
    rows = vectors.index_to_key, vectors.vectors
    hsr_cli.fit(*rows).apply(*rows)


def api_file(source, target):
    import hsr_cli

    hsr_cli.denoise_file(source, target)


def api_half(source, target):
    import hsr_cli

    hsr_cli.denoise_file(source, target, dtype="float16")


def api_dims(source, target):
    import hsr_cli

    hsr_cli.denoise_file(source, target, dims=100)


def api_vocab(source, target, vocab):
    import hsr_cli

    hsr_cli.denoise_file(source, target, vocab=vocab)


def api_corpus(source, target, documents):
    import hsr_cli

    with open(documents, encoding="utf-8") as lines:
        hsr_cli.denoise_file(source, target, corpus=lines)


def api_shrink(source, target):
    import hsr_cli

    hsr_cli.denoise_file(source, target, "none", dims=128, dtype="int8")


def api_evaluate(source):
    import hsr_cli

    hsr_cli.evaluate(source)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
