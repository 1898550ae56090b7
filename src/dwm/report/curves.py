"""Each term of the loss, over a training."""

from itertools import product
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from dwm.analysis.numbers import Numbers
from dwm.core.names import label
from dwm.report.style import colour_of, page

TERMS = {"pred": ("-", "prediction"), "wc": ("--", "contrastive"), "orth": (":", "orthogonality")}
MOST_TASKS = 4


def line_styles(numbers: Numbers) -> dict[str, Any]:
    return {name: {"color": colour_of(numbers, name), "lw": 1.2} for name in numbers.players}


def training(numbers: Numbers) -> Figure:
    styles, tasks = line_styles(numbers), (numbers.w_tasks or numbers.tasks)[:MOST_TASKS]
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
