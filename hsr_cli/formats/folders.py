"""What the formats that are folders share."""

import importlib
import importlib.util
import json
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from hsr_cli.errors import InputError, os_errors_as

_FIRST_UNSUITED = {"tokenizers": 1}  # Another package may have brought it in.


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
        lacking = module
        with suppress(ModuleNotFoundError):
            major = importlib.import_module(module).__version__.partition(".")[0]
            if int(major) < _FIRST_UNSUITED.get(module, math.inf):
                continue
            lacking = f"{module} below version {_FIRST_UNSUITED[module]}"
        raise InputError(
            f"{name}: this needs {lacking}. Run `pip install 'hsr-cli[{extra}]'` where hsr is "
            f"installed, or `pip install '.[{extra}]'` in its clone."
        )
