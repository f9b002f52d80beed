"""What the benchmark times: shell commands, with inputs in in/ and outputs in out/."""

_MAIN = "hsr denoise in/main.txt -o out/o.txt"
_POLARS = "peer polars in/main.txt out/o.txt"
_POLARS_VOCAB = "peer polars_vocab in/main.txt out/o.npy in/vocab.list"


def _text(name):
    return f"hsr denoise in/{name} -o out/o.txt", "polars", f"peer polars in/{name} out/o.txt"


def _gensim(source, target):
    files = f"in/{source}", f"out/{target}"
    return "hsr denoise {} -o {}".format(*files), "gensim", "peer gensim {} {}".format(*files)


def _packed(suffix, tool):
    source, target = f"in/20k.txt.{suffix}", f"out/o.txt.{suffix}"
    peer = f"{tool} -dc {source} | peer polars - - | {tool} > {target}"
    return f"hsr denoise {source} -o {target}", f"{tool.split()[0]}, polars", peer


def _method(method, peer="polars", command="peer polars_whiten in/main.txt out/o.txt"):
    return f"--method {method}", f"{_MAIN} --method {method}", peer, command


def _model(work, source, maker):
    return work, f"hsr denoise in/{source} -o out/o", maker, f"peer {maker}_model in/{source} out/o"


def _api_model(work, source, maker):
    return f"Python, {work}", f"peer api_file in/{source} out/o", *_model(work, source, maker)[2:]


