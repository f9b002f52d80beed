"""An output folder. It replaces only an empty one, or one that holds just what hsr put there."""

import json
import os
import shutil
from pathlib import Path

from hsr_cli.errors import InputError, OutputError, os_errors_as
from hsr_cli.io.staging import Staged

MANIFEST = ".hsr.json"


def files_in(folder: Path) -> list[str]:
    """Following links, as a Hugging Face cache has them, but each folder only once."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [n for n in folders if os.path.realpath(os.path.join(parent, n)) not in seen]
        found += [Path(parent, name).relative_to(folder).as_posix() for name in names]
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
        with self.errors():
            self._refuse_others_files()
            os.mkdir(temporary := self._hidden_name())
        self._temporary = temporary

    def _refuse_others_files(self) -> None:
        target = Path(self._target)
        if self.name == "-" or (target.exists() and not target.is_dir()):
            raise OutputError(f"{self.name}: this output is a folder. Use another name.")
        if not target.exists() or not os.listdir(target):
            return
        try:
            ours = dict(json.loads((target / MANIFEST).read_bytes())["crc32"])
            names = (name for name in files_in(target) if name != MANIFEST)
            other = next(
                (n for n in names if n not in ours or ours[n] != _checksum(target / n)), None
            )
        except (OSError, ValueError, LookupError, TypeError):
            other = min(os.listdir(target))
        if other:
            raise OutputError(
                f"{self.name}: this folder holds files that hsr did not write, such as {other}. "
                "Use another name, or remove it."
            )

    def _place_of(self, name: str) -> Path:
        path = Path(self._temporary, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, data: bytes | memoryview) -> None:
        """After anything that is in that file already."""
        with self.errors(), self._place_of(name).open("ab") as file:
            file.write(data)

    def write_json(self, name: str, data: object) -> None:
        self.write(name, json.dumps(data, indent=2).encode())

    def copy(self, source: Path, name: str) -> None:
        with os_errors_as(InputError, str(source / name)):
            data = (source / name).read_bytes()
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
