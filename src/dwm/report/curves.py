"""Figures of lines: the loss in training, and success against the tolerance and experience."""

import math
from itertools import product
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.validity import NO_MODEL
from dwm.core.names import label
from dwm.report.style import BEST_RULE, RULE_LINE, colour_of, page
from dwm.report.words import shift_label

TERMS = {"pred": ("-", "prediction"), "wc": ("--", "contrastive"), "orth": (":", "orthogonality")}
MARKS: dict[str, dict[str, Any]] = {
    "strict": {"color": "#dddddd", "lw": 3.0},
    "paper": {"color": "#7755aa", "lw": 0.6},
}
WAYS = ("auto", "world", "tune", "push")  # a method is drawn with the first of these that it ran
KINDS = {"clips": "Idle clips", "episodes": "Episodes"}
MOST_TASKS, COLUMNS = 4, 5


def _styles(numbers: Numbers) -> dict[str, Any]:
    return {name: {"color": colour_of(numbers, name), "lw": 1.2} for name in numbers.players}


def training(numbers: Numbers) -> Figure:
    styles, tasks = _styles(numbers), (numbers.w_tasks or numbers.tasks)[:MOST_TASKS]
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
    curves, styles = numbers.all("tolerance"), _styles(numbers) | {BEST_RULE: RULE_LINE}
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
        if curve["best_rule"]:
            axes.plot(tolerances, curve["best_rule"], **RULE_LINE)
        axes.set(xscale="log", xlim=(tolerances[0], tolerances[-1]), ylim=(-2, 102))
        axes.set_xticks(tolerances[::16], [f"{t:g}" for t in tolerances[::16]])
        axes.minorticks_off()
        axes.set_title(
            f"{label(task)}{numbers.mark(task)} ({numbers.study['tasks'][task]['unit']})"
        )
        if place % MOST_TASKS == 0:
            axes.set_ylabel("Success (%)")
    return figure


def _way(entry: Entry) -> str:
    ran = {result["way"] for result in entry["adapted"]}
    return next((way for way in WAYS if way in ran), "")


def adaptation(numbers: Numbers) -> Figure:
    entries, styles = numbers.all("recoveries"), _styles(numbers)
    shifts = list(dict.fromkeys((e["task"], e["shift"]) for e in entries))
    bands, columns = math.ceil(len(shifts) / COLUMNS), min(len(shifts), COLUMNS)
    key = {f"{label(e['method'])}, {_way(e)}": styles[e["method"]] for e in entries}
    note = "Strict protocol. Arrowheads: each model before the shift." if shifts else "Not run."
    figure = page(numbers, 0.9 + 2.9 * bands, note, key | {BEST_RULE: RULE_LINE})
    for (place, (task, shift)), (row, kind) in product(enumerate(shifts), enumerate(KINDS)):
        band, column = divmod(place, COLUMNS)
        axes = figure.add_subplot(2 * bands, columns, (2 * band + row) * columns + column + 1)
        counts = [0, *(count for which, count in numbers.amounts if which == kind)]
        for entry in numbers.all("recoveries", task=task, shift=shift):
            style, wanted = styles[entry["method"]], (_way(entry), kind)
            own = {r["count"]: r for r in entry["adapted"] if (r["way"], r["kind"]) == wanted}
            rates = [entry["shifted"], *(own[count]["success"] for count in sorted(own))]
            axes.plot(rates, "o-", ms=2.3, **style)
            axes.plot(len(counts) - 0.55, entry["before"], "<", ms=3.5, **style)
        test = {"experiment": "adapt", "shift": shift}
        rules = [numbers.cell(task, "strict", name, **test) for name in NO_MODEL]
        if any(rules):
            axes.axhline(max(cell["value"] for cell in rules if cell), zorder=0, **RULE_LINE)
        title = f"{label(task)}{numbers.mark(task)}\n{shift_label(numbers, task, shift, True)}"
        axes.set(ylim=(-3, 103), xlim=(-0.25, len(counts) - 0.4), xlabel=KINDS[kind])
        axes.set(title="" if row else title, ylabel="" if column else "Success (%)")
        axes.set_xticks(range(len(counts)), list(map(str, counts)))
        axes.tick_params(labelleft=not column)
    return figure
