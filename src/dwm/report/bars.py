"""Grouped bars of success, with intervals, control levels and the paper's values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dwm.analysis.numbers import Numbers
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label

PALETTE = [sns.color_palette("colorblind")[i] for i in (9, 1, 2, 4, 8, 5, 6, 3)]
GROUP_WIDTH = 0.76
REFERENCE: dict[str, Any] = {
    "marker": "D",
    "markersize": 3.6,
    "markerfacecolor": "white",
    "color": "black",
    "linestyle": "none",
    "markeredgewidth": 0.8,
}


@dataclass(frozen=True)
class Group:
    name: str
    task: str
    which: dict[str, str] = field(default_factory=dict)  # beyond task, protocol and method
    reference: dict[str, float] = field(default_factory=dict)


def colour_of(numbers: Numbers, player: str) -> tuple[float, float, float]:
    return PALETTE[numbers.players.index(player) % len(PALETTE)]


def draw_groups(
    axes: Axes, numbers: Numbers, protocol: str, groups: Sequence[Group], players: list[str]
) -> None:
    width = GROUP_WIDTH / len(players)
    for place, group in enumerate(groups):
        for i, method in enumerate(players):
            cell = numbers.cell(group.task, protocol, method, **group.which)
            if cell is None:
                continue
            x, value = place - GROUP_WIDTH / 2 + (i + 0.5) * width, cell["value"]
            axes.bar(x, value, 0.94 * width, color=colour_of(numbers, method), linewidth=0)
            axes.vlines(x, cell["low"], cell["high"], "black", linewidth=0.7, zorder=4)
            if cell["planner_sd"]:
                ends = np.clip([value - cell["planner_sd"], value + cell["planner_sd"]], 0, 100)
                axes.vlines(x, ends[0], ends[1], "black", linewidth=2.4, zorder=4)
            text = f"{value:.1f}{numbers.mark(group.task, method)}"
            axes.text(
                x, 104, text, ha="center", va="bottom", fontsize=6.5 if len(players) < 3 else 5.8
            )
            if protocol == "paper" and method in group.reference:
                axes.plot(x + 0.27 * width, group.reference[method], zorder=5, **REFERENCE)
        for control, style in SHOWN_CONTROLS.items():
            if cell := numbers.cell(group.task, protocol, control, **group.which):
                reach = [place - 0.45, place + 0.45]
                axes.plot(reach, [cell["value"]] * 2, lw=0.9, zorder=3, clip_on=False, **style)
    axes.set(xlim=(-0.55, len(groups) - 0.45), ylim=(0, 112), yticks=range(0, 101, 25))
    axes.set_xticks(range(len(groups)), [group.name for group in groups])
    axes.spines["left"].set_bounds(0, 100)
    axes.tick_params(axis="x", length=0)


def add_legend(figure: Figure, numbers: Numbers, protocol: str, players: list[str]) -> None:
    handles: list[Any] = [Patch(color=colour_of(numbers, m), label=label(m)) for m in players]
    handles += [Line2D([], [], lw=0.9, label=name, **s) for name, s in SHOWN_CONTROLS.items()]
    if protocol == "paper":
        handles.append(Line2D([], [], label="paper (reference)", **REFERENCE))
    figure.legend(
        handles=handles,
        loc="outside upper center",
        ncols=min(len(handles), 8),
        frameon=False,
        columnspacing=1.1,
        handletextpad=0.5,
    )
