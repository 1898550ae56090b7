"""Whether frames that a file gives as one episode follow on from each other."""

import numpy as np

from dwm.core.errors import DwmError
from dwm.external.catalogue import Stretch
from dwm.external.sketch import blurred

NEIGHBOURS = 3  # steps on each side
SUDDEN = 2  # times those steps, and nine in ten of all steps
MOST_LANES = 64
MARK = (
    "name the column that marks its episodes as options.columns.episode, or add ep_len. If they "
    "are cut rightly, set options.allow=[jumps]"
)


def check_is_one_episode(frames: np.ndarray, piece: Stretch, is_unmarked: bool) -> None:
    """A file that `is_unmarked` has nothing but its frames to show that it is one."""
    if len(frames) <= 2 * NEIGHBOURS + 1:
        return
    outlines = blurred(frames).reshape(len(frames), -1)

    def distances(rows: int) -> np.ndarray:
        return np.linalg.norm(outlines[rows:] - outlines[:-rows], axis=1)

    steps = distances(1)
    far = np.linalg.norm(outlines - outlines.mean(0), axis=1).mean()
    around = np.lib.stride_tricks.sliding_window_view(np.pad(steps, NEIGHBOURS), 2 * NEIGHBOURS + 1)
    usual = np.maximum(np.delete(around, NEIGHBOURS, 1).max(1), np.quantile(steps, 0.9))
    for row in np.flatnonzero((steps > SUDDEN * usual) & (steps > far)):
        raise DwmError(
            f"the picture jumps after row {piece.first + row} of episode {piece.episode}, as if "
            f"another began; {MARK}"
        )
    if np.median(steps) <= far / 2:
        return
    for lanes in range(2, min(MOST_LANES, len(frames) // 4) + 1):
        if np.median(distances(lanes)) < np.median(steps) / 2:
            raise DwmError(
                f"its frames follow on from those {lanes} rows before, as if {lanes} environments "
                "took turns; store its arrays as (steps, environments, …). If it has one, set "
                "options.allow=[jumps]"
            )
    if is_unmarked and np.median(steps) > far:
        raise DwmError(f"nothing marks where episodes end, and its frames do not show it; {MARK}")
