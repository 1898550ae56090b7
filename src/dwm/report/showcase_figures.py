"""Figure 1 and the action sweep, from what the `showcase` job drew and measured."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image

from dwm.analysis import reference as paper
from dwm.analysis.numbers import Numbers
from dwm.core.files import read_json
from dwm.core.names import label
from dwm.core.records import verified
from dwm.core.settings import STRIDE
from dwm.report.bars import PALETTE
from dwm.report.style import WIDTH, footnote

ROW_NAMES = {"null": "Nobody acts", "truth": "With actions"}


def figure1(numbers: Numbers, folder: Path) -> Figure:
    verified(folder)
    shown, sheet = (
        read_json(folder / "showcase.json", "showcase"),
        np.array(Image.open(folder / "frames.png")),
    )
    task, rows = shown["task"], np.split(sheet, len(shown["rows"]))
    columns = sheet.shape[1] // len(rows[0])
    figure = Figure((WIDTH, 0.6 + 1.08 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), columns)
    for name, strip, row in zip(shown["rows"], rows, grid, strict=True):
        for axes, frame in zip(row, np.split(strip, columns, 1), strict=True):
            axes.imshow(frame, interpolation="lanczos")
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set_visible(False)
        expects = f"{label(name)}{numbers.mark(task, name)}\nexpects"
        row[0].set_ylabel(ROW_NAMES.get(name, expects).replace(" ", "\n"), fontsize=10)
    for column, axes in enumerate(grid[0]):
        axes.set_title(
            f"step {column * numbers.params['model'].get('stride', STRIDE)}", fontsize=10
        )
    gravity = numbers.study["tasks"][task]["component"]["options"].get("gravity")
    if task == paper.OOD_TASK and any(gravity):
        direction = 0.22 * np.array(gravity) / np.hypot(*gravity)
        axes, side = grid[0, 0], len(rows[0])
        axes.arrow(
            *(0.72 * side,) * 2,
            *(side * direction),
            width=0.6,
            head_width=7,
            color="black",
            length_includes_head=True,
        )
        axes.annotate("gravity", side * np.array([0.68, 0.72]), ha="right", va="center")
    chosen = "the longest"
    if count := shown.get("candidates"):
        chosen = (
            f"of the first {count}, the one whose actions change the outcome by the median amount"
        )
    drawn = "the poses of the encodings nearest to" if shown.get("probed") else "decoded from"
    drawn = "the training frames nearest to" if shown.get("nearest") else drawn
    footnote(
        figure,
        f"{label(task)}, held-out episode {shown['episode']}: {chosen}. Expected frames are "
        f"{drawn} the latents. {numbers.scale_note}",
    )
    return figure


def sweep_figure(numbers: Numbers, folder: Path) -> Figure:
    shown = read_json(folder / "showcase.json", "showcase")
    figure = Figure((WIDTH, 2.3 if "sweep" in shown else 0.6), layout="constrained")
    if "sweep" not in shown:
        figure.text(0.5, 0.5, "This run has no world head to sweep, or no simulator.", ha="center")
        return figure
    plane, bars = figure.subplots(1, 2, width_ratios=[1.7, 1])
    points = {name: np.array(xy) for name, xy in shown["sweep"]["points"].items()}
    colours = colormaps["viridis"](np.linspace(0, 1, len(points["z_world"])))
    for name, marker in (("true next z", "o"), ("ẑ", "x"), ("z_world", "s")):
        plane.scatter(*points[name].T, c=colours, marker=marker, s=12, lw=0.8, label=name)
    null = "true null future"
    plane.scatter(*points[null].T, c="#d55e00", marker="*", s=70, label=null)
    plane.scatter(0, 0, c="black", marker="+", s=50, lw=1, label="now")
    plane.set(title="Next latents, coloured by the action's direction", xticks=[], yticks=[])
    plane.set(aspect="equal", adjustable="datalim")
    plane.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0.1)
    distances = shown["sweep"]["distances"]
    names = [name.replace(" at the ", ",\n") for name in distances]
    bars.bar_label(
        bars.barh(names, list(distances.values()), color=PALETTE[1]), fmt="%.3g", padding=2
    )
    bars.set(title="Distance from the null future", xticks=[], xmargin=0.25)
    task = shown["task"]
    footnote(
        figure,
        f"DWM{numbers.mark(task, 'dwm')} on {label(task)}, one history. The plane is that in "
        f"which the true outcomes differ most; distances are in all dimensions. "
        f"{numbers.scale_note}",
    )
    return figure
