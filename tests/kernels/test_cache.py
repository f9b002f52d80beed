import os
import shutil
import subprocess
import sys

from helpers import binary, hsr, save


def test_kernels_need_no_writable_cache_and_survive_a_damaged_one(small, tmp_path):
    source = save(tmp_path / "in", data := binary(*small))

    def convert(cache):
        return hsr("convert", source, "-o", "-", env=os.environ | {"XDG_CACHE_HOME": str(cache)})

    assert convert(source / "not a folder").stdout == data
    hsr("convert", source, "-o", "-")
    shutil.copytree(os.environ["XDG_CACHE_HOME"], tmp_path / "cache")
    for entry in (tmp_path / "cache").glob("hsr/kernels/*/records.*"):
        entry.write_bytes(entry.read_bytes()[:-99])
    assert convert(tmp_path / "cache").stdout == data


def test_kernels_run_through_numba_where_their_code_cannot_be_loaded(small):
    script = (
        "import llvmlite.binding as b; b.ObjectFileRef.from_data = None; import hsr_cli.__main__"
    )
    command = [sys.executable, "-c", script, "convert", "-", "-o", "-"]
    assert subprocess.check_output(command, input=binary(*small)) == binary(*small)
