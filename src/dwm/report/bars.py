"""Figures 3 and 4: grouped bars of success, with intervals, controls and the paper's values."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dwm.analysis import reference as paper
from dwm.analysis.health import HOLDS_R2
from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.success import DESIGN, POOLED
from dwm.core.names import label
from dwm.report.formats import listing, shown
from dwm.report.style import BEST_RULE, DASHED, GREY, RED, colour_of, page
from dwm.report.words import papers_success, shift_label

GROUP_WIDTH, GROUPS_IN_A_ROW = 0.76, 8
MOST_LEVEL_LABELS = 2  # in a group; more would overlap, and are turned on end
REFERENCE: dict[str, Any] = {"marker": "D", "ms": 3.6, "mfc": "white", "c": "black", "ls": "none"}
# The tables on planning have every control.
LINES: dict[str, tuple[str, dict[str, Any]]] = {
    "idle": ("doing nothing", {"linestyle": ":", "color": GREY}),
    "rule": (BEST_RULE, {"linestyle": DASHED, "color": RED}),
    "simulator": ("simulator", {"linestyle": "-", "color": GREY}),
}
SHADE = "#ececec"  # behind the paper scale's panels


class Panel(NamedTuple):
    scale: Numbers
    title: str
    groups: list[tuple[str, Entry]]  # each one's name, and one of its cells


def _group(axes: Axes, scale: Numbers, place: int, test: Entry, colours: dict[str, Any]) -> None:
    """A bar for each method in `colours` that played this test."""
    played = {m: cell for m in colours if (cell := scale.find("cells", test | {"method": m}))}
    width, theirs = GROUP_WIDTH / len(played), papers_success(scale, test)
    angle = 90 if len(colours) > MOST_LEVEL_LABELS else 0
    for i, (method, cell) in enumerate(played.items()):
        x, value = place - GROUP_WIDTH / 2 + (i + 0.5) * width, cell["value"]
        axes.bar(x, value, 0.94 * width, color=colours[method], linewidth=0)
        axes.vlines(x, cell["low"], cell["high"], "black", linewidth=0.7, zorder=4)
        if deviation := cell["planner_sd"]:
            ends = np.clip([value - deviation, value + deviation], 0, 100)
            axes.vlines(x, ends[0], ends[1], "black", linewidth=2.4, zorder=4)
        text = f"{value:.1f}{scale.mark(test['task'], method)}"
        axes.text(x, 104, text, ha="center", va="bottom", fontsize=6, rotation=angle)
        if method in theirs:
            axes.plot(x + 0.27 * width, theirs[method], zorder=5, **REFERENCE)
    for control, (_, style) in LINES.items():
        if cell := scale.control(test, control):
            reach = [place - 0.45, place + 0.45]
            axes.plot(reach, [cell["value"]] * 2, lw=0.9, zorder=3, clip_on=False, **style)


def _draw(axes: Axes, panel: Panel, colours: dict[str, Any]) -> None:
    for place, (_, test) in enumerate(panel.groups):
        _group(axes, panel.scale, place, test, colours)
    names = [
        f"{name}\nn = {cell['cases']} × {cell['train_seeds']}{shown(cell['train_seeds'], 'star')}"
        for name, cell in panel.groups
    ]
    top = 126 if len(colours) > MOST_LEVEL_LABELS else 113
    axes.set(title=panel.title, xlim=(-0.55, len(names) - 0.45), ylim=(0, top))
    axes.set_yticks(range(0, 101, 25))
    axes.set_xticks(range(len(names)), names, fontsize=7)
    axes.spines["left"].set_bounds(0, 100)
    axes.tick_params(axis="x", length=0)


def _rows(panels: list[Panel]) -> list[list[Panel]]:
    """All in one row if they fit. Otherwise each scale starts a new one."""
    if sum(len(panel.groups) for panel in panels) <= GROUPS_IN_A_ROW:
        return [panels] if panels else []
    rows = [panels[:1]]
    for panel in panels[1:]:
        groups = sum(len(other.groups) for other in (*rows[-1], panel))
        if panel.scale is rows[-1][0].scale and groups <= GROUPS_IN_A_ROW:
            rows[-1].append(panel)
        else:
            rows.append([panel])
    return rows


def _flags(panels: list[Panel], players: list[str]) -> str:
    """What the daggers stand for, where every flagged model only misses some quantities."""
    flagged = [
        record
        for panel in panels
        for _, test in panel.groups
        for record in panel.scale.all("health", task=test["task"], variant="")
        if record["flag"] and record["method"] in players
    ]
    if not flagged or not all(record["flag"].startswith("misses") for record in flagged):
        return ""
    names = listing(sorted({name for record in flagged for name in record["lacks"]}), "or")
    least = min(record["r2"][name] for record in flagged for name in record["lacks"])
    return f" † A probe reads the {names} with an R² under {HOLDS_R2} (at least {least:.2f})."


def _bars(numbers: Numbers, protocol: str, panels: list[Panel]) -> Figure:
    players = numbers.players
    panels = [panel for panel in panels if panel.groups]
    both = any(panel.scale is not numbers for panel in panels)
    if both:
        panels = [p._replace(title=f"{p.title}\n({p.scale.scale} scale)") for p in panels]
    colours = {method: colour_of(numbers, method) for method in players}
    key: dict[str, Any] = {method: {"color": colour, "lw": 6} for method, colour in colours.items()}
    key |= {name: style | {"lw": 0.9} for name, style in LINES.values()}
    note = "n = cases × training seeds; * marks one seed. Thin lines: 95% intervals over both."
    if protocol == "paper":
        key["paper (reference)"] = REFERENCE
        note += " Thick, where there are several planner seeds: ± their deviation."
    note += _flags(panels, players)
    rows = _rows(panels)
    note = note if rows else "None of this figure's tasks was run."
    figure = page(numbers, 0.9 + 1.9 * len(rows), note, key, both)
    bands = figure.add_gridspec(max(len(rows), 1))
    for band, row in enumerate(rows):
        widths = [len(panel.groups) + 0.1 for panel in row]
        grid = bands[band].subgridspec(1, len(row), width_ratios=widths)
        for i, panel in enumerate(row):
            axes = figure.add_subplot(
                grid[i], facecolor="none" if panel.scale is numbers else SHADE
            )
            _draw(axes, panel, colours)
            axes.tick_params(labelleft=not i)
            if i == 0:
                axes.set_ylabel(f"Success, {protocol} protocol (%)", fontsize=7)
    return figure


def _tests(scale: Numbers, task: str, protocol: str) -> list[Entry]:
    """The paper's own design, where that is a test apart, and then all the cases."""
    cells = (scale.cell(task, protocol, scale.methods[0], experiment=e) for e in (DESIGN, "main"))
    return [cell for cell in cells if cell]


def figure3(numbers: Numbers, protocol: str) -> Figure:
    panels = [
        Panel(
            scale, title, [(label(t), test) for t in tasks for test in _tests(scale, t, protocol)]
        )
        for scale in numbers.scales
        for title, tasks in (("With a world effect", scale.w_tasks), ("Without", paper.FLAT_TASKS))
    ]
    return _bars(numbers, protocol, panels)


def figure4(numbers: Numbers, protocol: str) -> Figure:
    task, panels = paper.OOD_TASK, []
    for scale in numbers.scales:
        which = {"task": task, "protocol": protocol, "method": scale.methods[0]}
        theirs, others = [], []
        for cell in scale.all("cells", **which, experiment="ood"):
            group = shift_label(scale, task, cell["shift"]), cell
            if cell["shift"] in (*paper.POOLED_SHIFTS, POOLED):
                theirs.append(group)
            else:
                others.append(group)
        if theirs or scale is numbers:
            training = [("training", test) for test in _tests(scale, task, protocol)[:1]]
            panels += [
                Panel(scale, label(task), training),
                Panel(scale, "New gravities of §5.4", theirs),
                Panel(scale, "Other new gravities", others),
            ]
    return _bars(numbers, protocol, panels)
