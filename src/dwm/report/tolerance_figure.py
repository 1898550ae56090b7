"""Each task's success against the tolerance, with the controls."""

import math

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dwm.analysis.numbers import Numbers
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label
from dwm.report.bars import colour_of
from dwm.report.style import WIDTH, footnote

COLUMNS = 3
MARKS = {"strict": ("#dddddd", 3.0), "paper": ("#7755aa", 0.6)}  # colour and width


def tolerance_figure(numbers: Numbers) -> Figure:
    curves = numbers.all("tolerance")
    rows = max(1, math.ceil(len(curves) / COLUMNS))
    figure = Figure((WIDTH, 0.8 + 1.55 * rows), layout="constrained")
    if not curves:
        figure.text(0.5, 0.5, "This run has no planning.", ha="center")
        return figure

    styles = {
        method: {"color": colour_of(numbers, method), "linewidth": 1.5}
        for method in numbers.players
    } | {control: style | {"linewidth": 0.8} for control, style in SHOWN_CONTROLS.items()}
    for place, curve in enumerate(curves):
        task, tolerances = curve["task"], curve["tolerances"]
        axes = figure.add_subplot(rows, min(len(curves), COLUMNS), place + 1)
        for protocol, (colour, width) in MARKS.items():
            used = numbers.params["tasks"][task][protocol]["tolerance"]
            axes.axvline(used, color=colour, linewidth=width, zorder=0)
        for method, success in curve["success"].items():
            axes.plot(tolerances, success, **styles[method])
        axes.set(xscale="log", xlim=(tolerances[0], tolerances[-1]), ylim=(-2, 102))
        axes.set_xticks(tolerances[::16], [f"{t:g}" for t in tolerances[::16]])
        axes.minorticks_off()
        unit = numbers.study["tasks"][task]["unit"]
        axes.set_title(f"{label(task)}{numbers.mark(task)} ({unit})")
        axes.set_ylabel("Success (%)" * (place % COLUMNS == 0))
    handles = [Line2D([], [], label=label(name), **style) for name, style in styles.items()]
    handles += [
        Line2D([], [], color=colour, linewidth=width, label=f"{protocol} tolerance")
        for protocol, (colour, width) in MARKS.items()
    ]
    figure.legend(
        handles=handles, loc="outside upper center", ncols=5, frameon=False, columnspacing=1
    )
    footnote(
        figure,
        "The strict protocol's episodes, of all training seeds. Its cases are those that idling, "
        "and on PushT some reflexes, fail at its own tolerance. PushT's distance counts a "
        f"degree as a pixel. {numbers.scale_note}",
    )
    return figure
