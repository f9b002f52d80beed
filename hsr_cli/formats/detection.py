"""Open an embedding in whichever format it is, or say what the file is instead."""

from contextlib import ExitStack
from pathlib import Path

from hsr_cli.errors import InputError, OptionError
from hsr_cli.formats import FORMATS, Format
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.folders.files import find_folder
from hsr_cli.formats.sample import ROWS_SAMPLED, Sample
from hsr_cli.io.content import Content, open_content
from hsr_cli.io.folder import files_in
from hsr_cli.io.signatures import refuse_other_file
from hsr_cli.io.stream import Stream
from hsr_cli.options import ReadOptions

_WIDEST_SIDE_TABLE = 4  # Archives of models also hold words with their counts.


def open_embedding(path: str, options: ReadOptions, closing: ExitStack) -> Embedding:
    if folder := find_folder(path):
        return _open_folder(path, folder, options)
    content = open_content(path, options.member, _holds_vectors, closing)
    format = _format_of(sample := Sample(content, options, closing))
    if options.keys and not getattr(format.module, "TAKES_KEYS", False):
        raise OptionError(f"--keys names a matrix's words, and {sample.name} has its own.")
    embedding: Embedding = format.module.read(sample)
    if options.reader == "gensim" and embedding.gensim_arguments is not None:
        from hsr_cli.formats.gensim.loader import read_through_gensim

        embedding = read_through_gensim(path, embedding)
    embedding.format, embedding.keeps_all_words = format, not format.takes_any_table
    return embedding


def _open_folder(name: str, folder: Path, options: ReadOptions) -> Embedding:
    if options.keys or options.member:
        raise OptionError(f"--keys and --member do not apply to a folder such as {name}.")
    formats = [format for format in FORMATS.values() if format.is_folder]
    for format in formats:
        if format.module.sniff(folder):
            embedding: Embedding = format.module.read(name, folder, options)
            embedding.format, embedding.keeps_all_words = format, True
            embedding.side_files += [
                str(folder),
                *(str(folder / name) for name in files_in(folder)),
            ]
            return embedding
    kinds = " or ".join(format.title for format in formats)
    raise InputError(f"{name}: this folder is no {kinds}. Name an embedding file in it.")


def _format_of(sample: Sample) -> Format:
    refuse_other_file(sample.name, sample.head)
    for format in FORMATS.values():
        if not format.is_folder and format.module.sniff(sample):
            return format
    raise InputError(
        f"{sample.name}: no header or words; if this is GloVe's vectors.bin, use vectors.txt."
    )


def _holds_vectors(stream: Stream) -> bool:
    """For a member of an archive. One that shows its format counts even if it is damaged."""
    with ExitStack() as closing:
        content = Content("", stream, lambda: None)
        sample = Sample(content, ReadOptions(limit=ROWS_SAMPLED), closing)
        try:
            module = _format_of(sample).module
            if hasattr(module, "is_surely_ours"):  # Reading it would take long.
                return bool(module.is_surely_ours(sample))
            embedding = module.read(sample)
            for chunk in embedding.chunks(will_reread=True):
                chunk.decode()
        except (InputError, OptionError):
            return sample.header is not None
        return bool(embedding.shape.dims > _WIDEST_SIDE_TABLE)
