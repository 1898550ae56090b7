"""The first stage: refuse bad settings, and write every other stage's spec."""

from pathlib import Path

import torch

from dwm.config.params import Params
from dwm.core.errors import DwmError
from dwm.core.files import atomic_folder
from dwm.core.layout import SPECS
from dwm.core.settings import HISTORY, PAST_STEPS, STRIDE, WINDOW_STEPS
from dwm.pipeline.components import recipe, task_component
from dwm.pipeline.spec import Spec
from dwm.pipeline.study import study_specs
from dwm.tasks.check import check_task
from dwm.tasks.registry import build_task
from dwm.training.checkpoint import Checkpoint


def _check_plugin_objective(params: Params, method: str) -> None:
    """One forward pass on noise, which names a term of the wrong shape."""
    planned = recipe(params, params.study.tasks[0], method, 0)
    if planned.objective.plugin:
        run = Checkpoint.untrained(planned)
        size, chunk = run.model.image_size, run.model.architecture.chunk
        frames = torch.randint(256, (4, HISTORY + 1, 3, size, size), dtype=torch.uint8)
        run.objective(run.model, frames, torch.randn(4, HISTORY, chunk))


def check(params: Params) -> None:
    for name in params.study.tasks:
        component, data = task_component(params, name), params.tasks[name].data
        if component.plugin:
            check_task(build_task(component))
        horizon = params.cem_of(name).horizon
        needed = PAST_STEPS + STRIDE * horizon
        if needed > data.held_out_steps:
            longest = (data.held_out_steps - PAST_STEPS) // STRIDE
            raise DwmError(
                f"cem.horizon must be at most {longest}, or tasks.{name}.data.held_out_steps longer"
            )
        if needed > data.steps and build_task(component).needs_success_head:
            raise DwmError(
                f"tasks.{name}.data.steps must be at least {needed}, to train a success head"
            )
        windows = data.episodes * ((data.steps - WINDOW_STEPS) // data.hold + 1)
        if windows < params.train.batch_size:
            raise DwmError(
                f"train.batch_size must be at most the {windows} windows of tasks.{name}.data"
            )
    for method in params.study.methods:
        _check_plugin_objective(params, method)
    for method in params.objectives:
        recipe(params, params.study.tasks[0], method, 0)


def checked_specs(params: Params) -> dict[str, Spec]:
    check(params)
    return study_specs(params)


def write_specs(specs: dict[str, Spec], root: Path) -> None:
    with atomic_folder(root / SPECS) as draft:
        for spec in specs.values():
            spec.write(draft)
