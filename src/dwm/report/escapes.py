"""Plain text, written so that each format shows it as it is and on one line."""

import re
import unicodedata

from dwm.core.text import readable

# An underscore inside a word, and brackets that nothing follows, mean nothing in Markdown.
MARKDOWN = re.compile(r"[\\`*|$~&]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])")
# What a spreadsheet would work out. A signed number is left alone.
FORMULA = re.compile(r"[=@]|[+-](?!\d|$)")


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return rf"$\{name.title() if letter.isupper() else name.lower()}$"


TEX = str.maketrans(
    {c: "\\" + c for c in "%&_#${}"}
    | {c: f"{{{c}}}" for c in "[]*"}  # at the start of a row, \\ would take these as its own
    | {c: f"${c}$" for c in "<>|"}
    | {c: _greek(c) for c in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
    | {c: f"$^{i}$" for i, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"`": r"\textasciigrave{}", '"': r"\texttt{\char34}", "–": "--", "−": "$-$", "⁻": "$^-$"}
    | {"±": r"$\pm$", "·": r"$\cdot$", "×": r"$\times$", "°": r"$^\circ$", "†": r"$^\dagger$"}
    | {"≤": r"$\le$", "≥": r"$\ge$", "≈": r"$\approx$", "∞": r"$\infty$"}
)


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", readable(text))


def for_markdown(text: str) -> str:
    # An entity, since a backslash would leave a comment that the README's markers are found by.
    return MARKDOWN.sub(r"\\\g<0>", _one_line(text)).replace("<", "&lt;")


def for_tex(text: str) -> str:
    pieces = re.split(r"(?<=-)(?=-)", _one_line(text))  # two hyphens would join into a dash
    return "{}".join(piece.translate(TEX) for piece in pieces)


def for_csv(text: str) -> str:
    text = _one_line(text).replace("−", "-")
    return "'" + text if FORMULA.match(text.lstrip()) else text
