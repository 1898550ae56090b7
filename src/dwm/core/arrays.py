"""Named arrays in a safetensors file, with a JSON header and a checksum. No pickle."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from dwm.core.errors import DwmError
from dwm.core.files import damaged, require, stamp, unstamp, write_bytes


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()


def write_arrays(
    path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    document = stamp(kind, {**header, "sha256": _checksum(header, packed)})
    # One metadata key: safetensors writes several in an order that varies from run to run.
    write_bytes(path, save(packed, metadata={"dwm": json.dumps(document, sort_keys=True)}))


def _refuse_other_formats(path: Path, kind: str) -> None:
    """A safetensors file has the length of its header in eight bytes, and then that JSON."""
    if require(path).is_dir():
        raise DwmError(f"{path} is a folder; name the {kind} file itself, a .safetensors")
    with path.open("rb") as file:
        start = file.read(9)
    if start[8:] != b"{" and (path.suffix != ".safetensors" or start.startswith(b"PK")):  # a zip
        raise DwmError(f"{path} is not a {kind} file of dwm's; only its own .safetensors load")


def read_arrays(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    _refuse_other_formats(path, kind)
    try:
        with safe_open(path, framework="numpy") as file:
            document = json.loads((file.metadata() or {}).get("dwm", "{}"))
            header = unstamp(path, kind, document)  # first: a foreign file's types may not load
            arrays = {name: file.get_tensor(name) for name in list(file.keys())}
    except (SafetensorError, OSError, ValueError, TypeError, AttributeError) as error:
        raise damaged(path, error) from error
    if header.pop("sha256", None) != _checksum(header, arrays):
        raise damaged(path, "its checksum does not match")
    return header, arrays
