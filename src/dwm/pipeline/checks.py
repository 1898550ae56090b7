"""Settings that are each valid but do not fit together, and faulty plug-ins, named before work."""

import torch

from dwm.config.params import Params
from dwm.core.errors import DwmError
from dwm.core.plugins import load_function
from dwm.pipeline.components import recipe
from dwm.pipeline.study import Study, TaskJobs
from dwm.planning.planner import planner_plugins
from dwm.planning.reflexes import has_reflex
from dwm.tasks.base import Task
from dwm.tasks.check import check_task
from dwm.tasks.registry import is_external
from dwm.training.checkpoint import Checkpoint

MOST_AHEAD = 256


def _check_task(jobs: TaskJobs) -> None:
    name, data, model = jobs.name, jobs.settings.data, jobs.params.model
    cems = [jobs.cem, *map(jobs.cem_of, jobs.methods)]
    for function, file in (item for cem in cems for item in planner_plugins(cem).items()):
        load_function(file, function)
    if (jobs.settings.paper.drop or jobs.settings.strict.drop) and not has_reflex(jobs.task):
        raise DwmError(f"tasks.{name}: `drop` needs reflexes, and so a task that has `heading`")
    if not isinstance(jobs.task, Task):  # its collection checks the rest, before any training
        if {jobs.settings.paper.goals, jobs.settings.strict.goals} != {"episode"}:
            raise DwmError(f"tasks.{name}: an external task's `goals` must be 'episode'")
        if data.idle_episodes or (jobs.task.reset_option and not jobs.task.recording):
            raise DwmError(
                f"tasks.{name}: it can have no idle_episodes, and reset_option needs a recording"
            )
        return
    if jobs.component.plugin:
        check_task(jobs.task)
    past = (model.history - 1) * model.stride
    needed = past + model.stride * max(cem.horizon for cem in cems)
    if needed > data.held_out_steps:
        longest = (data.held_out_steps - past) // model.stride
        raise DwmError(
            f"cem.horizon must be at most {longest}, or tasks.{name}.data.held_out_steps longer"
        )
    if data.steps < (least := needed if jobs.task.needs_success_head else past + model.stride):
        raise DwmError(f"tasks.{name}.data.steps must be at least {least}, for a training window")
    windows = data.episodes * ((data.steps - past - model.stride) // data.hold + 1)
    if windows < jobs.params.train.batch_size:
        raise DwmError(
            f"train.batch_size must be at most the {windows} windows of tasks.{name}.data"
        )


def _check_objective(params: Params, method: str) -> None:
    """One forward pass on noise, which names a plug-in's term of the wrong shape."""
    planned = recipe(params, params.study.tasks[0], method, 0)
    if planned.objective.plugin:
        run = Checkpoint.untrained(planned, action_dim=2 if is_external(planned.task) else None)
        if type(ahead := run.objective.frames_ahead) is not int or not 0 < ahead <= MOST_AHEAD:
            raise DwmError(f"{method}: frames_ahead must be from 1 to {MOST_AHEAD}, not {ahead!r}")
        size, length = run.model.image_size, run.model.history + ahead
        frames = torch.randint(256, (4, length, 3, size, size), dtype=torch.uint8)
        run.objective(run.model, frames, torch.randn(4, length - 1, run.model.architecture.chunk))


def checked_study(params: Params) -> Study:
    """Tasks and variants that the study leaves out must be sound too."""
    torch.set_num_threads(1)  # workers are forked, which a pool of threads does not survive
    for name in params.tasks:
        jobs = TaskJobs(params, name)
        jobs.shifted_trials(), jobs.adapted_trials()
    for name, variant in params.variants.items():
        own, where = params.for_variant(name), f"variants.{name}"
        options = recipe(own, variant.task, variant.method, 0, name).objective.options
        for key in variant.loss.keys() - options.keys():
            raise DwmError(f"{where}.loss.{key}: {variant.method} has no such setting")
        if variant.zero_action and not own.tasks[variant.task].data.idle_episodes:
            raise DwmError(f"{where}.zero_action needs tasks.{variant.task}.data.idle_episodes > 0")
    study = Study(params)
    for jobs in (*study.tasks.values(), *study.variants.values()):
        _check_task(jobs)
    for method in (*params.study.methods, *params.objectives):
        _check_objective(params, method)
    return study
