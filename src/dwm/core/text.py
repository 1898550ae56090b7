"""A user's names, which may hold any character, or bytes that are not UTF-8."""

import os
import re

STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as Python holds it in a path or an argument


def readable(text: str) -> str:
    """With each byte that is not UTF-8 as its escape, such as \\xe9."""
    return STRAY_BYTE.sub(lambda byte: f"\\x{os.fsencode(byte[0]).hex()}", text)
