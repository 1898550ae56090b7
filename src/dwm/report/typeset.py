"""Our Typst texts, compiled among the files that they read."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dwm.core.errors import DwmError
from dwm.core.files import write_bytes, write_json

try:
    import typst
except ImportError:  # said before any number is computed
    raise DwmError("the report needs typst: `pip install typst`, or `make setup`") from None

TEXTS = Path(__file__).with_name("texts")


def typeset(text: str, files: Iterable[tuple[str, bytes]], label: str = "") -> tuple[bytes, Any]:
    """The PDF, and the values of its metadata that have this label."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(TEXTS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for name, content in files:
            write_bytes(Path(folder, name), content)
        compiler = typst.Compiler(str(Path(folder, text)), ignore_system_fonts=True)
        pdf: Any = compiler.compile()
        return pdf, label and json.loads(compiler.query(label, field="value"))


def write_recording_report(path: Path, numbers: dict[str, Any], pictures: dict[str, bytes]) -> None:
    """The short report on a recording's models. Its numbers go beside it, as JSON."""
    files = [(f"{name}.png", content) for name, content in pictures.items()]
    files.append(("numbers.json", json.dumps(numbers).encode()))
    write_bytes(path, typeset("recording.typ", files)[0])
    write_json(path.with_suffix(".json"), "assessment", numbers)
