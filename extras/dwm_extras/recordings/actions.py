"""Checks that a recording's actions are amounts, of one kind, and in step with its frames."""

from itertools import pairwise

import numpy as np

from dwm.core.errors import DwmError
from dwm_extras.recordings.hold import find_hold
from dwm_extras.recordings.recording import Recording
from dwm_extras.recordings.survey import MOSTLY, Survey

MOST_CHOICES = 32
UNLIKE = 8  # times as large
IDLE = 0.25  # of the median episode's motion in the picture
ADVICE = "train on them apart, or set options.allow=[unlike_actions]"


def _choices(values: np.ndarray) -> int:
    """How many values there are, if they could be the numbers of choices; or else 0."""
    levels = np.unique(values)
    numbers = levels / levels[levels > 0].min(initial=1)  # they may have been scaled to 0–1
    is_numbered = levels[0] >= 0 and np.allclose(numbers, numbers.round(), atol=1e-3)
    return len(levels) if is_numbered and numbers[-1] < MOST_CHOICES else 0


def check_are_amounts(survey: Survey) -> None:
    task, actions = survey.recording.task, survey.taken[:, survey.varies]
    if "whole_actions" in task.allow or not actions.size:
        return
    choices = [_choices(values) for values in actions.T]
    is_one_number = len(choices) == 1 and actions.min() >= 0 and not (actions % 1).any()
    if set(choices) == {2} and actions.min() == 0:
        if task.null_action in (None, "hold"):
            raise DwmError(
                f"{survey.path}: its actions are discrete: one-hot, or keys that are on or off. "
                "Set options.null_action to the one that does nothing, such as [1, 0, 0]"
            )
    elif is_one_number or all(choices) or max(choices) > 2:
        raise DwmError(
            f"{survey.path}: its actions seem to be discrete, the numbers of choices, where a "
            "model takes amounts. Store the move that each one makes. If they are amounts, set "
            "options.allow=[whole_actions]"
        )


def check_episodes_are_alike(recording: Recording) -> None:
    """Episodes must not fall into two groups by the size of their actions, idle ones apart."""
    if "unlike_actions" in recording.task.allow:
        return
    sizes, motions = np.transpose(list(recording.activity.values()))
    acted = (sizes > 0) & (motions >= IDLE * np.median(motions))
    ranked = sorted(zip(sizes[acted], np.array(list(recording.activity))[acted], strict=True))
    for (small, one), (large, other) in pairwise(ranked):
        if large > UNLIKE * small:
            raise DwmError(
                f"{recording.path_of(other)}: the actions reach {large:.3g} in "
                f"{recording.name_of(other)}, but only {small:.3g} in {recording.name_of(one)}, "
                f"as if they had other units or were of another kind; {ADVICE}"
            )


def check_are_alike(surveys: list[Survey]) -> None:
    """Of sets that are read as one."""
    if len(surveys) < 2 or "unlike_actions" in surveys[0].recording.task.allow:
        return
    targets = [survey for survey in surveys if find_hold(survey)]
    steps = [s for s in surveys if s not in targets and s.timing.own_fit > MOSTLY]
    if targets and steps:
        raise DwmError(
            f"the actions are targets for a position in {targets[0].path}, but steps in "
            f"{steps[0].path}; {ADVICE}"
        )


def check_timing(survey: Survey) -> str:
    """Returns a warning where the settings have decided, or where the delay may be the world's."""
    recording, timing = survey.recording, survey.timing
    if not timing.is_off:
        return ""
    task, rows = recording.task, abs(timing.shift)
    row = str(task.action_row or survey.action_row)
    if (row, timing.shift) in (("same", 1), ("next", -1)):
        setting, now, better = "action_row", row, "next" if row == "same" else "same"
        is_harmless = False
    else:
        setting, now, better = "camera_lag", str(recording.lag), str(recording.lag - timing.shift)
        may_be_a_force = timing.shift == -1 and survey.has_momentum()
        is_harmless = may_be_a_force or (timing.shift < 0 and survey.state_agrees())
    found = (
        f"the frames fit the action {rows} {'row' if rows == 1 else 'rows'} "
        f"{'later' if timing.shift > 0 else 'earlier'} better: a step explains {timing.fit:.0%} "
        f"of it, against {timing.own_fit:.0%}. If they are out of step, set "
        f"options.{setting}={better}"
    )
    if is_harmless or getattr(task, setting) is not None:
        return found
    raise DwmError(f"{survey.path}: {found}; if not, set it to {now}")
