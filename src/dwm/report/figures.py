"""The `figures` stage: Figures 1 to 4, the strict twins of the last two, and the study's own."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.text import Text

from dwm.analysis.numbers import Numbers, dagger_note
from dwm.core.files import atomic_folder
from dwm.core.layout import FIGURES, SHOWCASE
from dwm.core.names import PROTOCOLS
from dwm.core.processes import map_on_all_cores
from dwm.report import curves, showcase_figures
from dwm.report.bars import figure3, figure4
from dwm.report.cost_figure import cost_figure
from dwm.report.diagram import figure2
from dwm.report.style import STYLE, set_note
from dwm.report.vit_figure import vit_figure

DPI = 200


def _settle(figure: Figure) -> None:
    """Fix the layout at rounded positions, so that the solver's last bits cannot reach the file."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for axes in figure.axes:
        left, bottom, width, height = np.round(axes.get_position(original=True).bounds, 4)
        axes.set_position((left, bottom, width, height))


def papers_figures(root: Path, numbers: Numbers) -> dict[str, Figure]:
    figures = {}
    for protocol, suffix in zip(PROTOCOLS, ("", "_strict"), strict=True):
        figures[f"figure3{suffix}"] = figure3(numbers, protocol)
        figures[f"figure4{suffix}"] = figure4(numbers, protocol)
    if (root / SHOWCASE).exists():  # which a folder of records alone lacks
        figures |= {"figure2": figure2(), "curves": curves.training(numbers)}
        figures |= {"vit": vit_figure(numbers), "costs": cost_figure(numbers)}
        figures |= showcase_figures.figures(numbers, root / SHOWCASE)
    return figures


def _save(folder: Path, records: str, named: tuple[str, Figure]) -> None:
    name, figure = named
    note = dagger_note(text.get_text() for text in figure.findobj(Text))
    if note and "†" not in figure.get_supxlabel():  # which may have its own
        set_note(figure, figure.get_supxlabel() + note)
    _settle(figure)
    metadata = {"CreationDate": None, "Subject": records}
    figure.savefig(folder / f"{name}.pdf", dpi=DPI, metadata=metadata)
    figure.savefig(folder / f"{name}.png", dpi=DPI)


def write_figures(
    root: Path, numbers: Numbers, draw: Callable[[], dict[str, Figure]], names: Iterable[str]
) -> None:
    """Earlier figures of these `names` go. Other files in their folder are left as they are."""
    ours = [f"{name}.{suffix}" for name in names for suffix in ("pdf", "png")]
    with matplotlib.rc_context(), atomic_folder(root / "figures", ours) as draft:
        matplotlib.rcdefaults()  # a user's matplotlibrc must not change the bytes
        sns.set_style("ticks")
        matplotlib.rcParams.update(STYLE)
        save = partial(_save, draft, numbers.content["records"])
        list(map_on_all_cores(save, list(draw().items()), 1))


def write_papers_figures(root: Path, numbers: Numbers) -> None:
    write_figures(root, numbers, partial(papers_figures, root, numbers), FIGURES)
