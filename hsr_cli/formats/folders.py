"""What the formats that are folders share."""

import importlib
import importlib.util
import json
import os
from pathlib import Path
from typing import Any

from hsr_cli.errors import InputError, os_errors_as


def find_folder(path: str) -> Path | None:
    """The folder of that name, or else an installed spaCy pipeline's, which is not imported."""
    if os.path.isdir(path):
        return Path(path)
    if os.path.lexists(path) or not path.isidentifier() or path == "__main__":
        return None
    package = importlib.util.find_spec(path)
    folder = Path(package.origin).parent if package and package.origin else None
    return folder if folder and (folder / "meta.json").is_file() else None


def read_json(path: Path, kind: type) -> Any:
    """An empty one of the kind if there is no such file."""
    with os_errors_as(InputError, str(path)):
        try:
            found = json.loads(path.read_bytes()) if path.exists() else kind()
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: this is not JSON ({error}).") from error
    if not isinstance(found, kind):
        raise InputError(f"{path}: it should hold a JSON {'object' if kind is dict else 'list'}.")
    return found


def is_notice(name: str) -> bool:
    """Terms and credits go with any copy of the vectors."""
    return name.upper().startswith(("LICENSE", "LICENCE", "NOTICE"))


def require_extra(extra: str, name: str, *modules: str) -> None:
    for module in modules:
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            raise InputError(
                f"{name}: this needs {module}. Install hsr-cli[{extra}], as with "
                f"`pip install '.[{extra}]'` in a clone of hsr, or "
                f"`pip install {' '.join(modules)}`."
            ) from error
