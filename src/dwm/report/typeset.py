"""From one of our Typst texts to a PDF."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from dwm.core.errors import DwmError
from dwm.core.files import write_bytes


def typeset(text: str, inputs: dict[str, str], files: Iterable[tuple[str, bytes]]) -> bytes:
    try:
        import typst
    except ImportError:
        raise DwmError("the report needs typst: `pip install typst`, or `make setup`") from None
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files:
            write_bytes(Path(folder, name), content)
        source = shutil.copy(Path(__file__).with_name(text), folder)
        return typst.compile(source, sys_inputs=inputs, ignore_system_fonts=True)
