"""The formats. Each is a module with a `FORMAT`, and a line here.

This list imports none of them, so that help appears at once.
"""

# Each is in the order of sniffing. Of two formats with one suffix, an output gets the input's own,
# else the first.
FOLDER_FORMATS = {
    "spacy": "folders.spacy_pipeline",
    "word-embeddings": "folders.word_embeddings",
    "static": "folders.static",
}
FILE_FORMATS = {
    "fasttext": "fasttext",
    "gensim": "gensim.models",
    "kv": "gensim.keyed_vectors",
    "npy": "streamed.npy",
    "binary": "streamed.binary",
    "csv": "streamed.spreadsheet",
    "word2vec": "streamed.word2vec",
    "glove": "streamed.glove",  # It takes any text, so it is last.
}
# --to offers all but these, which no other format can be turned into.
_WITHOUT_WRITER = "spacy", "word-embeddings", "fasttext", "gensim"
WRITABLE = [name for name in FOLDER_FORMATS | FILE_FORMATS if name not in _WITHOUT_WRITER]
