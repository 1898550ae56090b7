"""What can be scored: a file or an object with `act`, or a checkpoint of ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.layout import head_file, slow_features_file
from dwm.core.plugins import import_file
from dwm.core.settings import STRIDE, Cem
from dwm.model.device import default_device, reproducibly
from dwm.planning.episodes import Agent, Observation
from dwm.planning.planner import Planner
from dwm.planning.slow_features import SlowFeatures
from dwm.planning.success_head import SuccessHead
from dwm.tasks.arguments import finite, frame_size
from dwm.tasks.environment import Environment
from dwm.training.checkpoint import Checkpoint
from dwm.viewing.recorded import cem_of
from dwm_extras.agents.imports import own_imports
from dwm_extras.settings import ExtraCem

IMAGE_SIZE = 64  # for an agent that names none


def planner_beside(
    path: Path, run: Checkpoint, task: Environment, cem: Cem, limits: Any = None
) -> Planner:
    """With what its cost needs, from beside the model's file: a success head, or slow features."""
    seed, device, head, slow = run.recipe.seed, run.model.device, None, None
    if task.needs_success_head:
        head = SuccessHead.load(path.with_name(head_file(seed))).to(device)
    if cem.cost == "slow":
        file = path.with_name(slow_features_file(seed))
        if not file.exists():
            raise DwmError(f"the cost `slow` needs {file}; `dwm plan -S cem.cost=slow` writes one")
        slow = SlowFeatures.load(file, device)
    return Planner(run.model, cem, head, limits, slow)


def _of_checkpoint(path: Path, task: Environment, facts: dict[str, Any]) -> Agent:
    run = Checkpoint.load(path, default_device())
    if run.model.architecture.action_dim != task.action_dim:
        found = run.model.architecture.action_dim
        raise DwmError(f"{path} has actions of {found} numbers, and this task of {task.action_dim}")
    cem = cem_of(facts, run.recipe.objective.name, ExtraCem)
    return planner_beside(path, run, task, cem).agent(task)


def _of_object(source: object, action_dim: int) -> Agent:
    act = getattr(source, "act", source)
    if not callable(act):
        raise DwmError(f"{getattr(source, '__file__', source)} has no function `act`")

    def checked(now: Observation) -> np.ndarray:
        frames, goal = (f.movedim(-3, -1).contiguous().numpy() for f in (now.frames, now.goal))
        past = now.past.reshape(len(frames), -1, STRIDE, action_dim).astype(np.float32)
        actions = act(frames, past, goal, now.steps_left)
        if hasattr(actions, "detach"):  # a tensor
            actions = actions.detach().cpu()
        actions = finite("act's actions", actions)
        wanted = (len(frames), STRIDE, action_dim)
        if actions.shape != wanted:
            raise DwmError(f"act must give actions of shape {wanted}, not {actions.shape}")
        return actions

    return Agent(checked, frame_size("image_size", getattr(source, "image_size", IMAGE_SIZE)))


@contextmanager
def loaded_agent(source: object, task: Environment, facts: dict[str, Any]) -> Iterator[Agent]:
    """A checkpoint plans as its method does in the study that `facts` of the task come from."""
    if not isinstance(source, Path):
        yield _of_object(source, task.action_dim)
    elif source.suffix == ".safetensors":
        agent = _of_checkpoint(source, task, facts)
        with reproducibly():
            yield agent
    else:
        file = source.resolve()
        with own_imports(file.parent):
            module = import_file.__wrapped__(file)  # afresh: it may have been edited
            yield _of_object(module, task.action_dim)
