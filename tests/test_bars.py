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
    numbers.players = (2 * numbers.methods)[:count]
    with matplotlib.rc_context(STYLE):
        figure = figure3(numbers, "strict")
        figure.draw_without_rendering()
    for axes in figure.axes:
        boxes = [text.get_window_extent() for text in axes.texts]
        assert len(boxes) == 3 * count
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
