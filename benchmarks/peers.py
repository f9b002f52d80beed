"""What a user would write without hsr, and with its Python API: peers.py NAME IN [OUT]

Each imports only what it needs, since the whole process is timed.
"""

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


def fasttext(source, target):
    import fasttext

    model = fasttext.load_model(source)
    rows = model.get_input_matrix()
    model.set_matrices(rows @ np.eye(rows.shape[1], dtype=np.float32), model.get_output_matrix())
    model.save_model(target)


def gensim_fasttext(source, target):
    from gensim.models.fasttext import load_facebook_model, save_facebook_model

    model = load_facebook_model(source)
    matrix = np.eye(model.vector_size, dtype=np.float32)
    model.wv.vectors_vocab = model.wv.vectors_vocab @ matrix
    model.wv.vectors_ngrams = model.wv.vectors_ngrams @ matrix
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


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