# work, hsr's command, the peer's name, the peer's command
CASES = [
    ("main file, text to text", *_text("main.txt")),
    ("main file, text to text", *_gensim("main.txt", "o.txt")),
    ("main file, text to text", _MAIN, "copy", "dd if=in/main.txt of=out/o.txt bs=1M"),
    ("main file, binary to binary", *_gensim("main.bin", "o.bin")),
    ("main file, .kv to .kv", *_gensim("main.kv", "o.kv")),
    ("5,000 rows", *_gensim("5k.txt", "o.txt")),
    ("5,000 rows", *_text("5k.txt")),
    ("300,000 rows × 25, %.6f", *_text("300k-25.txt")),
    ("3,000,000 rows × 25, %.6f", *_text("3m-25.txt")),
    ("80,000 rows × 1,024, %.6f", *_text("1024.txt")),
    ("20,000 rows × 4,096, %.6f", *_text("4096.txt")),
    ("200,000 rows × 300, %.8g", *_text("8-digit.txt")),
    ("120,000 rows × 300, %.17g", *_text("17-digit.txt")),
    ("150,000 rows × 300, %.8e", *_text("exponents.txt")),
    ("700,000 long non-ASCII keys × 100", *_text("long-keys.txt")),
    (
        "main file, pipe to pipe",
        "cat in/main.txt | hsr denoise - -o - | cat > out/o.txt",
        "polars",
        "cat in/main.txt | peer polars - - | cat > out/o.txt",
    ),
    (
        "main file, gzip to text",
        "hsr denoise in/main.txt.gz -o out/o.txt",
        "gzip -dc alone",
        "gzip -dc in/main.txt.gz > out/o.txt",
    ),
    ("20,000 rows, gzip to gzip", *_gensim("20k.txt.gz", "o.txt.gz")),
    ("20,000 rows, gzip to gzip", *_packed("gz", "gzip")),
    ("20,000 rows, bzip2 to bzip2", *_packed("bz2", "bzip2")),
    ("20,000 rows, xz to xz", *_packed("xz", "xz -T0")),
    ("20,000 rows, zstd to zstd", *_packed("zst", "zstd -T0")),
    (
        "20,000 rows, zip to text",
        "hsr denoise in/20k.txt.zip -o out/o.txt",
        "unzip, polars",
        "unzip -p in/20k.txt.zip | peer polars - out/o.txt",
    ),
    *map(_method, ["abtt", "cn", "sb", "zipf"]),
    *(_method(method, "the default method", _MAIN) for method in ["hsr-plus", "hsr-mlp"]),
    ("fit", "hsr fit in/main.txt -o out/o.npz", "polars", "peer polars_check in/main.txt"),
    ("apply", "hsr apply in/main.npz in/main.txt -o out/o.txt", "polars", _POLARS),
    (
        "apply --any-embedding",
        "hsr apply in/main.npz in/8-digit.txt -o out/o.txt --any-embedding",
        *_text("8-digit.txt")[1:],
    ),
    ("info", "hsr info in/main.txt", "polars", "peer polars_check in/main.txt"),
    (
        "convert, text to binary",
        "hsr convert in/main.txt -o out/o.bin",
        "polars",
        "peer polars_to_binary in/main.txt out/o.bin",
    ),
    (
        "convert, binary to text",
        "hsr convert in/main.bin -o out/o.txt",
        "gensim, polars",
        "peer polars_to_text in/main.bin out/o.txt",
    ),
    ("eval", "hsr eval in/main.bin", "gensim", "peer gensim_score in/main.bin"),
    ("compare", "hsr compare in/main.bin", "gensim, no method", "peer gensim_score in/main.bin"),
    ("Python, denoise_file", "peer api_file in/main.txt out/o.txt", "polars", _POLARS),
    ("Python, load and denoise", "peer api_denoise in/main.kv", "numpy", "peer gensim in/main.kv"),
    ("Python, load, fit, apply", "peer api_arrays in/main.kv", "numpy", "peer gensim in/main.kv"),
    *(
        (
            f"fastText, {size.upper()}",
            f"hsr denoise in/{size}.fasttext -o out/o",
            name,
            f"peer {peer} in/{size}.fasttext out/o",
        )
        for size, name, peer in [
            ("100mb", "fastText", "fasttext"),
            ("3gb", "fastText", "fasttext"),
            ("3gb", "gensim", "gensim_fasttext"),
        ]
    ),
    (
        "fastText, 3GB, hsr-plus",
        "hsr denoise in/3gb.fasttext -o out/o --method hsr-plus",
        "fastText",
        "peer fasttext in/3gb.fasttext out/o",
    ),
    (
        "Python, fastText, 3GB",
        "peer api_file in/3gb.fasttext out/o",
        "fastText",
        "peer fasttext in/3gb.fasttext out/o",
    ),
    (
        "fastText, 7GB",
        "hsr denoise in/7gb.fasttext -o out/o",
        "copy",
        "dd if=in/7gb.fasttext of=out/o bs=1M",
    ),
    _model("Word2Vec, 100,000 words", "100k.word2vec", "gensim"),
    _model("FastText, 100,000 words", "100k.subwords", "gensim"),
    (
        "Python, load and denoise FastText",
        "peer api_model in/100k.subwords",
        "gensim",
        "peer gensim_model in/100k.subwords",
    ),
    _model("static model, 30,000 tokens", "30k.static", "model2vec"),
    _model("static model, 300,000 tokens", "300k.static", "model2vec"),
    _api_model("static model, 30,000 tokens", "30k.static", "model2vec"),
    _model("spaCy, 20,000 rows", "20k.spacy", "spacy"),
    _model("spaCy, 300,000 rows", "300k.spacy", "spacy"),
    _api_model("spaCy, 20,000 rows", "20k.spacy", "spacy"),
    (
        "--to static",
        "hsr denoise in/main.txt -o out/o --to static",
        "polars, model2vec",
        "peer polars_to_static in/main.txt out/o",
    ),
    ("--dims 100", f"{_MAIN} --dims 100", "polars", "peer polars_dims in/main.txt out/o.txt"),
    (
        "--vocab, 20,000 words to .npy",
        "hsr denoise in/main.txt -o out/o.npy --vocab in/vocab.list",
        "polars",
        _POLARS_VOCAB,
    ),
    (
        "--vocab, from gzip",
        "hsr denoise in/main.txt.gz -o out/o.npy --vocab in/vocab.list",
        "gzip, polars",
        "gzip -dc in/main.txt.gz | peer polars_vocab - out/o.npy in/vocab.list",
    ),
    (
        "Python, vocab",
        "peer api_vocab in/main.txt out/o.npy in/vocab.list",
        "polars",
        _POLARS_VOCAB,
    ),
    *(
        (
            f"{rows}, .npy to float16",
            f"hsr denoise in/{name} -o out/o.npy --dtype float16",
            "numpy",
            f"peer numpy_half in/{name} out/o.npy",
        )
        for rows, name in [("main file", "main.npy"), ("5,000 rows", "5k.npy")]
    ),
    *(
        (
            f"{rows}, CSV to CSV",
            f"hsr denoise in/{name} -o out/o.csv",
            "polars",
            f"peer polars_csv in/{name} out/o.csv",
        )
        for rows, name in [("main file", "main.csv"), ("5,000 rows", "5k.csv")]
    ),
    *(
        (f"Python, {work}", f"peer {ours} {files}", name, f"peer {theirs} {files}")
        for work, files, ours, name, theirs in [
            ("CSV to CSV", "in/main.csv out/o.csv", "api_file", "polars", "polars_csv"),
            (".npy to float16", "in/main.npy out/o.npy", "api_half", "numpy", "numpy_half"),
            ("dims 100", "in/main.txt out/o.txt", "api_dims", "polars", "polars_dims"),
        ]
    ),
    (
        "compare -o",
        "hsr compare in/main.bin -o out/o.bin",
        "gensim, one method",
        "peer gensim in/main.bin out/o.bin",
    ),
    (
        "every key with a space",
        "hsr convert in/spaced.txt -o out/o.txt",
        "the main file",
        "hsr convert in/main.txt -o out/o.txt",
    ),
    (
        "80,000 rows × 1,024, hsr-plus",
        "hsr denoise in/1024.txt -o out/o.txt --method hsr-plus",
        "the default method",
        _text("1024.txt")[0],
    ),
    *(
        (
            f"eval --{kind}, {size} rows",
            f"hsr eval in/main.bin --{kind} in/{size}.{kind}",
            "gensim, scikit-learn",
            f"peer score_{kind} in/main.bin in/{size}.{kind}",
        )
        for kind, size in [
            ("search", "1k"),
            ("search", "100k"),
            ("labels", "10k"),
            ("texts", "10k"),
        ]
    ),
    (
        "compare --search, 100k rows",
        "hsr compare in/main.bin --search in/100k.search",
        "gensim, no method",
        "peer score_search in/main.bin in/100k.search",
    ),
    *(
        (
            f"eval --suite {suite}",
            f"hsr eval in/main.bin --suite {suite} $DATA",
            "gensim, loading alone",
            "peer gensim_load in/main.bin",
        )
        for suite in ("stsb", "search", "intent")
    ),
    *(
        (
            f"{interface}--corpus, {size} documents",
            command.format(f"in/{size}.documents"),
            "scikit-learn",
            f"peer latent_semantics in/{size}.documents",
        )
        for size in ("1k", "100k")
        for interface, command in [
            ("", "hsr denoise in/main.bin -o out/o.bin --corpus {}"),
            ("Python, ", "peer api_corpus in/main.bin out/o.bin {}"),
        ]
    ),
    (
        "--corpus, 1000k documents",
        "hsr denoise in/main.bin -o out/o.bin --corpus in/1000k.documents",
        "100k documents",
        "hsr denoise in/main.bin -o out/o.bin --corpus in/100k.documents",
    ),
    *(
        (
            f"nearest, {rows}",
            f"hsr nearest in/{name} --query bank",
            "gensim",
            f"peer gensim_nearest in/{name} bank",
        )
        for rows, name in [("main file", "main.bin"), ("5,000 rows", "5k.bin")]
    ),
    *(
        (
            f"nearest --corpus, {size} documents",
            f"hsr nearest in/main.bin --query bank --corpus in/{size}.documents",
            "gensim, scikit-learn",
            f"peer nearest_documents in/main.bin bank in/{size}.documents",
        )
        for size in ("1k", "100k")
    ),
    *(
        (
            f"{interface}{work}, {size} tokens",
            command.format(f"in/{size}.static"),
            "model2vec",
            f"peer {peer} in/{size}.static out/o",
        )
        for size in ("30k", "300k")
        for interface, work, command, peer in [
            ("", "--dtype int8", "hsr convert {} -o out/o --dtype int8", "model2vec_int8"),
            (
                "",
                "--method none",
                "hsr denoise {} -o out/o --method none --dims 128",
                "model2vec_pca",
            ),
            ("Python, ", "none in int8", "peer api_shrink {} out/o", "model2vec_pca"),
        ]
    ),
    *(
        (
            f"Python, evaluate, {rows}",
            f"peer api_evaluate in/{name}",
            "gensim",
            f"peer gensim_score in/{name}",
        )
        for rows, name in [("main file", "main.bin"), ("5,000 rows", "5k.bin")]
    ),
    (
        "eval --search, a BEIR folder of 10k",
        "hsr eval in/main.bin --search in/10k.beir",
        "gensim, scikit-learn",
        "peer score_search in/main.bin in/10k.search",
    ),
    ("first run, main file", f"XDG_CACHE_HOME=out {_MAIN}", "polars", _POLARS),
    (
        "first run, 5,000 rows",
        "XDG_CACHE_HOME=out hsr denoise in/5k.txt -o out/o.txt",
        *_text("5k.txt")[1:],
    ),
    ("--help", "hsr --help", "import click", "python -c 'import click'"),
]
