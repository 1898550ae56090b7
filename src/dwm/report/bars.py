"""Figures 3 and 4: grouped bars of success, with intervals, controls and the paper's values."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dwm.analysis import reference as paper
from dwm.analysis.numbers import Entry, Numbers, control_label
from dwm.analysis.success import POOLED
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label
from dwm.report.style import colour_of, page
from dwm.report.words import shift_label

GROUP_WIDTH = 0.76
MOST_LEVEL_LABELS = 3  # in a group; more would overlap, and are turned on end
REFERENCE: dict[str, Any] = {"marker": "D", "ms": 3.6, "mfc": "white", "c": "black", "ls": "none"}


def _group(axes: Axes, numbers: Numbers, place: int, test: Entry, players: list[str]) -> None:
    """`test` is one of its cells."""
    width, task, shift = GROUP_WIDTH / len(players), test["task"], test["shift"]
    theirs = {"": paper.SUCCESS.get(task, {}), POOLED: paper.OOD_SUCCESS}.get(shift, {})
    for i, method in enumerate(players):
        if cell := numbers.find("cells", test | {"method": method}):
            x, value = place - GROUP_WIDTH / 2 + (i + 0.5) * width, cell["value"]
            axes.bar(x, value, 0.94 * width, color=colour_of(numbers, method), linewidth=0)
            axes.vlines(x, cell["low"], cell["high"], "black", linewidth=0.7, zorder=4)
            if deviation := cell["planner_sd"]:
                ends = np.clip([value - deviation, value + deviation], 0, 100)
                axes.vlines(x, ends[0], ends[1], "black", linewidth=2.4, zorder=4)
            text = f"{value:.1f}{numbers.mark(task, method)}"
            size = 5.8 if len(players) > 2 else 6.5
            angle = 90 if len(players) > MOST_LEVEL_LABELS else 0
            axes.text(x, 104, text, ha="center", va="bottom", fontsize=size, rotation=angle)
            if test["protocol"] == "paper" and method in theirs:
                axes.plot(x + 0.27 * width, theirs[method], zorder=5, **REFERENCE)
    for control, style in SHOWN_CONTROLS.items():
        if cell := numbers.control(test, control):
            reach = [place - 0.45, place + 0.45]
            axes.plot(reach, [cell["value"]] * 2, lw=0.9, zorder=3, clip_on=False, **style)


def _bars(numbers: Numbers, protocol: str, panels: dict[str, dict], players: list[str]) -> Figure:
    """A panel has each group's cell, by its name; or None, if it was not run."""
    panels = {
        title: {name: cell for name, cell in groups.items() if cell}
        for title, groups in panels.items()
        if any(groups.values())
    }
    key: dict[str, Any] = {m: {"color": colour_of(numbers, m), "lw": 6} for m in players}
    key |= {control_label(name): style | {"lw": 0.9} for name, style in SHOWN_CONTROLS.items()}
    note = "n = cases × training seeds. Thin lines: 95% intervals over both."
    if protocol == "paper":
        key["paper (reference)"] = REFERENCE
        note += " Thick, where there are several planner seeds: ± their deviation."
    figure = page(numbers, 2.7, note if panels else "None of this figure's tasks was run.", key)
    widths = [len(groups) + 0.1 for groups in panels.values()] or [1]
    grid = figure.add_gridspec(1, len(widths), width_ratios=widths)
    top = 122 if len(players) > MOST_LEVEL_LABELS else 112
    for i, (title, groups) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[i])
        for place, test in enumerate(groups.values()):
            _group(axes, numbers, place, test, players)
        names = [f"{name}\nn = {c['cases']} × {c['train_seeds']}" for name, c in groups.items()]
        axes.set(title=title, xlim=(-0.55, len(groups) - 0.45), ylim=(0, top))
        axes.set_yticks(range(0, 101, 25))
        if i == 0:
            axes.set_ylabel(f"Success, {protocol} protocol (%)")
        axes.set_xticks(range(len(groups)), names)
        axes.spines["left"].set_bounds(0, 100)
        axes.tick_params(axis="x", length=0)
        axes.tick_params(labelleft=not i)
    return figure


def figure3(numbers: Numbers, protocol: str) -> Figure:
    panels = {
        title: {label(task): numbers.cell(task, protocol, numbers.methods[0]) for task in tasks}
        for title, tasks in (
            ("With a world effect", numbers.w_tasks),
            ("Without", paper.FLAT_TASKS),
        )
    }
    players = numbers.papers_players if protocol == "paper" else numbers.players
    return _bars(numbers, protocol, panels, players)


def figure4(numbers: Numbers, protocol: str) -> Figure:
    task, method = paper.OOD_TASK, numbers.methods[0]
    panels = {label(task): {"training": numbers.cell(task, protocol, method)}}
    for cell in numbers.all("cells", task=task, protocol=protocol, method=method, experiment="ood"):
        theirs = cell["shift"] in (*paper.POOLED_SHIFTS, POOLED)
        panel = panels.setdefault("New gravities of §5.4" if theirs else "Other new gravities", {})
        panel[shift_label(numbers, task, cell["shift"])] = cell
    return _bars(numbers, protocol, panels, numbers.papers_players)
