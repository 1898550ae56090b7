"""Success against the amount of experience that a model was adapted with."""

import math
from itertools import product

from matplotlib.figure import Figure

from dwm.analysis.numbers import Entry
from dwm.analysis.validity import NO_MODEL
from dwm.core.names import label
from dwm.report.curves import line_styles
from dwm.report.style import BEST_RULE, RULE_LINE, page
from dwm.report.words import shift_label
from dwm_extras.analysis.numbers import ExtraNumbers

WAYS = ("auto", "world", "tune", "push")  # a method is drawn with the first of these that it ran
KINDS = {"clips": "Idle clips", "episodes": "Episodes"}
COLUMNS = 5


def _way(entry: Entry) -> str:
    ran = {result["way"] for result in entry["adapted"]}
    return next((way for way in WAYS if way in ran), "")


def adaptation(numbers: ExtraNumbers) -> Figure:
    entries, styles = numbers.all("recoveries"), line_styles(numbers)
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
