"""Find a task's files: in gensim's folder, in the user's, or in the cache, downloading once."""

import hashlib
import importlib.util
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hsr_cli.errors import InputError, os_errors_as
from hsr_cli.io.outputs import Outputs
from hsr_cli.runtime.system import cache_folder

GENSIM = "gensim:"
CHECKSUMS = Path(__file__).with_name("checksums.txt")

_GITHUB = "https://raw.githubusercontent.com"
_PAPER = "KunkunYang/denoiseHSR-AAAI/f7d00c0b1bf60b3179b6c0ac3f873c8977a2807e/data"
_BANKING_COMMIT = "57ec275d8078af65b7731c2a98be812d844a6d6b"
_SOURCE_OF_FOLDER = {
    "SICK-data": "alvations/stasis/1fc82d8a9bc988b7d2ddedc8fc61b71ec2e69c4d/SICK-data",
    "banking77": (f"PolyAI-LDN/task-specific-datasets/{_BANKING_COMMIT}/banking_data"),
    "stsb-multi": "PhilipMay/stsb-multi-mt/30de0dec4ee199b7f42351d3f1a0b19592955385/data",
    "xquad": "google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285",
}
_TIMEOUT_SECONDS = 5, 30  # to connect, and between bytes
_WAITS_SECONDS = 0.5, 1, 2


class Unavailable(InputError):
    """The message says what to put where."""


def address(file: str) -> str:
    if mirror := os.environ.get("HSR_DATA_URL"):
        return f"{mirror.rstrip('/')}/{file}"
    folder, _, name = file.partition("/")
    return f"{_GITHUB}/{_SOURCE_OF_FOLDER.get(folder, f'{_PAPER}/{folder}')}/{name}"


@dataclass
class DataFolder:
    own: str | None = None
    announce: Callable[[str], None] = lambda _: None
    _failures: dict[str, str | None] = field(default_factory=dict)  # by file, once it is tried
    _is_unreachable: bool = False

    def find(self, file: str, credit: str) -> Path:
        if file.startswith(GENSIM):
            package = importlib.util.find_spec("gensim")  # Importing it takes a second.
            if package is None or package.origin is None:
                raise Unavailable("install gensim, which holds it")
            path = Path(package.origin).parent / "test" / "test_data" / file.removeprefix(GENSIM)
            if not path.is_file():
                raise Unavailable(f"this gensim lacks {path}")
            return path
        path = Path(self.own or cache_folder() / "data") / file
        if self.own is not None:
            if not path.is_file():
                raise Unavailable(f"save {address(file)} as {path}")
            return path
        if file not in self._failures:
            is_cached = path.is_file() and _is_intact(file, path.read_bytes())
            self._failures[file] = None if is_cached else self._download(file, path, credit)
        if cause := self._failures[file]:
            raise Unavailable(
                f"the download failed ({cause}); save {address(file)} as {path}, or use --data-dir"
            )
        return path

    def _download(self, file: str, path: Path, credit: str) -> str | None:
        """Returns why it failed. Once a server stays out of reach, each other file gets one try."""
        import requests

        with os_errors_as(InputError, f"cannot make {path.parent} (see --data-dir)"):
            path.parent.mkdir(parents=True, exist_ok=True)
        self.announce(f"Downloading {path.name}: {credit}")
        for wait in [0, *([] if self._is_unreachable else _WAITS_SECONDS)]:
            time.sleep(wait)
            try:
                response = requests.get(address(file), timeout=_TIMEOUT_SECONDS)
            except requests.RequestException as error:
                cause, self._is_unreachable = _root_cause(error), True
                continue
            cause, self._is_unreachable = f"{response.status_code} {response.reason}", False
            if response.ok and _is_intact(file, response.content):
                with Outputs([]) as outputs:
                    outputs.file(str(path)).write(response.content)
                return None
            if response.status_code < 500 and response.status_code not in (408, 429):
                return "its checksum is wrong" if response.ok else cause
        return cause


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)


def _is_intact(file: str, data: bytes) -> bool:
    """Two sets are known only by git's kind of sum."""
    sums = dict(map(str.split, CHECKSUMS.read_text().splitlines()))
    blob = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
    return sums[file] in (f"sha256:{hashlib.sha256(data).hexdigest()}", f"git-blob:{blob}")
