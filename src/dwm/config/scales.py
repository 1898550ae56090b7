"""The three scales. `cpu` is a whole params.yaml; `smoke` and `paper` are overlays on it."""

import io
from copy import deepcopy
from functools import cache, reduce
from operator import getitem
from pathlib import Path

from ruamel.yaml import YAML, CommentedMap, CommentedSeq, SafeRepresenter

from dwm.config.documents import read_document
from dwm.core.documents import Document, leaves, merge
from dwm.core.errors import DwmError
from dwm.core.files import write_text
from dwm.core.schema import unknown

SCALES = ("smoke", "cpu", "paper")
NARROWED = [("study", key) for key in ("methods", "seeds", "experiments")]  # by `paper` alone
FOLDER = Path(__file__).parent / "scale_files"
_read_once = cache(read_document)


def _packaged(scale: str) -> Document:
    return deepcopy(_read_once(FOLDER / f"{scale}.yaml"))


def overlay_of(scale: str, base: Document) -> Document:
    if scale not in SCALES:
        raise DwmError(unknown("scale", scale, SCALES))
    if scale == "cpu":
        return {}
    overlay = _packaged(scale)
    every = dict.fromkeys(base["tasks"], overlay.pop("every_task"))
    return merge({"tasks": every}, overlay)


def scale_document(scale: str) -> Document:
    base = _packaged("cpu")
    return merge(base, overlay_of(scale, base))


def dump(document: Document) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1000
    yaml.indent(sequence=4, offset=2)
    # Or else a null would be written as nothing at all.
    yaml.representer.add_representer(type(None), SafeRepresenter.represent_none)
    yaml.dump(document, text)
    return text.getvalue()


def switch_scale(path: Path, scale: str) -> list[str]:
    """Set the keys in which the scales differ, and leave the rest of the file as it is.

    Returns the user's own edits to those keys.
    """
    if not path.exists():
        write_text(path, (FOLDER / "cpu.yaml").read_text(encoding="utf-8"))
    document, target = read_document(path, "rt"), dict(leaves(scale_document(scale)))
    base, now = scale_document("cpu"), dict(leaves(document))
    current = document.get("scale")
    before = dict(leaves(scale_document(current))) if current in SCALES else now
    replaced = []
    for key in dict.fromkeys(k for s in SCALES for k, _ in leaves(overlay_of(s, base))):
        if key[:2] in NARROWED and "paper" not in (current, scale):
            continue
        # Even one that this scale shares, since the next switch would take it for the scale's.
        if key in now and now[key] != before.get(key):
            replaced.append(f"{'.'.join(key)} = {now[key]}")
        node = document
        for group in key[:-1]:
            node = node.setdefault(group, {})
        if key not in target:
            node.pop(key[-1], None)
            if not node:
                reduce(getitem, key[:-2], document).pop(key[-2])
        elif now.get(key) != target[key]:
            value = target[key]
            if isinstance(value, list):
                value = CommentedSeq(value)
                value.fa.set_flow_style()
            if key[-1] not in node and isinstance(node, CommentedMap):
                # Not last, where it would take over the comment that follows, and later drop it.
                node.insert(len(node) - 1, key[-1], value)
            node[key[-1]] = value
    write_text(path, dump(document))
    return replaced
