"""A fitted method as a NumPy .npz archive with no pickle. docs/models.md lists its entries."""

import io
import json
import os
from contextlib import suppress

import numpy as np

from hsr_cli.errors import ModelError, os_errors_as
from hsr_cli.model.entries import Arrays, Entries
from hsr_cli.model.fingerprint import Fingerprint
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.fitted_words import FittedWords
from hsr_cli.model.stage import Stage
from hsr_cli.model.stages import KeptRows, MainMap, Projection, StopWordMap
from hsr_cli.model.weighting import Weighting

VERSION = 3
_STAGES: list[type[Stage]] = [MainMap, Weighting, StopWordMap, FittedWords, KeptRows, Projection]
_MAX_BYTES = 2 << 30  # A map of the most dimensions that any method takes is half of this.


def encode_model(model: FittedMethod) -> bytes:
    arrays: Arrays = {
        "version": VERSION,
        "method": model.method,
        "settings": json.dumps(model.settings),
        "dimensions": model.dims,
        "stages": json.dumps([stage.kind for stage in model.stages]),
    }
    for place, stage in enumerate(model.stages):
        arrays |= {f"{place}.{name}": array for name, array in stage.arrays().items()}
    if model.fingerprint:
        arrays |= model.fingerprint.arrays()
    # Without this list, a damaged name would look like an optional part left out.
    arrays["entries"] = sorted(arrays)
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def is_model(path: str) -> bool:
    """By its entries' names, so that a damaged model is still known as one."""
    import zipfile

    if not os.path.isfile(path):  # A pipe would lose what is read.
        return False
    with suppress(zipfile.BadZipFile, OSError, ValueError), zipfile.ZipFile(path) as archive:
        return {"version.npy", "method.npy"} <= set(archive.namelist())
    return False


def load_model(path: str) -> FittedMethod:
    with os_errors_as(ModelError, path), open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise ModelError(f"{path}: this is not a model. hsr fit makes one.")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                if sum(entry.file_size for entry in archive.zip.infolist()) > _MAX_BYTES:
                    raise ValueError(f"it holds over {_MAX_BYTES >> 30} GiB")
                if (version := int(archive["version"])) > VERSION:
                    raise ModelError(
                        f"{path}: this model has format version {version}, and this hsr reads up "
                        f"to version {VERSION}. Upgrade hsr."
                    )
                arrays = {name: archive[name] for name in archive["entries"].tolist()}
            return _decode(arrays, version)
        except ModelError:
            raise
        except Exception as error:  # zipfile, zlib and numpy each have their own.
            raise ModelError(f"{path}: the model is damaged, or not hsr's ({error}).") from error


def _decode(arrays: Arrays, version: int) -> FittedMethod:
    dims, saved = _numbered_stages(arrays) if version >= 3 else _unnumbered_stages(arrays)
    entries = Entries(arrays)
    model = FittedMethod(
        dims,
        stages=[],
        settings=dict(json.loads(str(arrays["settings"]))),
        method=str(arrays["method"]),
        fingerprint=Fingerprint.load(entries, dims) if "fingerprint" in entries else None,
    )
    for stage, its_entries in saved:
        model = model.with_stage(stage.load(its_entries, model.output_dims))
    return model


def _numbered_stages(arrays: Arrays) -> tuple[int, list[tuple[type[Stage], Entries]]]:
    of_kind = {stage.kind: stage for stage in _STAGES}
    kinds = json.loads(str(arrays["stages"]))
    saved = [(of_kind[kind], Entries(arrays, f"{place}.")) for place, kind in enumerate(kinds)]
    return int(arrays["dimensions"]), saved


def _unnumbered_stages(arrays: Arrays) -> tuple[int, list[tuple[type[Stage], Entries]]]:
    """Versions 1 and 2 have their stages in one order, and show each by an entry."""
    stages: list[type[Stage]] = [Weighting if "lengths" in arrays else MainMap]
    if "special_matrix" in arrays:
        stages.append(StopWordMap)
    if len(arrays["kept_key_ends"]):
        stages.append(KeptRows)
    if "projection" in arrays:
        stages.append(Projection)
    return len(arrays["main_matrix"]), [(stage, Entries(arrays)) for stage in stages]
