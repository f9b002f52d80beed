"""Open an embedding in whichever format it is, or say what the file is instead."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from hsr_cli.errors import InputError, OptionError
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.folders.files import find_folder
from hsr_cli.formats.format import FileFormat, Format, file_formats, folder_formats
from hsr_cli.formats.sample import ROWS_SAMPLED, Sample
from hsr_cli.io.content import Content, open_content
from hsr_cli.io.folder import files_in
from hsr_cli.io.signatures import refuse_other_file
from hsr_cli.io.stream import Stream
from hsr_cli.options import ReadOptions

# Archives of models also hold words with a count or a few such numbers. No embedding is as narrow.
_WIDEST_SIDE_TABLE = 4


def open_embedding(path: str, options: ReadOptions, closing: ExitStack) -> tuple[Format, Embedding]:
    if folder := find_folder(path):
        return _open_folder(path, folder, options)
    sample = Sample(open_content(path, options.member, _holds_vectors, closing), options, closing)
    format = _format_of(sample)
    if options.keys and not format.takes_keys:
        raise OptionError(f"--keys names a matrix's words, and {sample.name} has its own.")
    embedding = format.read(sample)
    if options.reader == "gensim" and embedding.gensim_arguments is not None:
        from hsr_cli.formats.gensim.loader import read_through_gensim

        embedding = read_through_gensim(path, embedding)
    return format, embedding


def _open_folder(name: str, folder: Path, options: ReadOptions) -> tuple[Format, Embedding]:
    if options.keys or options.member:
        raise OptionError(f"--keys and --member do not apply to a folder such as {name}.")
    for format in folder_formats():
        if format.sniff(folder):
            files = [str(folder), *(str(folder / name) for name in files_in(folder))]
            return format, replace(format.read(name, folder, options), side_files=files)
    kinds = " or ".join(format.title for format in folder_formats())
    raise InputError(f"{name}: this folder is no {kinds}. Name an embedding file in it.")


def _format_of(sample: Sample) -> FileFormat:
    refuse_other_file(sample.name, sample.head)
    for format in file_formats():
        if format.sniff(sample):
            return format
    raise InputError(
        f"{sample.name}: no header or words; if this is GloVe's vectors.bin, use vectors.txt."
    )


def _holds_vectors(stream: Stream) -> bool:
    """For a member of an archive. One that shows its format counts even if it is damaged."""
    with ExitStack() as closing:
        sample = Sample(Content("", stream, lambda: None), ReadOptions(limit=ROWS_SAMPLED), closing)
        try:
            format = _format_of(sample)
            if format.surely_holds_vectors:
                return format.surely_holds_vectors(sample)
            embedding = format.read(sample)
            for chunk in embedding.start_pass(keeps_input=True):
                chunk.decode()
        except (InputError, OptionError):
            return sample.header is not None
        return embedding.dims > _WIDEST_SIDE_TABLE
