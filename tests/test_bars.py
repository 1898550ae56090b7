"""Figure 3 stays legible as methods and agents join it."""

from itertools import combinations

import matplotlib
import pytest
from helpers import ROOT

from dwm.analysis.numbers import Numbers
from dwm.report.bars import figure3
from dwm.report.style import STYLE


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_the_values_above_the_bars_do_not_overlap(count):
    numbers = Numbers(ROOT)
    others = [f"agent{i}" for i in range(count - 2)]
    cells = numbers.all("cells", method="dwm", experiment="main")
    numbers.content["cells"] += [cell | {"method": name} for name in others for cell in cells]
    numbers.players = ["lewm", "dwm", *others]
    with matplotlib.rc_context(STYLE):
        figure = figure3(numbers, "strict")
        figure.draw_without_rendering()
    for axes, values in zip(figure.axes, (2, 3 * count, 3 * count), strict=True):
        boxes = [text.get_window_extent() for text in axes.texts]
        assert len(boxes) == values
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
