"""Stepping a model of the DeepMind Control Suite, with no GL and no episode limit."""

import importlib
import os
from functools import cache

import numpy as np

from dwm.tasks.base import Step

ACTION_REPEAT = 2
CONTROL_TIMESTEP = 0.02


@cache
def _physics(domain: str, gravity: tuple[float, float, float]) -> tuple:
    # Both packages choose a GL backend on import. Leave the choice to any later user.
    chosen = "MUJOCO_GL" in os.environ
    os.environ.setdefault("MUJOCO_GL", "disable")
    try:
        mujoco = importlib.import_module("mujoco")
        module = importlib.import_module(f"dm_control.suite.{domain}")
    finally:
        if not chosen:
            del os.environ["MUJOCO_GL"]
    model = mujoco.MjModel.from_xml_string(*module.get_model_and_assets())
    model.opt.gravity[:] = gravity
    # Without the solver's warm start, positions and velocities are the whole state.
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_WARMSTART)
    return mujoco.mj_step, model, mujoco.MjData(model)


def simulate(domain: str, gravity: tuple[float, float, float], state: np.ndarray) -> Step:
    """A simulation from `state`, (qpos, qvel). Simulations of one model share their scratch."""
    mj_step, model, data = _physics(domain, gravity)
    substeps = ACTION_REPEAT * round(CONTROL_TIMESTEP / model.opt.timestep)
    qpos, qvel, control, n = data.qpos, data.qvel, data.ctrl, model.nq

    def step(action: np.ndarray) -> np.ndarray:
        nonlocal state
        qpos[:], qvel[:], control[:] = state[:n], state[n:], action
        mj_step(model, data, substeps)
        state = np.concatenate((qpos, qvel))
        return state.copy()

    return step
