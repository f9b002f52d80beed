"""fastText's .bin. Numbers are little-endian, with no padding:

    magic, version, the training arguments, the dictionary's sizes
    for each word, then each label: its bytes, a zero byte, its count and its kind
    a flag, then the input matrix: a row for each word, and one for each bucket of n-grams
    a flag, then the output matrix, which only training needs

The earliest files lack the magic, the version, the last of the sizes and the flags.
"""

import struct
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError
from hsr_cli.formats.chunk import Chunk
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.subwords import SubwordMatrix, SubwordRows
from hsr_cli.formats.writer import StreamWriter, Target
from hsr_cli.lexicon.ranking import KnownRanks
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Bytes, Vectors, bytes_of
from hsr_cli.runtime.limits import MAX_DIMS, MAX_KEY_BYTES

_MAGIC = struct.pack("<i", 793712314)
_VERSIONS = 11, 12
_HEADER = struct.Struct("<12id3iq")
_PRUNED = struct.Struct("<q")
_MATRIX = struct.Struct("<2q")
_SUPERVISED = 3
_AFTER_KEY = 10  # bytes: a zero, eight of its count and one of its kind


class _Header(NamedTuple):
    dims: int
    window: int
    epochs: int
    least_count: int
    negatives: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    shortest: int
    longest: int
    update_rate: int
    sampling: float
    entries: int
    words: int
    labels: int
    tokens: int

    def is_plausible(self) -> bool:
        is_known = 1 <= self.loss <= 4 and 1 <= self.model <= _SUPERVISED
        are_counts = min(self.buckets, self.shortest, self.longest, self.labels) >= 0
        return (
            is_known
            and are_counts
            and 0 < self.dims <= MAX_DIMS
            and 0 < self.words == self.entries - self.labels
        )


def sniff(sample: Sample) -> bool:
    head = sample.head
    is_early = len(head) > _HEADER.size and _Header(*_HEADER.unpack_from(head)).is_plausible()
    return head.startswith(_MAGIC) or is_early


def read(sample: Sample) -> Embedding:
    name = sample.name
    head = sample.head
    is_early = not head.startswith(_MAGIC)
    start = 0 if is_early else 8
    if len(head) < start + _HEADER.size + _PRUNED.size:
        raise _damaged(name, "its header")
    if not is_early and (version := int.from_bytes(head[4:8], "little")) not in _VERSIONS:
        raise InputError(f"{name}: a fastText model of version {version}; hsr reads 11 and 12.")
    if not (header := _Header(*_HEADER.unpack_from(head, start))).is_plausible():
        raise _damaged(name, "its header")
    if header.model == _SUPERVISED:
        raise InputError(
            f"{name}: this is a supervised fastText model, as every quantised one is. Its "
            "classifier was trained on these rows, so its predictions would change."
        )
    data = np.frombuffer(sample.content.mapped(sample.closing), np.uint8)
    start += _HEADER.size + (0 if is_early else _PRUNED.size)
    keys, counts = _dictionary(name, data[start:], header)
    dictionary = keys.data[: -kernels.SLACK]
    matrix, end = _matrix(
        name, data, start + len(dictionary), header.words + header.buckets, header.dims, is_early
    )
    output, end = _matrix(name, data, end, header.words, header.dims, is_early)
    if end != len(data):
        raise InputError(f"{name}: {len(data) - end} bytes follow the fastText model's end.")
    own_rows = matrix[: header.words]
    buckets = matrix[header.words :]
    lengths = header.shortest, header.longest
    words = SubwordMatrix(name, keys, own_rows, buckets, lengths, sample.options.limit, b"</s>")
    return words.embedding(
        ranks=KnownRanks.by_counts(counts[: len(words.keys)], words.keys),
        attributes={"count": counts},
        stamps=sample.content.stamps,
        own_writer=partial(_Writer, words, header, dictionary, output),
        own_bytes=lambda dims, _: len(dictionary) + 4 * dims * (len(matrix) + len(output)),
    )


