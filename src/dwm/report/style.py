"""What all figures share."""

import textwrap
from collections.abc import Mapping
from typing import Any

import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dwm.analysis.numbers import Numbers
from dwm.core.glyphs import drawable
from dwm.core.names import label

WIDTH = 6.8  # inches
PALETTE = [sns.color_palette("colorblind")[i] for i in (9, 1, 2, 4, 8, 5, 6, 3)]
GREY, RED, DASHED = "#444444", "#c0182b", (0, (3, 1.5))
BEST_RULE = "best rule with no model"
RULE_LINE: dict[str, Any] = {"color": GREY, "linestyle": DASHED, "lw": 0.8}
STYLE: dict[Any, Any] = {
    **{"font.family": "DejaVu Sans", "font.size": 8, "axes.titlesize": 8.5, "pdf.fonttype": 42},
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a user's text is a dollar sign
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.linewidth": 0.6},
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 7.5),
    "ytick.major.width": 0.6,
}


def colour_of(numbers: Numbers, player: str) -> tuple[float, float, float]:
    return PALETTE[numbers.players.index(player) % len(PALETTE)]


def set_note(figure: Figure, note: str) -> None:
    figure.supxlabel("\n".join(textwrap.wrap(note, 135)), fontsize=6.5, color="#444444")


def page(
    numbers: Numbers, height: float, note: str, key: Mapping[str, Any] = {}, both: bool = False
) -> Figure:
    """An empty figure, with a note below it and, above it, a line of each style in `key`.

    `both` says that it shows the paper scale beside the study's own.
    """
    figure = Figure((WIDTH, height), layout="constrained")
    set_note(figure, f"{note} {numbers.both_scales_note if both else numbers.scale_note}")
    handles = [Line2D([], [], label=drawable(label(name)), **style) for name, style in key.items()]
    if handles:
        columns = len(key) if len(key) < 9 else (len(key) + 1) // 2
        figure.legend(handles=handles, loc="outside upper center", ncols=columns, columnspacing=1)
    return figure
