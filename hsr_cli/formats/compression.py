"""Compressed streams: recognised by content, written by suffix.

Each block is packed as a stream of its own, so all threads compress. Every one of these formats
defines a file as any number of streams in a row.
"""

import bz2
import io
import lzma
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import IO, Any


@dataclass(frozen=True)
class Codec:
    name: str
    suffix: str
    magic: bytes  # a pattern
    open: Callable[[IO[bytes]], Any]
    pack: Callable[[bytes | memoryview], bytes]
    slow: bool = False  # unpacking again costs far more than reading a temporary copy


class _Streams(io.RawIOBase):
    """`bz2.open` and `lzma.open` take a damaged later stream for the end of the file."""

    def __init__(self, packed: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._packed, self._new = packed, new_decompressor
        self._decompressor = new_decompressor()

    def readinto(self, buffer: Any) -> int:
        unpacked = b""
        while not unpacked:
            packed = b""
            if self._decompressor.eof:
                packed = self._decompressor.unused_data
                while not (packed := packed.lstrip(b"\0")):  # padding
                    if not (packed := self._packed.read(1 << 16)):
                        return 0
                self._decompressor = self._new()
            elif self._decompressor.needs_input and not (packed := self._packed.read(1 << 16)):
                raise EOFError
            unpacked = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(unpacked)] = unpacked
        return len(unpacked)


def _gzip() -> ModuleType:
    from isal import igzip

    return igzip


def _zstd() -> ModuleType:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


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
        lambda packed: _gzip().open(packed),
        lambda data: _gzip().compress(data, compresslevel=2, mtime=0),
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
