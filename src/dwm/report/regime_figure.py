"""DWM − LeWM against the latent's size, and in the other regimes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.regimes import LATENT
from dwm.core.controls import GREY
from dwm.report.style import PALETTE, page
from dwm.report.words import regime_label

COLOURS = [PALETTE[i] for i in (2, 3, 5, 7, 6, 4)]
MARGIN = 15  # points beyond the seeds' gains; two seeds can give an interval of hundreds


def _draw(axes: Axes, x: float, regime: Entry, colour: tuple[float, float, float]) -> None:
    gain = regime["gain"]
    if gain["low"] is not None:
        axes.vlines(x, gain["low"], gain["high"], colour, linewidth=1)
    axes.plot([x] * len(regime["by_seed"]), regime["by_seed"], "_", color="black", zorder=3)
    axes.plot(x, gain["value"], "o", color=colour, markersize=4.5)


def regime_figure(numbers: Numbers) -> Figure:
    regimes = numbers.all("regimes")
    tasks = list(dict.fromkeys(r["task"] for r in regimes))
    colours = {task: COLOURS[i % len(COLOURS)] for i, task in enumerate(tasks)}
    note = (
        "Strict protocol. Lines: 95% intervals over cases and training seeds, which may run off "
        "the axes. Black ticks: each seed's gain. * rests on one training seed."
    )
    key = {task: {"color": colour, "marker": "o", "ms": 4.5} for task, colour in colours.items()}
    figure = page(numbers, 2.4, note if regimes else "No W task has both methods.", key)
    by_size = [r for r in regimes if set(r["changes"]) <= {LATENT}]
    others = sorted((r for r in regimes if r not in by_size), key=lambda r: r["name"].lower())
    if not regimes:
        return figure

    row = figure.subplots(1, 1 + bool(others), sharey=True, squeeze=False)[0]
    sizes = sorted({r["latent"] for r in by_size})
    for i, task in enumerate(tasks):
        own = sorted((r for r in by_size if r["task"] == task), key=lambda r: r["latent"])
        places = [r["latent"] * 1.15 ** (i - (len(tasks) - 1) / 2) for r in own]
        gains = [r["gain"]["value"] for r in own]
        row[0].plot(places, gains, "o-", color=colours[task], markersize=4.5)
        for x, regime in zip(places, own, strict=True):
            _draw(row[0], x, regime, colours[task])
    row[0].set_xscale("log")
    row[0].set_xticks(sizes, list(map(str, sizes)))
    row[0].minorticks_off()
    row[0].set(title="The latent's size", xlabel="Dimensions", ylabel="DWM − LeWM (points)")
    for x, regime in enumerate(others):
        _draw(row[1], x, regime, colours[regime["task"]])
    if others:
        names = [regime_label(numbers, r).replace(" ", "\n", 1) for r in others]
        row[1].set_xticks(range(len(others)), names)
        row[1].set(title="Other changes to the main study", xlim=(-0.6, len(others) - 0.4))
    for axes in row:
        axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    seeds = [0, *(gain for r in regimes for gain in r["by_seed"])]
    row[0].set_ylim(min(seeds) - MARGIN, max(seeds) + MARGIN)
    return figure
