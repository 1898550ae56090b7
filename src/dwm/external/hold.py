"""Which of an action's dimensions are targets for a position, and what doing nothing is then."""

from typing import NamedTuple

import numpy as np

from dwm.core.errors import DwmError
from dwm.diagnostics.ridge import Ridge
from dwm.external.catalogue import Block
from dwm.external.survey import MOST_STATE, Survey, View


class Hold(NamedTuple):
    by: str
    place: View  # where the thing that each dimension commands is, in the action's units
    targets: np.ndarray  # the dimensions that are held there
    kept: np.ndarray  # those that keep their last value, as a gripper's switch does; the rest are 0

    def at(self, block: Block, last_actions: np.ndarray) -> np.ndarray:
        others = np.where(self.kept, last_actions, 0)
        return np.where(self.targets, self.place(block), others).astype(np.float32)

    def __str__(self) -> str:
        text = f"hold the position, as read from {self.by}"
        for rule, which in (("its last value", self.kept), ("0", ~self.targets & ~self.kept)):
            if which.any():
                text += f"; {rule} in dimension {', '.join(map(str, np.flatnonzero(which)))}"
        return text


def _correlations(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of each column of `a` with each of `b`; 0 where one is constant."""
    a, b = ((x - x.mean(0)) / (x.std(0) + 1e-12) for x in (a, b))
    return a.T @ b / len(a)


def _pull(action: np.ndarray, place: np.ndarray, moved: np.ndarray) -> float:
    """How well a place moves toward the action; 0 if it moves by it, or has other units."""
    gap = action - place
    toward, by = _correlations(np.c_[gap, action], moved[:, None]).ravel()
    if toward <= max(by, 0.3):
        return 0
    drawn, resisted, _ = np.linalg.lstsq(np.c_[action, -place, np.ones(len(gap))], moved)[0]
    # One step goes some of the way there and not beyond.
    return toward if 0.02 < drawn < 1.5 and 2 / 3 * resisted < drawn < 3 / 2 * resisted else 0


def _hold(
    survey: Survey, by: str, place: View, targets: np.ndarray, moves: np.ndarray
) -> Hold | None:
    """Beside targets, a switch keeps its value. So does all that `moves` do not show to be a
    step, where most are targets."""
    if not targets.any():
        return None
    is_switch = np.array([len(np.unique(values)) <= 2 for values in survey.taken.T])
    is_step = np.abs(_correlations(survey.actions[survey.t], moves)).max(1) > 0.7
    mostly = targets[survey.varies].mean() >= 0.5
    return Hold(by, place, targets, ~targets & ~is_step & (is_switch | mostly))


def _from_state(survey: Survey) -> Hold | None:
    states, t = survey.all["states"][:, :MOST_STATE].astype(float), survey.t
    if not states.size:
        return None
    action, moved = survey.actions[t], states[t + 1] - states[t]
    # A speed moves toward a force too, but to keep it is not to do nothing.
    of_others = np.abs(_correlations(states[t + 1], moved)) * (1 - np.eye(states.shape[1]))
    places = np.flatnonzero(of_others.max(1) < 0.9)
    pulls = np.zeros((action.shape[1], states.shape[1]))
    for i in np.flatnonzero(survey.varies):
        pulls[i, places] = [_pull(action[:, i], states[t, j], moved[:, j]) for j in places]
    order = pulls.argmax(1)
    by = repr(survey.recording.state)
    return _hold(survey, by, lambda block: block["states"][:, order], pulls.max(1) > 0, moved)


def _from_frames(survey: Survey, view: View) -> Hold | None:
    """The place is the action that goes with no step from a frame."""
    x, t = view(survey.all), survey.t
    action, step = survey.actions[t], x[t + 1] - x[t]
    fit = Ridge(np.hstack([x[t], step]), action, validated=True)

    def place(block: Block) -> np.ndarray:
        seen = view(block)
        return fit(np.hstack([seen, np.zeros_like(seen)]))

    error, without_place = (
        np.square(guess - action).mean(0) / (action.var(0) + 1e-12)
        for guess in (fit.held_out, Ridge(step, action, validated=True).held_out)
    )
    needs_place = (error < 0.2) & (error < without_place / 2) & (error < without_place - 0.03)
    places = place(survey.all)
    pulls = map(_pull, action.T, places[t].T, (places[t + 1] - places[t]).T)
    targets = survey.varies & needs_place & (np.array(list(pulls)) > 0)
    if targets[survey.varies].mean() < 0.5:
        return None
    return _hold(survey, "the frames", place, targets, step)


def find_hold(survey: Survey, asked: bool = False) -> Hold | None:
    """If it is `asked` for, or if some of the action's dimensions are targets for a position."""
    hold = _from_state(survey) if survey.telling else None
    if asked and hold is None and survey.all["states"].shape == survey.actions.shape:
        every = np.ones(survey.actions.shape[1], bool)
        return Hold(repr(survey.recording.state), lambda block: block["states"], every, ~every)
    for view in survey.views if survey.telling else ():
        hold = hold or _from_frames(survey, view)
    if asked and hold is None:
        raise DwmError(
            "options.null_action is hold, but the frames do not show where the actions aim; "
            "name the position as options.columns.state, with as many numbers as an action"
        )
    return hold
