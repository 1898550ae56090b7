"""A change of `encoder.kind` must not take over the sizes of the kind that it replaces."""

from dwm.core.documents import Document
from dwm.core.errors import DwmError

WIDTHS = {"vit": "the size of a token", "conv": "its channels", "moments": "its colour maps"}


def refuse_inherited_width(inherited: Document, given: object, where: str) -> None:
    """`given` holds the keys of an encoder that are about to replace those `inherited`."""
    if not isinstance(given, dict) or "width" in given:
        return
    kind, before, width = str(given.get("kind")), inherited.get("kind"), inherited.get("width")
    if kind != before and kind in WIDTHS:
        raise DwmError(
            f"{where}: encoder.kind becomes {kind}, but encoder.width is still the {width} of "
            f"`{before}`. Set it too: for {kind} it is {WIDTHS[kind]}"
        )


def refuse_kept_sizes(packaged: Document, encoder: object, where: str) -> None:
    """For a whole entry, as `dvc exp run -S` leaves one, which does not show what was given.

    Any size that the packaged scale has otherwise, or does not name, shows that sizes were chosen.
    """
    if not isinstance(encoder, dict):
        return
    sizes = ("width", "patch", "depth", "heads")
    if all(encoder.get(key) == packaged.get(key) for key in sizes):
        refuse_inherited_width(packaged, {"kind": encoder.get("kind")}, where)
