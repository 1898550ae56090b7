"""The short report on a recording's models."""

import json
from pathlib import Path
from typing import Any

from dwm.core.files import write_bytes, write_json
from dwm.report.typeset import typeset


def write_recording_report(path: Path, numbers: dict[str, Any], pictures: dict[str, bytes]) -> None:
    """Its numbers go beside it, as JSON."""
    files = [(f"{name}.png", content) for name, content in pictures.items()]
    write_bytes(path, typeset("recording.typ", {"numbers": json.dumps(numbers)}, files))
    write_json(path.with_suffix(".json"), "assessment", numbers)
