"""GloVe and Paragram text: on each line a key and its values, with no header."""

from hsr_cli.errors import InputError
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed import text_rows
from hsr_cli.formats.streamed.text import TextWriter, text_embedding, value_counts


def sniff(sample: Sample) -> bool:
    return sample.is_text


def read(sample: Sample) -> Embedding:
    return text_embedding(sample, _width(sample), gensim_arguments={"no_header": True})


def _width(sample: Sample) -> int:
    lines = sample.lines
    counts = value_counts(sample)
    if not lines:
        raise InputError(f"{sample.name}: empty file.")
    if not counts:  # Reading the first line as a row gives the message.
        return max(1, len(text_rows.fields_of(lines[0])))
    dims = counts.most_common(1)[0][0]
    keys = [line.split(None, 1)[0] for line in lines if line.strip()]
    are_numbers = len(keys) > 1 and all(map(text_rows.NUMBER.fullmatch, keys))
    if are_numbers and 2 * sum(b"." in key for key in keys) > len(keys):
        raise InputError(
            f"{sample.name}: the rows have values but no words; join the two, as with `paste "
            "WORDS FILE`. If the first column is the keys, put a line 'ROWS DIMENSIONS' above it."
        )
    if all(text_rows.first_value_may_be_key(line, dims) for line in lines):
        raise InputError(
            f"{sample.name}: a whole number follows each key, and may be part of it. Put a tab "
            "after the keys, or a line 'ROWS DIMENSIONS' above them."
        )
    return dims


FORMAT = FileFormat(
    name="glove",
    title="GloVe text",
    suffixes=(".txt", ".tsv"),
    sniff=sniff,
    read=read,
    writer=TextWriter,
)
