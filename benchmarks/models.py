"""Make models and users' data from the main file, each with its maker's own library."""

import csv
import itertools
import json
import struct

import numpy as np

from benchmarks.peers import polars_read


def _rows(main, path):
    """As many as the name says, such as 30k."""
    keys, values = polars_read(str(main))
    count = int(path.stem.removesuffix("k")) * 1000
    return keys.to_list()[:count], np.ascontiguousarray(values[:count])


def _keys(main):
    with main.open("rb") as lines:
        return [line.partition(b" ")[0] for line in lines]


def fasttext(main, path, dims=300):
    """Real keys, then compounds of them. The rows are noise around a common mean."""
    sizes = {"100mb": (20_000, 40_000), "3gb": (342_918, 2_000_000), "7gb": (2_000_000,) * 2}
    keys, (words, buckets) = _keys(main), sizes[path.stem]
    generator = np.random.default_rng(0)
    compounds = (a + b for a, b in itertools.product(keys[1000:], keys[1000:1020]))
    keys = list(
        itertools.islice(dict.fromkeys([*keys, *itertools.islice(compounds, words)]), words)
    )
    arguments = dims, 5, 5, 5, 5, 1, 2, 2, buckets, 3, 6, 100, 1e-4
    rows = (generator.normal(0.02, 0.1, (20_000, dims))).astype("f4")
    with path.open("wb") as file:
        file.write(struct.pack("<14id3i2q", 793712314, 12, *arguments, words, words, 0, 10**9, -1))
        file.writelines(key + struct.pack("<xqx", 10**9 // (n + 3)) for n, key in enumerate(keys))
        for count in words + buckets, words:
            file.write(struct.pack("<x2q", count, dims))
            file.writelines(rows[: count - start] for start in range(0, count, len(rows)))


def _gensim(kind, main, path):
    keys, values = _rows(main, path)
    model = kind(vector_size=values.shape[1], min_count=1)
    model.build_vocab_from_freq({key: 10**9 // (n + 3) for n, key in enumerate(keys)})
    getattr(model.wv, "vectors_vocab", model.wv.vectors)[:] = values[: len(model.wv)]
    model.save(str(path))


def word2vec(main, path):
    from gensim.models import Word2Vec

    _gensim(Word2Vec, main, path)


def subwords(main, path):
    from gensim.models import FastText

    _gensim(lambda **sizes: FastText(bucket=500_000, **sizes), main, path)


def static(main, path):
    from benchmarks.peers import save_static

    save_static(*_rows(main, path), path)


def spacy(main, path):
    import spacy
    from spacy.vectors import Vectors

    nlp, (keys, values) = spacy.blank("en"), _rows(main, path)
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=values, name="vectors")
    for spell in str, str.title, str.upper:
        for row, key in enumerate(keys):
            if (hashed := nlp.vocab.strings.add(spell(key))) not in nlp.vocab.vectors:
                nlp.vocab.vectors.add(hashed, row=row)
    nlp.to_disk(path)


def _documents(main, path, length):
    """Words drawn by Zipf's law."""
    words = np.array([key.decode() for key in _keys(main)], object)
    generator = np.random.default_rng(0)
    shares = 1 / np.arange(3, len(words) + 3) ** 1.1
    for _ in range(int(path.stem.removesuffix("k"))):
        yield from words[
            generator.choice(len(words), (1000, length), p=shares / shares.sum())
        ].tolist()


def _write_csv(path, names, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([names, *rows])


def search(main, path):
    rows = ((" ".join(words[::12]), " ".join(words)) for words in _documents(main, path, 120))
    _write_csv(path, ["query", "document"], rows)


def labels(main, path):
    rows = ((" ".join(words), len(words[0]) % 8) for words in _documents(main, path, 15))
    _write_csv(path, ["text", "label"], rows)


def texts(main, path):
    path.write_text("\n".join(map(" ".join, _documents(main, path, 120))), "utf-8")


def documents(main, path):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(words) + "\n" for words in _documents(main, path, 200))


def beir(main, path):
    """The same queries and documents as `search`."""
    (path / "qrels").mkdir(parents=True)
    texts = list(_documents(main, path, 120))
    for name, step in ("corpus", 1), ("queries", 12):
        records = (
            {"_id": str(n), "text": " ".join(words[::step])} for n, words in enumerate(texts)
        )
        (path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    judged = (f"{n}\t{n}\t1" for n in range(len(texts)))
    (path / "qrels/test.tsv").write_text("\n".join(["query-id\tcorpus-id\tscore", *judged]))


def word_list(main, path):
    keys = _keys(main)
    path.write_bytes(
        b"\n".join(keys[row] for row in np.random.default_rng(0).choice(len(keys), 20_000, False))
    )


MAKERS = {
    f".{make.__name__}": make
    for make in (
        fasttext,
        word2vec,
        subwords,
        static,
        spacy,
        search,
        labels,
        texts,
        documents,
        beir,
    )
}
MAKERS[".list"] = word_list
