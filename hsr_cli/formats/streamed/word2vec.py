"""word2vec and fastText text: a line "rows dimensions", then a key and its values a line."""

from hsr_cli.errors import InputError
from hsr_cli.formats.embedding import Embedding, Shape
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed import text
from hsr_cli.formats.writer import StreamWriter, Target, Writer


def sniff(sample: Sample) -> bool:
    return sample.header is not None and sample.is_text


def read(sample: Sample) -> Embedding:
    assert sample.header
    stated, counts = sample.header.dims, text.value_counts(sample)
    for dims, lines in counts.most_common(1):
        if counts.keys().isdisjoint([stated, stated + 1]) and 2 * lines > len(sample.lines):
            raise InputError(f"{sample.name}: header says {stated} dimensions, rows have {dims}.")
    embedding = text.TextEmbedding(sample, Shape(sample.header.rows, stated))
    embedding.gensim_arguments = {}
    return embedding


def write(target: Target) -> Writer:
    return StreamWriter(target, text.TextEncoder.of(target).encode, header)


def header(shape: Shape) -> bytes:
    return b"%d %d\n" % (shape.rows or 0, shape.dims)
