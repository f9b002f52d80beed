"""Compressed streams: recognised by content, written by suffix.

Each block is packed as a stream of its own, so all threads compress. Every one of these formats
defines a file as any number of streams in a row.
"""

import bz2
import io
import lzma
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import IO, Any

_READ_BYTES = 1 << 17  # large enough that calls are few, and small enough to stay in the cache
_PACKED_AT_ONCE = 8 << 20  # as the largest chunk, so that a matrix is never packed whole
_MOST_PADDING = 16  # less than the smallest stream that holds a row


@dataclass(frozen=True)
class Codec:
    name: str
    suffix: str
    magic: bytes  # a pattern
    open: Callable[[IO[bytes]], Any]
    pack: Callable[[bytes | memoryview], bytes]
    slow: bool = False  # unpacking again costs far more than reading a temporary copy


class _Streams(io.RawIOBase):
    """The libraries' own readers take zeros, or a damaged later stream, for the end of the file.

    A download that stopped in a file made at full size ends in just such zeros.
    """

    def __init__(self, packed: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._packed = packed
        self._new = new_decompressor
        self._decompressor = new_decompressor()

    def readinto(self, buffer: Any) -> int:
        unpacked = b""
        while not unpacked:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._after_padding(self._decompressor.unused_data)):
                    return 0
                self._decompressor = self._new()
            elif self._decompressor.needs_input:
                packed = self._packed.read(_READ_BYTES)
                if not packed:
                    raise EOFError
            unpacked = self._decompressor.decompress(packed, min(len(buffer), _READ_BYTES))
        buffer[: len(unpacked)] = unpacked
        return len(unpacked)

    def _after_padding(self, unused: bytes) -> bytes:
        if len(unused) <= _MOST_PADDING:
            unused += self._packed.read(_READ_BYTES)
        rest = unused.lstrip(b"\0")
        if len(unused) - len(rest) > _MOST_PADDING:
            raise ValueError("it is filled with zeros where more data should be")
        return rest


def _isal() -> ModuleType:
    from isal import igzip_lib

    return igzip_lib


def _zstd() -> ModuleType:
    from backports import zstd

    return zstd


def _pack_gzip(data: bytes | memoryview) -> bytes:
    from isal import igzip

    return igzip.compress(data, compresslevel=2, mtime=0)


def _pack_zstd(data: bytes | memoryview) -> bytes:
    zstd = _zstd()
    return bytes(zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}))


# A dictionary larger than a block would only take memory.
_XZ = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 18}]

CODECS = (
    Codec(
        "gzip",
        ".gz",
        rb"\x1f\x8b\x08",
        lambda packed: _Streams(packed, lambda: _isal().IgzipDecompressor(_isal().DECOMP_GZIP)),
        _pack_gzip,
    ),
    Codec(
        "bzip2",
        ".bz2",
        rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
        lambda packed: _Streams(packed, bz2.BZ2Decompressor),
        bz2.compress,
        slow=True,
    ),
    Codec(
        "xz",
        ".xz",
        rb"\xfd7zXZ\x00",
        lambda packed: _Streams(packed, lzma.LZMADecompressor),
        lambda data: lzma.compress(data, filters=_XZ),
        slow=True,
    ),
    Codec(
        "zstd",
        ".zst",
        rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
        lambda packed: _zstd().open(packed),
        _pack_zstd,
    ),
)


def codec_of_content(head: bytes) -> Codec | None:
    return next((codec for codec in CODECS if re.match(codec.magic, head)), None)


def codec_of_name(name: str) -> Codec | None:
    return next((codec for codec in CODECS if name.lower().endswith(codec.suffix)), None)


def suffix_of(path: str) -> str:
    """In lower case, and before any of compression."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if codec_of_name(path) else suffix


class Packing:
    """A file for libraries that write one: it packs as the output's name says."""

    def __init__(self, output: Any) -> None:
        self._output = output
        self._codec = codec_of_name(output.name)

    def write(self, data: Any) -> int:
        view = memoryview(data).cast("B")
        for start in range(0, len(view), _PACKED_AT_ONCE):
            part = view[start : start + _PACKED_AT_ONCE]
            self._output.write(self._codec.pack(part) if self._codec else part)
        return len(view)
