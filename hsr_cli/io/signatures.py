"""Kinds of file that are no embedding that hsr reads: how each is known, and what to do with it."""

import re

from hsr_cli.errors import InputError
from hsr_cli.io.compression import CODECS

_AS_NPY = "save its matrix with np.save and its words as text for --keys"
_AS_CSV = "save it as CSV, with the words first and a column for each dimension"
_TORCH = f"a PyTorch file; if you trust it, load it with torch, then {_AS_NPY}"
_FLORET = "whose rows are hashed subwords; use the .vec file of its words that floret saves too"

# By a file's first bytes. A text's first key can be any word, so each has more than letters.
_FILES = {
    rb'(?s).{4}\0{4}\{"': "a safetensors file; name the folder of its model",
    rb"PAR1\x15": f"a Parquet table; {_AS_NPY}",
    rb"ARROW1\0\0": f"an Arrow or Feather table; {_AS_NPY}",
    rb"\x89HDF\r\n": f"an HDF5 file; {_AS_NPY}",
    rb"MATLAB \d\.\d MAT-file": f"a MATLAB file; {_AS_NPY}",
    rb"SQLite format 3\0": f"an SQLite database, as Magnitude's files are; {_AS_NPY}",
    rb"GGUF[\x01-\x03]\0": "a GGUF model; distil a static model from its original with model2vec",
    rb"(RDX[23]\n)?X\n\0\0\0[\x02\x03]": "R's own format; save the matrix with write.csv",
    rb"\xd0\xcf\x11\xe0\xa1\xb1": f"an Excel or other Office file; {_AS_CSV}",
    rb"\x80[\x02-\x05](\x95[\0-\xff]{8})?\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19": _TORCH,
    rb"(?s)\x80[\x02-\x05].*joblib\.numpy_pickle": (
        f"a joblib file; if you trust it, load it with joblib, then {_AS_NPY}"
    ),
    rb"(?s)x[\x01^\x9c].{0,400}[\x01-\x08]": (
        f"a zlib stream, as joblib compresses; if you trust it, load it with joblib, then {_AS_NPY}"
    ),
    # fastText's magic, with a mode and a count of hashes among its arguments.
    rb"(?s)\xba\x16O/.{48}[\x01\x02]\0{3}[\x01-\x04]\0{3}": f"a floret model, {_FLORET}",
    rb"(\d+ ){6}[^\d\s]+ [^\d\s]+\r?\n0 ": f"a floret table, {_FLORET}",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html[ >]\D|\?xml )": (
        "an HTML page or a server's error; download the file from its direct link"
    ),
    rb"(?s).{257}ustar(\0|  \0)": "a tar archive; unpack it, or pipe in `tar -xOf FILE`",
    rb"(?s)(\xff\xfe|\xfe\xff).{0,200}\0|([^\0]\0){12}|(\0[^\0]){12}": (
        "UTF-16 text; save it as UTF-8, as with `iconv -f UTF-16 -t UTF-8`"
    ),
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive; unpack it first",
    b"|".join([rb"PK\x03\x04", *(codec.magic for codec in CODECS)]): (
        "packed twice; unpack the outer layer first"
    ),
    rb'\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{])': "JSON; export one word and its values a line",
}
# Zip archives, by patterns that some member's name must match each.
_ARCHIVES = {
    (r"version\.npy", r"method\.npy"): (
        "a model that hsr fitted, not an embedding; use it as in `hsr apply MODEL INPUT -o OUTPUT`"
    ),
    (r"format\.npy", r"shape\.npy", r"data\.npy"): "SciPy's sparse matrix; hsr takes dense vectors",
    (r"[^/]+/data\.pkl", r"[^/]+/(\.data/)?version"): _TORCH,
    (r"model\.weights\.h5", r"config\.json"): f"a Keras model; {_AS_NPY}",
    (r"xl/workbook\.(xml|bin)",): f"an Excel workbook; {_AS_CSV}",
    (r"mimetype", r"content\.xml"): f"an OpenDocument file; {_AS_CSV}",
}


def refuse_other_file(name: str, head: bytes) -> None:
    for pattern, kind in _FILES.items():
        if re.match(pattern, head):
            raise InputError(f"{name}: this is {kind}.")


def refuse_other_archive(name: str, members: list[str]) -> None:
    for patterns, kind in _ARCHIVES.items():
        if all(any(re.fullmatch(pattern, member) for member in members) for pattern in patterns):
            raise InputError(f"{name}: this is {kind}.")
    if len(members) > 1 and all(member.endswith(".npy") for member in members):
        raise InputError(
            f"{name}: this is NumPy's .npz, with {', '.join(members[:20])}. Save the words as "
            "text for --keys, one a line, and name the matrix with --member."
        )
