"""Figures of lines: the loss in training, and success against the tolerance and experience."""

import math
from itertools import product
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from dwm.analysis.numbers import Numbers
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label
from dwm.report.style import colour_of, page
from dwm.report.words import shift_label

TERMS = {"pred": ("-", "prediction"), "wc": ("--", "contrastive"), "orth": (":", "orthogonality")}
MARKS: dict[str, dict[str, Any]] = {
    "strict": {"color": "#dddddd", "lw": 3.0},
    "paper": {"color": "#7755aa", "lw": 0.6},
}
WAYS = {"auto": ("-", "o"), "tune": ("-.", "D"), "push": ("--", "s"), "world": (":", "^")}
KINDS = {"clips": "Idle clips", "episodes": "Episodes"}
MOST_TASKS, COLUMNS = 4, 5


def _styles(numbers: Numbers, controls: bool) -> dict[str, Any]:
    models = {name: {"color": colour_of(numbers, name), "lw": 1.2} for name in numbers.players}
    return models | {k: v | {"lw": 0.6} for k, v in SHOWN_CONTROLS.items() if controls}


def training(numbers: Numbers) -> Figure:
    styles, tasks = _styles(numbers, False), (numbers.w_tasks or numbers.tasks)[:MOST_TASKS]
    terms = {name: {"color": "gray", "ls": dashes, "lw": 1} for dashes, name in TERMS.values()}
    figure = page(numbers, 2.0, "The first training seed.", styles | terms)
    row = figure.subplots(1, len(tasks), sharey=True, squeeze=False)[0]
    for axes, task in zip(row, tasks, strict=True):
        for curve, name in product(numbers.all("curves", task=task), TERMS):
            logged = curve["terms"]
            if name in logged:
                axes.plot(logged["step"], logged[name], TERMS[name][0], **styles[curve["method"]])
        axes.set(title=label(task) + numbers.mark(task), xlabel="Updates", yscale="log")
        axes.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    row[0].set_ylabel("Unweighted term")
    return figure


def tolerance(numbers: Numbers) -> Figure:
    curves, styles = numbers.all("tolerance"), _styles(numbers, True)
    rows, key = math.ceil(len(curves) / MOST_TASKS), {f"{k} tolerance": v for k, v in MARKS.items()}
    note = (
        "The strict protocol's episodes, of all training seeds. Its cases are those that idling, "
        "and on PushT some reflexes, fail at its own tolerance. PushT counts a degree as a pixel."
    )
    figure = page(numbers, 0.9 + 1.3 * rows, note if rows else "Nothing planned.", styles | key)
    for place, curve in enumerate(curves):
        task, tolerances = curve["task"], curve["tolerances"]
        axes = figure.add_subplot(rows, min(len(curves), MOST_TASKS), place + 1)
        for protocol, style in MARKS.items():
            axes.axvline(numbers.params["tasks"][task][protocol]["tolerance"], zorder=0, **style)
        for method, success in curve["success"].items():
            axes.plot(tolerances, success, **styles[method])
        axes.set(xscale="log", xlim=(tolerances[0], tolerances[-1]), ylim=(-2, 102))
        axes.set_xticks(tolerances[::16], [f"{t:g}" for t in tolerances[::16]])
        axes.minorticks_off()
        axes.set_title(
            f"{label(task)}{numbers.mark(task)} ({numbers.study['tasks'][task]['unit']})"
        )
        if place % MOST_TASKS == 0:
            axes.set_ylabel("Success (%)")
    return figure


def adaptation(numbers: Numbers) -> Figure:
    shifts = list(dict.fromkeys((e["task"], e["shift"]) for e in numbers.all("recoveries")))
    bands, columns = math.ceil(len(shifts) / COLUMNS), min(len(shifts), COLUMNS)
    ways = {k: {"ls": dashes, "marker": marker, "ms": 2.3} for k, (dashes, marker) in WAYS.items()}
    styles, key = _styles(numbers, True), {k: v | {"c": "gray", "lw": 1} for k, v in ways.items()}
    note = "Strict protocol. Arrowheads: each model before the shift." if shifts else "Not run."
    figure = page(numbers, 0.9 + 2.9 * bands, note, styles | key)
    for (place, (task, shift)), (row, kind) in product(enumerate(shifts), enumerate(KINDS)):
        band, column = divmod(place, COLUMNS)
        axes = figure.add_subplot(2 * bands, columns, (2 * band + row) * columns + column + 1)
        counts = [0, *(count for which, count in numbers.amounts if which == kind)]
        for entry, way in product(numbers.all("recoveries", task=task, shift=shift), ways):
            own = {r["count"]: r for r in entry["adapted"] if (r["way"], r["kind"]) == (way, kind)}
            rates = [entry["shifted"], *(own[count]["success"] for count in sorted(own))]
            axes.plot(rates if own else [], **styles[entry["method"]] | ways[way])
            axes.plot(len(counts) - 0.55, entry["before"], "<", ms=3.5, **styles[entry["method"]])
        for control in SHOWN_CONTROLS:
            if cell := numbers.cell(task, "strict", control, experiment="adapt", shift=shift):
                axes.axhline(cell["value"], alpha=0.7, zorder=0, **styles[control])
        title = f"{label(task)}{numbers.mark(task)}\n{shift_label(numbers, task, shift, True)}"
        axes.set(ylim=(-3, 103), xlim=(-0.25, len(counts) - 0.4), xlabel=KINDS[kind])
        axes.set(title="" if row else title, ylabel="" if column else "Success (%)")
        axes.set_xticks(range(len(counts)), list(map(str, counts)))
        axes.tick_params(labelleft=not column)
    return figure
