"""Success and the probes' R² against the length of training, for the paper's kind of model."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.vit import MODELS
from dwm.core.names import label
from dwm.report.style import BEST_RULE, GREY, PALETTE, RULE_LINE, page

COLOURS = {"lewm": PALETTE[0], "dwm": PALETTE[1], "same": PALETTE[3]}
SHIFTS = {"lewm": 1 / 1.09, "dwm": 1.0, "same": 1.09}  # along the axis, so that intervals part
MARKERS = ("o", "s", "^")  # of a task's quantities


def _success(axes: Axes, rungs: list[Entry], model: str) -> None:
    places = [SHIFTS[model] * rung["updates"] for rung in rungs]
    cells = [rung["success"][model] for rung in rungs]
    axes.plot(places, [cell["value"] for cell in cells], "o-", color=COLOURS[model], ms=3.5, lw=1)
    for x, cell in zip(places, cells, strict=True):
        axes.vlines(x, cell["low"], cell["high"], COLOURS[model], linewidth=0.8)


def _probes(axes: Axes, rungs: list[Entry], model: str) -> None:
    places = [SHIFTS[model] * rung["updates"] for rung in rungs]
    for quantity, marker in zip(rungs[0]["r2"][model], MARKERS, strict=False):
        values = [rung["r2"][model][quantity] for rung in rungs]
        axes.plot(places, values, marker=marker, color=COLOURS[model], ms=3, lw=0.8)
        if model == "lewm":
            axes.plot([], [], marker, color=GREY, ms=3, label=quantity)


def vit_figure(numbers: Numbers) -> Figure:
    drawn = [r for r in numbers.all("vit", protocol="strict", change="") if r["updates"]]
    tasks = [task for task in numbers.tasks if any(rung["task"] == task for rung in drawn)]
    key: dict[str, Any] = {MODELS[m]: {"color": c, "marker": "o"} for m, c in COLOURS.items()}
    note = (
        "Strict protocol. Each point is a training of its own length. Lines: 95% intervals over "
        "cases and training seeds. * rests on one training seed."
    )
    key[BEST_RULE] = RULE_LINE
    figure = page(numbers, 3.5, note if drawn else "The ViT was not run.", key)
    if not drawn:
        return figure

    lengths = [rung["updates"] for rung in drawn]
    panels = figure.subplots(2, len(tasks), sharex="col", sharey="row", squeeze=False)
    for task, (above, below) in zip(tasks, panels.T, strict=True):
        rungs = sorted((r for r in drawn if r["task"] == task), key=lambda r: r["updates"])
        for model in MODELS:
            own = [rung for rung in rungs if model in rung["success"]]
            if own:
                _success(above, own, model)
                _probes(below, own, model)
        if rungs[0]["rule"] is not None:
            above.axhline(rungs[0]["rule"], zorder=0, **RULE_LINE)
        above.set(title=label(task), xscale="log", ylim=(0, 100))
        names = [f"{r['updates']:,}{'*' if r['train_seeds'] == 1 else ''}" for r in rungs]
        below.set_xticks([rung["updates"] for rung in rungs], names)
        below.minorticks_off()
        below.set(xlabel="Updates", ylim=(-0.2, 1.05))
        below.set_xlim(min(lengths) / 1.5, 1.5 * max(lengths))
        if below.get_legend_handles_labels()[0]:
            below.legend(loc="center", handletextpad=0)
    panels[0, 0].set_ylabel("Success (%)")
    panels[1, 0].set_ylabel("Probe R²")
    return figure
