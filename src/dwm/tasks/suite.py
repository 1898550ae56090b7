"""Stepping a model of the DeepMind Control Suite, with no GL context and no episode limit.

MuJoCo is imported at the first simulation, so a study of other tasks runs where it is absent.
"""

import threading
from functools import lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from dwm.core.errors import DwmError
from dwm.tasks.base import Step

if TYPE_CHECKING:
    from mujoco import MjModel

ACTION_REPEAT = 2
CONTROL_TIMESTEP = 0.02
FPS = round(1 / (ACTION_REPEAT * CONTROL_TIMESTEP))


class _Scratch(threading.local):
    """MuJoCo's working memory, which is slow to make. Each thread has its own."""

    def __init__(self, model: "MjModel") -> None:
        import mujoco

        data = mujoco.MjData(model)
        self.parts = data, data.qpos, data.qvel, data.ctrl, memoryview(data.warning.number)


@lru_cache(maxsize=64)
def _physics(domain: str, gravity: tuple[float, float, float]) -> tuple["MjModel", _Scratch]:
    import mujoco

    # Read as a file: importing the suite would choose a GL backend for the whole process.
    model = mujoco.MjModel.from_xml_path(str(files("dm_control") / "suite" / f"{domain}.xml"))
    model.opt.gravity[:] = gravity
    # Without the solver's warm start, positions and velocities are the whole state.
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_WARMSTART)
    return model, _Scratch(model)


def simulate(domain: str, gravity: tuple[float, float, float], state: np.ndarray) -> Step:
    """A simulation from `state`, (qpos, qvel). It keeps nothing in the scratch between steps."""
    import mujoco

    model, scratch = _physics(domain, gravity)
    substeps = ACTION_REPEAT * round(CONTROL_TIMESTEP / model.opt.timestep)
    state, n, mj_step = np.array(state), model.nq, mujoco.mj_step

    def step(action: np.ndarray) -> np.ndarray:
        nonlocal state
        data, qpos, qvel, control, warnings = scratch.parts
        qpos[:], qvel[:], control[:] = state[:n], state[n:], action
        mj_step(model, data, substeps)
        if any(warnings):  # MuJoCo has gone back to its home pose, or dropped the action
            kind = int(np.argmax(warnings))
            cause = mujoco.mju_warningText(kind, data.warning[kind].lastinfo)
            mujoco.mj_resetData(model, data)
            raise DwmError(f"{domain} blew up from {state} under action {action}: {cause}")
        state = np.concatenate((qpos, qvel))
        return state.copy()

    return step
