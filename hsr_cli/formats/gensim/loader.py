"""--reader gensim: load a text or binary file through gensim, unless it would misread it."""

import os

from gensim.models import KeyedVectors

from hsr_cli.errors import InputError, OptionError
from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.embedding import Embedding
from hsr_cli.rows.keys import key_text


def read_through_gensim(path: str, detected: Embedding) -> Embedding:
    name = detected.name
    if path == "-" or detected.is_pipe or name != path:
        raise OptionError("--reader gensim reads files, not pipes or zip archives.")
    # gensim would fill a short row, or stop at a low header count, without a word.
    checking = detected.start_pass(keeps_input=False)
    keys = [key_text(key) for chunk in checking for key in chunk.decode_keys().to_list()]
    try:
        vectors = KeyedVectors.load_word2vec_format(
            os.path.abspath(path),  # never taken for a URL
            unicode_errors="surrogateescape",
            limit=detected.limit,
            **detected.gensim_arguments or {},
        )
    except Exception as error:  # gensim passes on whatever numpy or a decompressor raises.
        raise InputError(f"{name}: gensim cannot read it ({error}). Drop --reader.") from error
    if vectors.index_to_key != keys:
        raise InputError(
            f"{name}: gensim would drop or change keys, as it does with duplicates, a low header "
            "count or a byte-order mark. Drop --reader."
        )
    loaded = Matrix(name, keys, vectors.vectors)
    return loaded.embedding(warnings=checking.warnings, own_writer=detected.own_writer)
