"""The formats. Each is a module with a `FORMAT`, and a line here.

This list imports none of them, so that help appears at once.
"""

# Both are in the order of sniffing, the first before the second. Of two formats with one suffix,
# an output gets the input's own, else the first.
_NEVER_FROM_TABLES = {
    "spacy": "folders.spacy_pipeline",
    "word-embeddings": "folders.word_embeddings",
    "fasttext": "fasttext",
    "gensim": "gensim.models",
}
WRITABLE = {
    "static": "folders.static",
    "kv": "gensim.keyed_vectors",
    "npy": "streamed.npy",
    "binary": "streamed.binary",
    "csv": "streamed.spreadsheet",
    "word2vec": "streamed.word2vec",
    "glove": "streamed.glove",
}
MODULES = _NEVER_FROM_TABLES | WRITABLE
