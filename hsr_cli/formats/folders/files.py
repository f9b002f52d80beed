"""What the formats that are folders share."""

import importlib
import importlib.util
import json
import math
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from hsr_cli.errors import InputError, os_errors_as
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.version import __version__

_FIRST_UNSUITED = {"tokenizers": 1}  # Another package may have brought it in.
# Only capitals may go on, as in LICENSE-MIT: license_key.txt is no notice.
_NOTICE = re.compile(
    r"((?i:licen[cs]es?|notices?|copying)|(LICEN[CS]E|NOTICE)[A-Z\d_.-]*)(\.(txt|md|rst))?"
)
_POINTER = b"version https://git-lfs"


def find_folder(path: str) -> Path | None:
    """The folder of that name, or else an installed spaCy pipeline's, which is not imported."""
    if os.path.isdir(path):
        return Path(path)
    if os.path.lexists(path) or not path.isidentifier() or path == "__main__":
        return None
    package = importlib.util.find_spec(path)
    folder = Path(package.origin).parent if package and package.origin else None
    return folder if folder and (folder / "meta.json").is_file() else None


def check_readable(path: Path) -> None:
    """Before a library opens the file, since it would report these causes as damage."""
    with os_errors_as(InputError, str(path)), path.open("rb") as file:
        if file.read(len(_POINTER)) == _POINTER:
            raise InputError(
                f"{path}: this is a Git LFS pointer; fetch the file with `git lfs pull`."
            )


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
    return bool(_NOTICE.fullmatch(name))


def with_record(config: dict[str, Any], model: FittedMethod | None) -> dict[str, Any]:
    """A config lists under `hsr` each method that its vectors went through."""
    if model is None:
        return config
    record = {"version": __version__, "method": model.method, "settings": model.settings}
    earlier = config.get("hsr")
    return config | {"hsr": [*earlier, record] if isinstance(earlier, list) else [record]}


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
