"""Settings that are each valid but do not fit together, and faulty plug-ins, named before work."""

import numpy as np
import torch

from dwm.config.narrowing import chosen_variants, own_variants
from dwm.config.params import Params
from dwm.config.recipes import recipe
from dwm.core.errors import DwmError
from dwm.core.plugins import PLUGINS, load_function
from dwm.core.settings import COSTS
from dwm.pipeline.study import Study
from dwm.pipeline.task_jobs import TaskJobs
from dwm.planning.planner import planner_plugins
from dwm.tasks.arguments import check_proprio
from dwm.tasks.registry import is_external
from dwm.training.batches import noise
from dwm.training.checkpoint import Checkpoint
from dwm.training.recipe import Recipe

MOST_AHEAD = 256


def _check_task(jobs: TaskJobs) -> None:
    name, data, model = jobs.name, jobs.settings.data, jobs.params.model
    cems = [jobs.cem, *(of.cem for of in jobs.recipes.values() if of.cem)]
    for function, file in (item for cem in cems for item in planner_plugins(cem).items()):
        load_function(file, function)
    for namesake in (PLUGINS / f"{cem.cost}.py" for cem in cems if cem.cost in COSTS):
        if namesake.exists():
            raise DwmError(f"{namesake} has the name of a built-in cost; rename it, or delete it")
    if (
        jobs.settings.paper.drop or jobs.settings.strict.drop
    ) and "reflexes" not in jobs.capabilities:
        raise DwmError(f"tasks.{name}: `drop` needs reflexes, and so a task that has `heading`")
    if "states" not in jobs.capabilities:  # then its episodes are not of our making
        return
    past = (model.history - 1) * model.stride
    needed = past + model.stride * max(cem.horizon for cem in cems)
    if needed > data.held_out_steps:
        longest = (data.held_out_steps - past) // model.stride
        raise DwmError(
            f"cem.horizon must be at most {longest}, or tasks.{name}.data.held_out_steps longer"
        )
    least = needed if jobs.task.needs_success_head else past + model.stride
    if data.steps < least:
        raise DwmError(f"tasks.{name}.data.steps must be at least {least}, for a training window")
    windows = data.episodes * ((data.steps - past - model.stride) // data.hold + 1)
    if windows < jobs.params.train.batch_size:
        raise DwmError(
            f"train.batch_size must be at most the {windows} windows of tasks.{name}.data"
        )


def _check_model(planned: Recipe) -> None:
    """One pass on noise, which names a part of somebody else's that has the wrong shape."""
    if not planned.has_foreign_parts:
        return
    run = Checkpoint.untrained(planned, action_dim=2 if is_external(planned.task) else None)
    ahead = run.objective.frames_ahead
    if type(ahead) is not int or not 0 < ahead <= MOST_AHEAD:
        method = planned.objective.name
        raise DwmError(f"{method}: frames_ahead must be from 1 to {MOST_AHEAD}, not {ahead!r}")
    run.objective(run.model, *noise(run, 4))


def _check_proprio(jobs: TaskJobs, which: list) -> None:
    if which and "states" in jobs.capabilities:
        check_proprio(which, len(jobs.task.initial_state(np.random.default_rng(0))))


def checked_study(params: Params, kind: type[Study] = Study) -> Study:
    """Tasks, and the user's own variants, must be sound even if the study leaves them out."""
    torch.set_num_threads(1)  # workers are forked, which a pool of threads does not survive
    for name in params.tasks:
        jobs = kind.task_jobs(params, name)
        for shift in jobs.settings.shifts:
            jobs.under(shift, jobs.trials()[0])
    for name in dict.fromkeys([*own_variants(params), *chosen_variants(params)]):
        variant, own, where = params.variants[name], params.for_variant(name), f"variants.{name}"
        options = recipe(params, variant.task, variant.method, 0, name).objective.options
        for key in variant.loss:
            if key not in options:
                raise DwmError(f"{where}.loss.{key}: {variant.method} has no such setting")
        if variant.zero_action and not own.tasks[variant.task].data.idle_episodes:
            raise DwmError(f"{where}.zero_action needs tasks.{variant.task}.data.idle_episodes > 0")
    study = kind(params)
    for jobs in (*study.tasks.values(), *study.variants.values()):
        _check_task(jobs)
        for planned in jobs.recipes.values():
            _check_proprio(jobs, planned.encoder.proprio)
            _check_model(planned)
    for method in params.objectives.keys() - params.study.methods:
        _check_model(recipe(params, params.study.tasks[0], method, 0))
    return study
