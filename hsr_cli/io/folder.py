"""An output folder. It replaces only an empty one, or one that holds just what hsr put there."""

import json
import os
import re
import shutil
from pathlib import Path

from hsr_cli.errors import InputError, OptionError, OutputError, os_errors_as
from hsr_cli.io.compression import codec_of_name
from hsr_cli.io.staging import Staged, adding_files

MANIFEST = ".hsr.json"
# What the file managers of macOS, Windows and KDE leave in a folder that they show.
_LITTER = re.compile(r"(?i)\.DS_Store|\._.+|\.localized|Icon\r|Thumbs\.db|desktop\.ini|\.directory")


def _without_litter(names: list[str]) -> list[str]:
    return [name for name in names if not _LITTER.fullmatch(name)]


def files_in(folder: Path) -> list[str]:
    """Following links, as a Hugging Face cache has them, but each folder only once."""
    found = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [n for n in folders if os.path.realpath(os.path.join(parent, n)) not in seen]
        found += [
            Path(parent, name).relative_to(folder).as_posix() for name in _without_litter(names)
        ]
    return sorted(found)


def _checksum(path: Path) -> int:
    """Names are not enough: a user may save another model over ours."""
    from isal.isal_zlib import crc32

    total = 0
    with path.open("rb") as file:
        while data := file.read(1 << 20):
            total = crc32(data, total)
    return total


class OutputFolder(Staged):
    def __init__(self, path: str) -> None:
        super().__init__(path, path)
        if codec := codec_of_name(path):
            raise OptionError(
                f"{path}: this output is a folder, which cannot be compressed. Drop "
                f"{codec.suffix}, or write a plain table, such as NAME.vec{codec.suffix}."
            )
        with self.errors():
            self._refuse_others_files()
            self._temporary = self._hidden_name()
            os.mkdir(self._temporary)

    def _refuse_others_files(self) -> None:
        target = Path(self._target)
        if self.name == "-" or (target.exists() and not target.is_dir()):
            raise OutputError(f"{self.name}: this output is a folder. Use another name.")
        if not target.exists() or not _without_litter(os.listdir(target)):
            return
        try:
            ours = dict(json.loads((target / MANIFEST).read_bytes())["crc32"])
            names = (name for name in files_in(target) if name != MANIFEST)
            other = next(
                (n for n in names if n not in ours or ours[n] != _checksum(target / n)), None
            )
        except (OSError, ValueError, LookupError, TypeError):
            other = min(_without_litter(os.listdir(target)))
        if other:
            raise OutputError(
                f"{self.name}: this folder holds files that hsr did not write, such as {other}. "
                "Use another name, or remove it."
            )

    def write(self, name: str, data: bytes | memoryview, at: int | None = None) -> None:
        """After anything that is in that file already, or else over its bytes from `at`."""
        path = Path(self._temporary, name)
        with self.errors(), adding_files:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab" if at is None else "r+b") as file:
                if at is not None:
                    file.seek(at)
                file.write(data)

    def write_json(self, name: str, data: object) -> None:
        self.write(name, json.dumps(data, indent=2).encode())

    def copy(self, source: Path, name: str) -> None:
        with os_errors_as(InputError, str(source)):
            data = source.read_bytes()
        self.write(name, data)

    def seal(self) -> None:
        with self.errors():
            made = Path(self._temporary)
            self.write_json(
                MANIFEST, {"crc32": {name: _checksum(made / name) for name in files_in(made)}}
            )
            self._refuse_others_files()  # The run may have been long.
            if os.path.isdir(self._target):
                shutil.copymode(self._target, self._temporary)
