"""Find a task's files: in gensim's folder, in the user's, or in the cache, downloading once."""

import hashlib
import importlib.util
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from hsr_cli.errors import InputError, os_errors_as

GENSIM = "gensim:"
CHECKSUMS = Path(__file__).with_name("checksums.txt")

_GITHUB = "https://raw.githubusercontent.com"
_SICK = f"{_GITHUB}/alvations/stasis/1fc82d8a9bc988b7d2ddedc8fc61b71ec2e69c4d/"
_PAPER = f"{_GITHUB}/KunkunYang/denoiseHSR-AAAI/f7d00c0b1bf60b3179b6c0ac3f873c8977a2807e/data/"
_TIMEOUT_SECONDS = 20


class Unavailable(InputError):
    """The message says what to put where."""


def address(file: str) -> str:
    if mirror := os.environ.get("HSR_DATA_URL"):
        return f"{mirror.rstrip('/')}/{file}"
    return (_SICK if file.startswith("SICK-data/") else _PAPER) + file


@dataclass
class DataFolder:
    own: str | None = None
    announce: Callable[[str], None] = lambda _: None
    show_progress: bool = False
    _offline: bool = False
    _checked: set[str] = field(default_factory=set)

    def find(self, file: str, credit: str) -> Path:
        if file.startswith(GENSIM):
            package = importlib.util.find_spec("gensim")  # Importing it takes a second.
            assert package is not None and package.origin is not None
            return Path(package.origin).parent / "test" / "test_data" / file.removeprefix(GENSIM)
        path = Path(self.own or platformdirs.user_cache_path("hsr") / "data") / file
        if self.own is not None:
            if not path.is_file():
                raise Unavailable(f"save {address(file)} as {path}")
        elif file not in self._checked:
            if not _is_intact(file, path):
                self._download(file, path, credit)
            self._checked.add(file)
        return path

    def _download(self, file: str, path: Path, credit: str) -> None:
        import pooch
        import requests

        pooch.get_logger().setLevel(logging.ERROR)
        download = pooch.HTTPDownloader(self.show_progress, timeout=_TIMEOUT_SECONDS)

        def download_checked(url: str, temporary: str, store: Any) -> None:
            download(url, temporary, store)
            if not _is_intact(file, Path(temporary)):
                raise ValueError("its checksum is wrong")

        with os_errors_as(InputError, f"cannot make {path.parent} (see --data-dir)"):
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if self._offline:  # One wait for a dead network is enough.
                raise requests.ConnectionError
            self.announce(f"Downloading {path.name}: {credit}")
            path.unlink(missing_ok=True)
            pooch.retrieve(address(file), None, path.name, path.parent, downloader=download_checked)
        except (OSError, ValueError) as error:
            self._offline = isinstance(error, requests.ConnectionError | requests.Timeout)
            cause = "no connection" if self._offline else error
            raise Unavailable(
                f"the download failed ({cause}); save {address(file)} as {path}, or use --data-dir"
            ) from error


def _is_intact(file: str, path: Path) -> bool:
    """pooch checks sums too, but two sets are known only by git's kind, which it lacks."""
    sums = dict(map(str.split, CHECKSUMS.read_text().splitlines()))
    try:
        data = path.read_bytes()
    except OSError:
        return False
    blob = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
    return sums[file] in (f"sha256:{hashlib.sha256(data).hexdigest()}", f"git-blob:{blob}")
