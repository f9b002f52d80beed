"""An output folder. It replaces only an empty one, or one that holds just what hsr put there."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from hsr_cli.errors import OutputError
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
        ours: list[str] = []
        with suppress(OSError, ValueError, LookupError, TypeError):
            ours = [MANIFEST, *json.loads((target / MANIFEST).read_bytes())["files"]]
        if others := sorted(set(files_in(target)).difference(ours)) or (
            [] if ours else os.listdir(target)
        ):
            raise OutputError(
                f"{self.name}: this folder holds files that hsr did not write, such as "
                f"{others[0]}. Use another name, or remove it."
            )

    def place_of(self, name: str) -> Path:
        path = Path(self._temporary, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, data: bytes) -> None:
        with self.errors():
            self.place_of(name).write_bytes(data)

    def write_json(self, name: str, data: object) -> None:
        self.write(name, json.dumps(data, indent=2).encode())

    def copy(self, source: Path, name: str) -> None:
        with self.errors():
            shutil.copyfile(source / name, self.place_of(name))

    def seal(self) -> None:
        self.write_json(MANIFEST, {"files": files_in(Path(self._temporary))})
        with self.errors():
            self._refuse_others_files()  # The run may have been long.
            if os.path.isdir(self._target):
                shutil.copymode(self._target, self._temporary)
