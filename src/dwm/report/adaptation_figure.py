"""Success under each shift, against the amount of experience."""

from itertools import product

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dwm.analysis.numbers import Numbers
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label
from dwm.report.bars import colour_of
from dwm.report.study_tables import shift_label
from dwm.report.style import WIDTH, footnote

WAYS = {"auto": ("-", "o"), "tune": ("-.", "D"), "push": ("--", "s"), "world": (":", "^")}
KINDS = {"clips": "Idle clips", "episodes": "Episodes"}
COLUMNS = 5


def _panel(axes: Axes, numbers: Numbers, task: str, shift: str, kind: str) -> None:
    counts = [0, *sorted(numbers.params["study"]["adapt"][kind])]
    for entry in numbers.all("recoveries", task=task, shift=shift):
        colour = colour_of(numbers, entry["method"])
        axes.plot(len(counts) - 0.55, entry["before"], "<", color=colour, markersize=3.5)
        for way, (dashes, marker) in WAYS.items():
            own = [r for r in entry["adapted"] if (r["way"], r["kind"]) == (way, kind)]
            rates = [
                entry["shifted"],
                *(r["success"] for r in sorted(own, key=lambda r: r["count"])),
            ]
            if own:
                axes.plot(rates, ls=dashes, marker=marker, color=colour, markersize=2.3, lw=0.9)
    for control in ("random", "reflex", "blind", "simulator"):
        if cell := numbers.cell(task, "strict", control, experiment="adapt", shift=shift):
            axes.axhline(
                cell["value"], linewidth=0.5, alpha=0.7, zorder=0, **SHOWN_CONTROLS[control]
            )
    axes.set(ylim=(-3, 103), xlim=(-0.25, len(counts) - 0.4), xlabel=KINDS[kind])
    axes.set_xticks(range(len(counts)), list(map(str, counts)))


def adaptation_figure(numbers: Numbers) -> Figure:
    shifts = list(dict.fromkeys((e["task"], e["shift"]) for e in numbers.all("recoveries")))
    bands, columns = max(1, -(-len(shifts) // COLUMNS)), min(len(shifts), COLUMNS)
    figure = Figure((WIDTH, 0.9 + 3.1 * bands * bool(shifts)), layout="constrained")
    if not shifts:
        figure.text(0.5, 0.5, "This run has no adaptation.", ha="center")
        return figure
    for (place, (task, shift)), (row, kind) in product(enumerate(shifts), enumerate(KINDS)):
        band, column = divmod(place, COLUMNS)
        axes = figure.add_subplot(2 * bands, columns, (2 * band + row) * columns + column + 1)
        _panel(axes, numbers, task, shift, kind)
        axes.tick_params(labelleft=not column)
        axes.set_ylabel("" if column else "Success (%)")
        if not row:
            name = shift_label(numbers, task, shift, named=True)
            axes.set_title(f"{label(task)}{numbers.mark(task)}\n{name}", fontsize=8)
    ways = {run["way"] for entry in numbers.all("recoveries") for run in entry["adapted"]}
    handles = [
        Line2D([], [], color=colour_of(numbers, m), label=label(m)) for m in numbers.methods
    ] + [
        Line2D([], [], color="gray", ls=dashes, marker=marker, markersize=3, lw=0.9, label=way)
        for way, (dashes, marker) in WAYS.items()
        if way in ways and len(ways) > 1
    ]
    figure.legend(handles=handles, loc="outside upper center", ncols=7, frameon=False)
    footnote(
        figure,
        f"Strict protocol, {numbers.params['study']['adapt']['cases']} cases. "
        "Arrowheads: each model before the shift. Thin lines: the controls under it, "
        "dashed for random (grey) and reflex (red), solid for simulator (grey) and blind (red). "
        f"{numbers.scale_note}",
    )
    return figure