def _damaged(name: str, part: str) -> InputError:
    return InputError(
        f"{name}: a fault in {part} shows a cut short or damaged fastText model; use the .vec file "
        "published beside it, or download it again."
    )


def _dictionary(name: str, data: Bytes, header: _Header) -> tuple[Keys, Any]:
    """The matrices come last, so what the header says of them bounds it.

    Any word of the corpus that starts with __label__ is a label. Without supervision it has no row
    in either matrix.
    """
    room = len(data) - 4 * header.dims * (2 * header.words + header.buckets)
    if room < header.entries * _AFTER_KEY:
        raise _damaged(name, "its size")
    copy = np.zeros(
        min(room, header.entries * (MAX_KEY_BYTES + _AFTER_KEY)) + kernels.SLACK, np.uint8
    )
    size = len(copy) - kernels.SLACK
    copy[:size] = data[:size]
    ends = np.empty(header.entries, np.int64)
    if kernels.run("records.split_entries", copy, size, _AFTER_KEY, ends) < header.entries:
        raise _damaged(name, "its words")
    starts = np.r_[0, ends[:-1] + _AFTER_KEY]
    counts = np.lib.stride_tricks.sliding_window_view(copy, 8)[ends + 1].view("<i8")[:, 0]
    if (
        (ends - starts).max() > MAX_KEY_BYTES
        or counts.min() < 0
        or (copy[ends + _AFTER_KEY - 1] != (np.arange(header.entries) >= header.words)).any()
    ):
        raise _damaged(name, "its words")
    entries = Keys(copy[: ends[-1] + _AFTER_KEY + kernels.SLACK], starts, ends)
    return entries.take(slice(header.words)), counts[: header.words]


def _matrix(
    name: str, data: Bytes, at: int, rows: int, dims: int, is_early: bool
) -> tuple[Vectors, int]:
    """A view of it, and where it ends."""
    if not is_early:
        at += 1  # the flag
    end = at + _MATRIX.size + 4 * rows * dims
    if end > len(data) or _MATRIX.unpack_from(data.data, at) != (rows, dims):
        raise _damaged(name, "its matrices")
    return data[at + _MATRIX.size : end].view("<f4").reshape(rows, dims), end


class _Writer(StreamWriter):
    def __init__(
        self,
        words: SubwordMatrix,
        header: _Header,
        dictionary: Bytes,
        output: Vectors,
        target: Target,
    ) -> None:
        super().__init__(target)
        self._rows = SubwordRows(target.conversion, words)
        self._header = header._replace(dims=target.dims)
        self._dictionary = dictionary
        self._output_matrix = output

    def start(self) -> None:
        header = self._header
        version = _VERSIONS[-1].to_bytes(4, "little")
        self._put(_MAGIC + version + _HEADER.pack(*header) + _PRUNED.pack(-1))
        self._put(self._dictionary.data)
        self._put(b"\0" + _MATRIX.pack(header.words + header.buckets, header.dims))

    def _put(self, data: bytes | memoryview) -> None:
        self.add(self.packed(data))

    def gather(self, chunk: Chunk) -> Any:
        return self.packed(bytes_of(self._rows.own_rows(chunk)))

    def finish(self, rows: int) -> None:
        dims = self.target.dims
        each_part = self.target.each_part

        def buckets(_start: int, part: Vectors) -> Any:
            out = scratch("buckets", np.float32, len(part), dims)
            return self.packed(bytes_of(self._rows.buckets(part, out)))

        def output_rows(_start: int, part: Vectors) -> Any:
            return self.packed(bytes_of(part[:, :dims]))

        each_part("writing subwords", self._rows.old_buckets, buckets, self.add)
        self._put(b"\0" + _MATRIX.pack(len(self._output_matrix), dims))
        each_part("finishing", self._output_matrix, output_rows, self.add)


FORMAT = FileFormat(
    name="fasttext",
    title="fastText model",
    suffixes=(".bin",),
    sniff=sniff,
    read=read,
    surely_holds_vectors=sniff,
)
