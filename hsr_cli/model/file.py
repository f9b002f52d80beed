"""A fitted transform as a NumPy .npz archive with no pickle. docs/models.md lists its entries."""

import io
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from hsr_cli.errors import ModelError, os_errors_as
from hsr_cli.model.fingerprint import COLUMNS, Fingerprint
from hsr_cli.model.stop_rows import StopRows, Witnesses
from hsr_cli.model.transform import Affine, LengthRule, Transform
from hsr_cli.rows.block import Vectors

VERSION = 3
_MAX_BYTES = 2 << 30


def encode(transform: Transform) -> bytes:
    entries: dict[str, Any] = {
        "version": VERSION,
        "method": transform.method,
        "settings": json.dumps(transform.settings),
    }
    for name, affine in transform.maps().items():
        entries |= {f"{name}_{part}": array for part, array in affine.arrays().items()}
    if stop := transform.stop_rows:
        entries |= _key_entries("special", stop.spellings)
        if witnesses := stop.witnesses:
            entries |= _key_entries("certain", witnesses.certain)
            entries |= {"witness_centre": witnesses.centre, "witnesses": witnesses.directions}
    entries |= _key_entries("kept", transform.kept_keys)
    if rule := transform.length_rule:
        entries |= _key_entries("length", rule.keys) | {"lengths": rule.lengths}
    if transform.projection is not None:
        entries["projection"] = transform.projection
    if known := transform.fingerprint:
        entries |= _key_entries("fingerprint", known.keys) | {"fingerprint": known.values}
    # Without this list, a damaged name would look like an optional part left out.
    entries["entries"] = sorted(entries)
    file = io.BytesIO()
    np.savez(file, **entries)
    return file.getvalue()


def is_model(path: str) -> bool:
    """By its entries' names, so that a damaged model is still known as one."""
    import zipfile

    if not (os.path.isfile(path) and zipfile.is_zipfile(path)):
        return False
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
        return {"version.npy", "method.npy"} <= set(archive.namelist())
    return False


def load(path: str) -> Transform:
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
                return _decode({name: archive[name] for name in archive["entries"].tolist()})
        except ModelError:
            raise
        except Exception as error:  # zipfile, zlib and numpy each have their own.
            raise ModelError(f"{path}: the model is damaged, or not hsr's ({error}).") from error


def _decode(entries: Mapping[str, Any]) -> Transform:
    dims = len(entries["main_matrix"])
    return Transform(
        main=_affine(entries, "main", dims),
        special=_affine(entries, "special", dims) if "special_matrix" in entries else None,
        stop_rows=_stop_rows(entries, dims) if "special_keys" in entries else None,
        kept_keys=_keys(entries, "kept"),
        length_rule=_length_rule(entries, dims) if "lengths" in entries else None,
        projection=_projection(entries, dims) if "projection" in entries else None,
        fingerprint=_fingerprint(entries, dims) if "fingerprint" in entries else None,
        method=str(entries["method"]),
        settings=dict(json.loads(str(entries["settings"]))),
    )


def _floats(entries: Mapping[str, Any], name: str, *shape: int) -> Vectors:
    array = entries[name]
    if array.shape != shape or array.dtype != np.float32 or not np.isfinite(array).all():
        raise ValueError(f"{name} has the wrong shape or type, or a non-finite value")
    return array


def _affine(entries: Mapping[str, Any], name: str, dims: int) -> Affine:
    rank = len(entries.get(f"{name}_right", range(dims)))
    shapes = {"matrix": (dims, rank), "right": (rank, dims), "shift": (dims,)}
    parts = {part: f"{name}_{part}" for part in shapes if f"{name}_{part}" in entries}
    return Affine(**{part: _floats(entries, entry, *shapes[part]) for part, entry in parts.items()})


def _projection(entries: Mapping[str, Any], dims: int) -> Vectors:
    return _floats(entries, "projection", dims, min(max(1, entries["projection"].shape[1]), dims))


def _fingerprint(entries: Mapping[str, Any], dims: int) -> Fingerprint:
    keys = _keys(entries, "fingerprint")
    return Fingerprint(keys, _floats(entries, "fingerprint", len(keys), min(dims, COLUMNS)))


def _stop_rows(entries: Mapping[str, Any], dims: int) -> StopRows:
    witnesses = None
    if "witnesses" in entries:
        centre = _floats(entries, "witness_centre", dims)
        directions = _floats(entries, "witnesses", len(entries["witnesses"]), dims)
        witnesses = Witnesses(_keys(entries, "certain"), centre, directions)
    return StopRows(_keys(entries, "special"), witnesses)


def _length_rule(entries: Mapping[str, Any], dims: int) -> LengthRule:
    keys = _keys(entries, "length")
    lengths = _floats(entries, "lengths", len(keys) + 1)
    return LengthRule(_affine(entries, "survival", dims), keys, lengths)


def _key_entries(name: str, keys: list[bytes]) -> dict[str, Any]:
    return {
        f"{name}_keys": np.frombuffer(b"".join(keys), np.uint8),
        f"{name}_key_ends": np.cumsum([len(key) for key in keys], dtype=np.int64),
    }


def _keys(entries: Mapping[str, Any], name: str) -> list[bytes]:
    data, ends = entries[f"{name}_keys"].tobytes(), entries[f"{name}_key_ends"].tolist()
    return [data[start:end] for start, end in pairwise([0, *ends])]
