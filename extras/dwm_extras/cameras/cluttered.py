"""Any task with the options `textured_floor` and `distractors`, which change only its frames."""

from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from dwm.tasks.arguments import finite, frame_size
from dwm.tasks.base import Step, Task
from dwm_extras.cameras.clutter import LOOK, Clocked, distractors, look_of


class Cluttered(Task):
    textured_floor: bool = False
    distractors: Annotated[int, Field(ge=0, le=64)] = 0

    view_options = ("textured_floor", "distractors")
    sources = (__name__,)

    def __reduce__(self) -> tuple:
        """Its class is made when it is needed, so pickle could not find that by name."""
        return _rebuilt, (type(self).__bases__[1], dict(self))

    def scene_states(self, states: np.ndarray, origins: np.ndarray, steps: Any) -> np.ndarray:
        """Each state, followed by its episode's look and its step."""
        more = (np.broadcast_to(x, states.shape[:-1])[..., None] for x in (look_of(origins), steps))
        return np.concatenate([states, *more], -1)

    def scene_state(self, step: Any, state: np.ndarray, size: int) -> np.ndarray:
        return self.scene_states(state, step.origin, step.steps)

    def begin_episode(self, origin: np.ndarray) -> tuple[np.ndarray, Step]:
        return origin, Clocked(self.start(origin), origin)

    def frames_at(self, scene_states: np.ndarray, size: int, device: Any = "cpu") -> Any:
        """Only `scene_states` show clutter, since a state does not say which episode it is from."""
        from dwm.tasks.render import backdrop, paint  # torch is slow to import
        from dwm_extras.cameras.floors import textured

        states, size = finite("states", scene_states), frame_size("size", size)
        if states.shape[-1:] != (self._state_size + LOOK,):
            return super().frames_at(states, size, device)
        rows = np.asarray(states, np.float64).reshape(-1, states.shape[-1])
        rows, (looks, steps) = rows[:, :-LOOK], rows[:, -LOOK:].T
        frames = backdrop(self.view, size, device).repeat(len(rows), 1, 1, 1)
        if len(rows):
            if self.textured_floor:
                frames = textured(self.view, size, frames.device, looks)
            for shape in (
                *distractors(self.view, self.distractors, looks, steps),
                *self.scene(rows),
            ):
                paint(frames, shape, self.view)
        return frames.view(*states.shape[:-1], 3, size, size)


@cache
def with_clutter(family: type[Task]) -> type[Task]:
    return type(family.__name__, (Cluttered, family), {"__module__": __name__})


def _rebuilt(family: type[Task], options: dict[str, Any]) -> Task:
    return with_clutter(family)(**options)
