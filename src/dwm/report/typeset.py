"""Our Typst texts, compiled among the files that they read."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.core.files import write_bytes
from dwm.core.glyphs import drawable

try:
    import typst
except ImportError:  # said before any number is computed
    raise DwmError("the report needs typst: `pip install typst`, or `make setup`") from None

TEXTS = Path(__file__).with_name("texts")


def as_json(content: Document) -> bytes:
    """For Typst, which takes only UTF-8, and draws a box for a character that its fonts lack."""

    def spelled(found: re.Match[str]) -> str:
        return json.dumps(drawable(found[0]))[1:-1]

    return re.sub(r"[^\x00-\x7f]+", spelled, json.dumps(content, ensure_ascii=False)).encode()


def typeset(text: str, files: Iterable[tuple[str, bytes]], label: str = "") -> tuple[bytes, Any]:
    """The PDF, and the values of its metadata that have this label."""
    with tempfile.TemporaryDirectory() as folder:  # `files` may have the text itself
        shutil.copytree(TEXTS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for name, content in files:
            write_bytes(Path(folder, name), content)
        compiler = typst.Compiler(str(Path(folder, text)), ignore_system_fonts=True)
        pdf: Any = compiler.compile()
        return pdf, label and json.loads(compiler.query(label, field="value"))
