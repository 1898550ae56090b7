"""Figure 1, the tasks and the action sweep, from what the `showcase` job drew and measured."""

from pathlib import Path

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from PIL import Image

from dwm.analysis import reference as paper
from dwm.analysis.numbers import Entry, Numbers
from dwm.core.files import read_json
from dwm.core.names import label
from dwm.core.records import verified
from dwm.core.settings import STRIDE
from dwm.report.style import PALETTE, page, set_note

ROW_NAMES = {"null": "Nobody\nacts", "truth": "With\nactions"}


def _strips(path: Path, count: int) -> list[np.ndarray]:
    """The rows of a picture of frames."""
    return np.split(np.array(Image.open(path)), count)


def _sheet(
    figure: Figure, strips: list[np.ndarray], rows: list[str], titles: list[str], size: float
) -> None:
    grid = figure.subplots(len(rows), len(titles), squeeze=False)
    for name, strip, row in zip(rows, strips, grid, strict=True):
        row[0].set_ylabel(name, fontsize=size)
        for axes, frame, title in zip(row, np.split(strip, len(titles), 1), titles, strict=True):
            axes.imshow(frame, interpolation="lanczos")
            axes.set(xticks=[], yticks=[])
            axes.set_title(title if name == rows[0] else "", fontsize=size)
            axes.spines[:].set_visible(False)


def _episode(numbers: Numbers, shown: Entry, path: Path, count: int, note: str) -> Figure:
    """The first `count` rows of the showcase's episode."""
    task, strips = shown["task"], _strips(path, len(shown["rows"]))[:count]
    rows = [ROW_NAMES.get(m, f"{label(m)}{numbers.mark(task, m)}\nexpects") for m in shown["rows"]]
    (side, width, _), stride = strips[0].shape, numbers.params["model"].get("stride", STRIDE)
    figure = page(numbers, 0.6 + 1.08 * len(strips), note)
    _sheet(figure, strips, rows[:count], [f"step {i * stride}" for i in range(width // side)], 10)
    gravity = numbers.study["tasks"][task]["component"]["options"].get("gravity")
    if task == paper.OOD_TASK and any(gravity):
        x, y = 0.22 * side * np.array(gravity) / np.hypot(*gravity)
        figure.axes[0].arrow(0.7 * side, 0.7 * side, x, y, width=0.6, head_width=7, color="black")
        figure.axes[0].annotate("gravity", (0.66 * side, 0.7 * side), ha="right", va="center")
    return figure


def _figure1(numbers: Numbers, shown: Entry, path: Path) -> Figure:
    chosen = "the longest"
    if count := shown.get("candidates"):
        chosen = f"of the first {count}, that whose actions change the outcome by the median amount"
    drawn = "training frames" if shown.get("nearest") else "poses of the encodings"
    note = (
        f"{label(shown['task'])}, held-out episode {shown['episode']}: {chosen}. "
        f"Expected frames are the {drawn} nearest to the latents."
    )
    return _episode(numbers, shown, path, len(shown["rows"]), note)


def _world_effect(numbers: Numbers, shown: Entry, path: Path) -> Figure:
    """What really happens, with no model's rows."""
    count = sum(name in ROW_NAMES for name in shown["rows"])
    figure = _episode(numbers, shown, path, count, "")
    set_note(figure, f"{label(shown['task'])}. Green marks where the actions lead in the end.")
    return figure


def _tasks(numbers: Numbers, shown: Entry, path: Path) -> Figure:
    names = [label(name) for name in shown.get("tasks", ())]
    figure = page(numbers, 2.15, "Nobody acts." if names else "No task is drawn from its states.")
    if names:
        _sheet(figure, _strips(path, 2), ["step 0", f"step {shown['idle_steps']}"], names, 7.5)
    return figure


def _sweep(numbers: Numbers, shown: Entry) -> Figure:
    if "sweep" not in shown:
        return page(numbers, 0.6, "This run has no world head to sweep, or no simulator.")
    note = (
        f"DWM{numbers.mark(shown['task'], 'dwm')} on {label(shown['task'])}, one history. The "
        "plane is that in which the true outcomes differ most; distances are in all dimensions."
    )
    figure = page(numbers, 2.1, note)
    plane, bars = figure.subplots(1, 2, width_ratios=[1.7, 1])
    points = {name: np.array(xy) for name, xy in shown["sweep"]["points"].items()}
    scale = ScalarMappable(Normalize(0, 360), "viridis")
    colours = scale.to_rgba(np.linspace(0, 360, len(points["z_world"]), endpoint=False))
    for name, marker in (("true next z", "o"), ("ẑ", "x"), ("z_world", "s")):
        plane.scatter(*points[name].T, c=colours, marker=marker, s=12, lw=0.8, label=name)
    null = "true null future"
    plane.scatter(*points[null].T, c="#d55e00", marker="*", s=70, label=null)
    plane.scatter(0, 0, c="black", marker="+", s=50, lw=1, label="now")
    key = figure.colorbar(scale, ax=plane, location="left", ticks=range(0, 361, 90), pad=0.02)
    key.set_label("The action's direction (°)")
    plane.set(title="Next latents", xticks=[], yticks=[])
    plane.set(aspect="equal", adjustable="datalim")
    plane.legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0.1)
    distances = shown["sweep"]["distances"]
    names = [name.replace(" at the ", ",\n") for name in distances]
    bars.bar_label(
        bars.barh(names, list(distances.values()), color=PALETTE[1]), fmt="%.3g", padding=2
    )
    bars.set(title="From the null future", xticks=[], xmargin=0.25)
    return figure


def figures(numbers: Numbers, folder: Path) -> dict[str, Figure]:
    verified(folder)
    shown = read_json(folder / "showcase.json", "showcase")
    return {
        "figure1": _figure1(numbers, shown, folder / "frames.png"),
        "world_effect": _world_effect(numbers, shown, folder / "frames.png"),
        "tasks": _tasks(numbers, shown, folder / "tasks.png"),
        "sweep": _sweep(numbers, shown),
    }
