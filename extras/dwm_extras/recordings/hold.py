"""Which of an action's dimensions are targets for a position, and what doing nothing is then."""

import re
from typing import NamedTuple

import numpy as np

from dwm.core.errors import DwmError
from dwm.diagnostics.ridge import Ridge
from dwm_extras.recordings.catalogue import Block
from dwm_extras.recordings.survey import MOST_STATE, Survey, View

FOLLOWED = 0.5  # of a target's variance, at most, is that of its gap to the position
SPEED = re.compile(r"((?<![A-Za-z])q?v|(?<![A-Z])V)(?i:el(ocity)?)(?![a-z])|(?i:speed)")
AT_REST = 0.2  # of the rows, in which a speed is 0


class Hold(NamedTuple):
    by: str
    place: View  # where the thing that each dimension commands is, in the action's units
    targets: np.ndarray  # the dimensions that are held there
    kept: np.ndarray  # those that keep their last value; the rest are 0
    relative: np.ndarray  # the kept ones that move in small steps, whose change a model is given

    def at(self, block: Block, last_actions: np.ndarray) -> np.ndarray:
        others = np.where(self.kept, last_actions, 0)
        return np.where(self.targets, self.place(block), others).astype(np.float32)

    def by_dimension(self) -> list[str]:
        others = np.where(self.kept, "its last value", "0")
        return np.where(self.targets, "the position", others).tolist()

    def __str__(self) -> str:
        rules = {"its last value": self.kept, "0": ~self.targets & ~self.kept}
        parts = [f"hold the position, as read from {self.by}"] if self.targets.any() else []
        if self.relative.any() and not parts:
            parts, rules = ["hold the last target"], {"0": rules["0"]}
        for rule, which in rules.items():
            if which.any():
                parts.append(f"{rule} in dimension {', '.join(map(str, np.flatnonzero(which)))}")
        return "; ".join(parts)


def _speeds(survey: Survey) -> np.ndarray:
    """A state may follow a speed too. It is called one, or it goes both ways and rests at 0.

    Only rests between two moves count, since a target may wait at a home of 0.
    """
    episodes = [table["actions"] for table in survey.tables]
    rests = np.sum([[(np.trim_zeros(row) == 0).sum() for row in own.T] for own in episodes], 0)
    actions = survey.joined_tables["actions"]
    found = (rests > AT_REST * len(actions)) & (actions.min(0) < 0) & (actions.max(0) > 0)
    names = survey.recording.names.get(survey.recording.action or "", [])
    if len(names) == len(found):
        found |= [bool(SPEED.search(name)) for name in names]
    return found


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
    """Beside targets, a switch keeps its value, and so does what is never near 0. So does all that
    `moves` do not show to be a step, where most are targets.

    A target that moves in small steps keeps its value too. A real joint rests some way from its
    target, under its weight or against what it grips, so to command its place would move it.
    """
    speeds, smooth = _speeds(survey), survey.in_small_steps
    targets = targets & ~speeds
    if not targets.any():
        return None
    is_step = np.abs(_correlations(survey.actions[survey.t], moves)).max(1) > 0.7
    mostly = targets[survey.varies].mean() >= 0.5
    actions = survey.joined_tables["actions"]
    never_zero = np.abs(actions).min(0) > actions.std(0) / 2
    kept = np.where(
        targets, smooth, ~speeds & (never_zero | (~is_step & (survey.bounds.switch | mostly)))
    )
    return Hold(by, place, targets & ~kept, kept, relative=kept & smooth)


def _followed(survey: Survey, places: np.ndarray) -> np.ndarray:
    """Whether one of these numbers of the state stays near each dimension, but for an offset.

    That shows a target in small steps, whose pull in one row is lost in a real joint's friction.
    """
    whole = survey.joined_tables
    actions, states = whole["actions"].astype(float), whole["states"][:, places].astype(float)
    together = (actions - actions.mean(0)).T @ states / len(actions)
    gaps = actions.var(0)[:, None] + states.var(0) - 2 * together  # their variances
    return gaps.min(1, initial=np.inf) < FOLLOWED * actions.var(0)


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
    targets = (pulls.max(1) > 0) | (survey.in_small_steps & _followed(survey, places))
    return _hold(survey, by, lambda block: block["states"][:, order], targets, moved)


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


def _from_stillness(survey: Survey) -> Hold | None:
    """Where the picture rests, a target stops changing, but a speed or a step is 0."""
    x, t = survey.views[1](survey.all), survey.t
    motion = np.square(x[t + 1] - x[t - 1]).sum(1)
    rests = motion <= np.quantile(motion, 0.25)
    smooth = survey.varies & survey.in_small_steps
    action = survey.actions[t]
    steps = (action - survey.actions[t - 1])[:, smooth] / survey.taken[:, smooth].std(0)
    change = np.square(steps).sum(1)
    if np.median(change[rests]) >= 0.75 * np.median(change[motion >= np.quantile(motion, 0.75)]):
        return None
    stays = np.square(action[rests]).mean(0) > np.square(action).mean(0) / 2
    targets = smooth & stays
    if targets[survey.varies].mean() < 0.5:
        return None
    return _hold(survey, "the frames", lambda block: block["actions"], targets, x[t + 1] - x[t])


def find_hold(survey: Survey, asked: bool = False) -> Hold | None:
    """If it is `asked` for, or if some of the action's dimensions are targets for a position."""
    hold = _from_state(survey) if survey.telling else None
    smooth = survey.in_small_steps
    if asked and hold is None and survey.all["states"].shape == survey.actions.shape:
        by = repr(survey.recording.state)
        return Hold(by, lambda block: block["states"], ~smooth, smooth, smooth)
    if asked and hold is None and smooth.all():
        return Hold("", lambda block: block["actions"], ~smooth, smooth, smooth)
    for view in survey.views if survey.telling else ():
        hold = hold or _from_frames(survey, view)
    if hold is None and survey.telling:
        hold = _from_stillness(survey)
    if asked and hold is None:
        raise DwmError(
            "options.null_action is hold, but the frames do not show where the actions aim; "
            "name the position as options.columns.state, with as many numbers as an action"
        )
    return hold


def hold_switches(survey: Survey) -> Hold | None:
    """Beside steps, a gripper stays as it is."""
    kept = survey.bounds.switch & survey.in_small_steps  # or is constant
    if not (kept & np.greater(survey.bounds.step, 0)).any():
        return None
    none = np.zeros_like(kept)
    return Hold("", lambda block: block["actions"], none, kept, none)
