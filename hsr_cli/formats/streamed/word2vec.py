"""word2vec and fastText text: a line "rows dimensions", then a key and its values a line."""

from hsr_cli.errors import InputError
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.sample import Header, Sample
from hsr_cli.formats.streamed.text import TextWriter, text_embedding, value_counts


def sniff(sample: Sample) -> bool:
    return sample.header is not None and sample.is_text


def read(sample: Sample) -> Embedding:
    assert sample.header
    stated = sample.header.dims
    counts = value_counts(sample)
    if counts and counts.keys().isdisjoint([stated, stated + 1]):
        dims, lines = counts.most_common(1)[0]
        if 2 * lines > len(sample.lines):
            raise InputError(f"{sample.name}: header says {stated} dimensions, rows have {dims}.")
    return text_embedding(sample, stated, promised_rows=sample.header.rows, gensim_arguments={})


class _Writer(TextWriter):
    states_rows = True

    def header(self, rows: int) -> bytes:
        return Header(rows, self.target.dims).line()


FORMAT = FileFormat(
    name="word2vec",
    title="word2vec text",
    suffixes=(".vec", ".txt", ".tsv"),
    sniff=sniff,
    read=read,
    writer=_Writer,
)
