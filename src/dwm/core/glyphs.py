"""A user's text as a picture can show it."""

from matplotlib.font_manager import findfont, get_font

from dwm.core.text import readable


def drawable(text: str) -> str:
    """With each character that the font lacks as its code point, and not as an empty box."""
    font = get_font(findfont("DejaVu Sans"))
    known = (c if c == "\n" or font.get_char_index(ord(c)) else _code(c) for c in readable(text))
    return "".join(known)


def _code(character: str) -> str:
    return f"<U+{ord(character):04X}>"
