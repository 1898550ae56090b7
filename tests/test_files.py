import errno
import json
import os
import shutil

import numpy as np
import pytest

from dwm.core import files
from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.errors import DwmError
from dwm.core.records import PROVENANCE, checksums, verified
from dwm.data.store import Store

ARRAYS = {"a": np.arange(100.0), "count": np.array(3)}


def test_arrays_come_back_with_their_header(tmp_path):
    write_arrays(tmp_path / "f", "thing", {"z": 1, "a": [2]}, ARRAYS)
    header, arrays = read_arrays(tmp_path / "f", "thing")
    assert header == {"z": 1, "a": [2]}
    np.testing.assert_equal(arrays, ARRAYS)
    with pytest.raises(DwmError, match="is not a checkpoint file"):
        read_arrays(tmp_path / "f", "checkpoint")


@pytest.mark.parametrize(
    "harm",
    [
        lambda b: b[:-8],
        lambda b: b[:20],
        lambda b: b"",
        lambda b: b[:-1] + b"\x01",
        lambda b: b.replace(b"12345", b"12346"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, harm):
    path = tmp_path / "model.safetensors"
    write_arrays(path, "thing", {"n": 12345}, ARRAYS)
    path.write_bytes(harm(path.read_bytes()))
    with pytest.raises(DwmError, match=r"model\.safetensors is damaged"):
        read_arrays(path, "thing")


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(files, "FORMAT_VERSION", files.FORMAT_VERSION + 1)
        write_arrays(tmp_path / "a", "thing", {}, ARRAYS)
        files.write_json(tmp_path / "b", "thing", {})
    for read, name in ((read_arrays, "a"), (files.read_json, "b")):
        with pytest.raises(DwmError, match=r"format version 3.*upgrade dwm"):
            read(tmp_path / name, "thing")


def test_a_full_disk_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    files.write_json(tmp_path / "out.json", "thing", {"n": 1})

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DwmError, match=r"cannot write .*out\.json: No space left"):
        files.write_json(tmp_path / "out.json", "thing", {"n": 2})
    assert json.loads((tmp_path / "out.json").read_text())["n"] == 1
    assert os.listdir(tmp_path) == ["out.json"]


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    files.write_text(tmp_path / "out/old", "old")
    with pytest.raises(KeyboardInterrupt), files.atomic_folder(tmp_path / "out") as draft:
        files.write_text(draft / "new", "new")
        raise KeyboardInterrupt
    assert [p.name for p in tmp_path.rglob("*")] == ["out", "old"]
    with files.atomic_folder(tmp_path / "out") as draft:
        files.write_text(draft / "new", "new")
    assert [p.name for p in tmp_path.rglob("*")] == ["out", "new"]


def test_no_file_of_a_folder_is_gone_while_the_folder_is_replaced(tmp_path, monkeypatch):
    names, replace, seen = ("a", "inner/b", "z"), os.replace, []
    for name in names:
        files.write_text(tmp_path / "out" / name, "old")

    def watched(source, target):
        seen.append(all((tmp_path / "out" / name).exists() for name in names))
        replace(source, target)

    with files.atomic_folder(tmp_path / "out") as draft:
        for name in names:
            files.write_text(draft / name, "new")
        monkeypatch.setattr(os, "replace", watched)
    assert seen == [True] * 3 and (tmp_path / "out/inner/b").read_text() == "new"


def test_truncated_or_missing_episodes_are_named(store_of, tmp_path):
    folder = shutil.copytree(store_of("tworoom").folder, tmp_path / "copy")
    os.truncate(folder / "train.states.npy", 500)
    with pytest.raises(DwmError, match=r"train\.states\.npy is damaged"):
        Store(folder).split("train")
    (folder / "tuning.seeds.npy").unlink()
    with pytest.raises(DwmError, match=r"tuning\.seeds\.npy is missing"):
        Store(folder).split("tuning")


def test_a_record_that_lost_a_row_is_named(tmp_path):
    files.write_text(tmp_path / "planning.csv", "a\n1\n2\n")
    files.write_json(tmp_path / PROVENANCE, "provenance", {"files": checksums(tmp_path)})
    verified(tmp_path)
    files.write_text(tmp_path / "planning.csv", "a\n1\n")
    with pytest.raises(DwmError, match=r"planning\.csv is damaged"):
        verified(tmp_path)
