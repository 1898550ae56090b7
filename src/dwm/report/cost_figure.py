"""Latent against true distance for each of the planner's costs, above success with each."""

import re
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dwm.analysis.costs import MEAN
from dwm.analysis.numbers import Numbers
from dwm.core.names import METHODS, label
from dwm.report.style import BEST_RULE, DASHED, GREY, RED, colour_of, page
from dwm.report.words import COST_LABELS

DISTANCES = {"plain": ("last or nearest step", "-"), "slow": ("slow features", ":")}
WIDTHS = {"lewm": 2.2, "dwm": 1.1}  # of their lines, which nearly coincide
RULE_LINE: dict[str, Any] = {"color": RED, "linestyle": DASHED, "lw": 0.9}
BAR = 0.38


def _distances(axes: Axes, numbers: Numbers, task: str) -> None:
    for method in METHODS:
        measured = numbers.diagnostics(task, method)
        groups = range(sum(bool(re.fullmatch(r"pairs\d+_true", name)) for name in measured))
        for name, (_, style) in DISTANCES.items():
            true, latent = ([measured[f"pairs{n}_{of}"] for n in groups] for of in ("true", name))
            axes.plot(true, latent, style, color=colour_of(numbers, method), lw=WIDTHS[method])
    unit = numbers.study["tasks"][task]["unit"]
    axes.set(title=label(task), xlabel=f"True distance ({unit})")
    axes.set_xlim(left=0)


def _success(axes: Axes, numbers: Numbers, task: str) -> None:
    entries = numbers.all("costs", task=task)
    for place, entry in enumerate(entries):
        for method, x in zip(METHODS, (place - BAR / 2, place + BAR / 2), strict=True):
            axes.bar(x, entry[method]["value"], 0.94 * BAR, color=colour_of(numbers, method), lw=0)
            axes.vlines(x, entry[method]["low"], entry[method]["high"], "black", linewidth=0.7)
            axes.text(x, 101, f"{entry[method]['value']:.0f}", ha="center", va="bottom", size=6)
    test = {"task": task, "protocol": "strict", "experiment": "main"}
    if rule := numbers.control(test, "rule"):
        axes.axhline(rule["value"], **RULE_LINE)
    names = [textwrap.fill(COST_LABELS[entry["cost"]], 12) for entry in entries]
    axes.set_xticks(range(len(names)), names, fontsize=7)
    axes.tick_params(axis="x", length=0)


def cost_figure(numbers: Numbers) -> Figure:
    tasks = [entry["task"] for entry in numbers.all("costs", cost="goal") if entry["task"] != MEAN]
    if not tasks:
        return page(numbers, 1, "The other costs were not run.")
    key: dict[str, Any] = {m: {"color": colour_of(numbers, m), "lw": 6} for m in METHODS}
    key |= {name: {"color": GREY, "linestyle": style} for name, style in DISTANCES.values()}
    note = (
        "Above: squared distance between the latents of two held-out frames, over its mean between "
        "unrelated training frames. Below: strict cases, with 95% intervals over cases and seeds."
    )
    figure = page(numbers, 3.7, note, key | {BEST_RULE: RULE_LINE})
    panels = figure.subplots(2, len(tasks), squeeze=False)
    for task, (above, below) in zip(tasks, panels.T, strict=True):
        _distances(above, numbers, task)
        _success(below, numbers, task)
        above.set_ylim(bottom=0)
        below.set(ylim=(0, 110), yticks=range(0, 101, 25))
    panels[0, 0].set_ylabel("Latent distance")
    panels[1, 0].set_ylabel("Success (%)")
    return figure
