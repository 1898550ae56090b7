"""Whether frames that a file gives as one episode follow on from each other."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dwm_extras.recordings.sketch import blurred

NEIGHBOURS = 3  # steps on each side
SUDDEN = 2  # times those steps, and nine in ten of all steps
MOST_LANES = 64
UNRELATED = 0.7  # of the usual distance between frames that are further apart
MARK = (
    "name the column that marks episodes as options.columns.episode, or add ep_len. If they are "
    "cut rightly, set options.allow=[jumps]"
)


def _distances(outlines: np.ndarray, rows: int) -> np.ndarray:
    return np.linalg.norm(outlines[rows:] - outlines[:-rows], axis=1)


def _sudden_rows(outlines: np.ndarray) -> np.ndarray:
    steps = _distances(outlines, 1)
    spread = np.linalg.norm(outlines - outlines.mean(0), axis=1).mean()
    around = np.delete(sliding_window_view(steps, 2 * NEIGHBOURS + 1), NEIGHBOURS, 1)
    usual = np.maximum(around.max(1), np.quantile(steps, 0.9))
    inner = steps[NEIGHBOURS:-NEIGHBOURS]
    return NEIGHBOURS + np.flatnonzero((inner > SUDDEN * usual) & (inner > spread))


def _lanes(outlines: np.ndarray) -> int:
    """How many environments seem to take turns, row by row."""
    apart = range(1, min(MOST_LANES, len(outlines) // 3) + 1)
    usual = {rows: np.median(_distances(outlines, rows)) for rows in apart}
    if usual[1] <= UNRELATED * np.median(list(usual.values())[1:]):
        return 1
    return next((rows for rows in apart if usual[rows] < usual[1] / 2), 1)


def _could_hide_a_reset(outlines: np.ndarray) -> bool:
    """Whether some step is as long as the distance between two frames that are drawn at random."""
    return bool(_distances(outlines, 1).max() > np.sqrt(2 * outlines.var(0).sum()))


def why_not_one_episode(frames: np.ndarray, first_row: int, is_unmarked: bool) -> str:
    """Or nothing. A file that `is_unmarked` has only its frames to show that it is one."""
    if len(frames) <= 2 * NEIGHBOURS + 1:
        return ""
    outlines = blurred(frames).reshape(len(frames), -1)
    for row in _sudden_rows(outlines):
        return f"the picture jumps after row {first_row + row}, as if another episode began; {MARK}"
    lanes = _lanes(outlines)
    if lanes > 1:
        return (
            f"its frames follow on from those {lanes} rows before, as if {lanes} environments took "
            "turns; store the arrays as (steps, environments, …). If there is one, set "
            "options.allow=[jumps]"
        )
    if is_unmarked and _could_hide_a_reset(outlines):
        return f"nothing marks where episodes end, nor do its frames; {MARK}"
    return ""
