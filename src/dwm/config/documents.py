"""Reading a YAML document, and `-S key=value`."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, SafeConstructor, ScalarNode, YAMLError
from ruamel.yaml.reader import Reader

from dwm.core.documents import Document
from dwm.core.errors import DwmError, UnknownError
from dwm.core.schema import unknown
from dwm.core.text import readable

# A date that is none, `!!int x`, a list as a key, and nesting with no end.
BAD_YAML = (YAMLError, ValueError, TypeError, LookupError, RecursionError)


class _Constructor(SafeConstructor):
    def construct_scalar(self, node: ScalarNode) -> str:
        """JSON writes an emoji as two escapes, which would be left as two halves."""
        text = super().construct_scalar(node)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class _Reader(Reader):
    def check_printable(self, data: str) -> None:
        """A path in an argument may have bytes that are not UTF-8."""
        super().check_printable(readable(data))


def _load(text: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Reader, yaml.Constructor = _Reader, _Constructor
    return yaml.load(text)


def read_document(path: Path, typ: str = "safe") -> Document:
    """YAML 1.2, in which 5e-5 is a number. A BOM and CRLF line ends are allowed."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        document = _load(text) if typ == "safe" else YAML(typ=typ).load(text)
    except OSError as error:
        raise DwmError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DwmError(f"{path} must be saved as UTF-8") from error
    except BAD_YAML as error:
        raise DwmError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise DwmError(f"{path} must hold a mapping of keys to values")
    return document


def override(document: Document, assignment: str) -> None:
    """Apply `key.path=value` in place. The schema judges the last key and the value."""
    path, equals, text = assignment.partition("=")
    if not equals:
        raise DwmError(f"-S takes key=value, not {assignment!r}")
    *above, last = path.split(".")
    node = document
    for depth, key in enumerate(above):
        if depth and above[0] in ("tasks", "variants", "objectives"):  # whose entries are one's own
            node.setdefault(key, {})
        if not isinstance(node.get(key), dict):
            groups = [k for k, v in node.items() if isinstance(v, dict)]
            raise UnknownError(f"{path}: {unknown('group', key, groups)}")
        node[key] = node[key].copy()  # an alias or an overlay may share it with another key
        node = node[key]
    try:
        node[last] = _load(text)
    except BAD_YAML as error:
        raise DwmError(f"{path}: {text!r} is not a YAML value") from error
