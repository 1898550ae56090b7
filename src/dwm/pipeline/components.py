"""Tasks, objectives and recipes as params.yaml describes them, checked as they are built."""

from dwm.config.load import plugin_file
from dwm.config.params import Params, Variant
from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.core.settings import Component, Loss
from dwm.objectives import registry as objectives
from dwm.tasks import registry as tasks
from dwm.training.recipe import Recipe


def task_component(params: Params, name: str) -> Component:
    """With every option spelled out, so that `45` and `45.0` make one spec."""
    plugin = plugin_file("task", name, list(tasks.BUILT_IN))
    task = tasks.make_task(name, plugin, **params.tasks[name].options)
    return Component(name=name, options=task.model_dump(mode="json"), plugin=plugin)


def objective_component(params: Params, name: str, loss: Loss) -> Component:
    plugin = plugin_file("method", name, list(objectives.BUILT_IN))
    options = objectives.objective_class(name, plugin).Options
    shared = {key: value for key, value in loss if key in options.model_fields}
    own = params.objectives.get(name, {})
    for key in own.keys() & shared.keys() if plugin is None else ():
        raise DwmError(f"objectives.{name}.{key}: set loss.{key}, or add a variant")
    parsed = options.parse(shared | own, f"objectives.{name}")
    return Component(name=name, options=parsed.model_dump(mode="json"), plugin=plugin)


def modules_of(*components: Component, package: str) -> list[str]:
    """Where the code of tasks or objectives lies, for `fingerprint`."""
    families = (
        {name: entry[0] for name, entry in tasks.BUILT_IN.items()} if package == "tasks" else {}
    )
    return [c.plugin or f"dwm.{package}.{families.get(c.name, c.name)}" for c in components]


def recipe(params: Params, task: str, method: str, seed: int, loss: Loss | None = None) -> Recipe:
    return Recipe(
        task=task_component(params, task),
        objective=objective_component(params, method, loss or params.loss),
        encoder=params.tasks[task].encoder,
        model=params.model,
        train=params.train,
        epochs=params.tasks[task].epochs,
        seed=seed,
    )


def variant_recipe(params: Params, name: str, variant: Variant) -> Recipe:
    where = f"variants.{name}"
    if variant.task not in params.tasks:
        raise DwmError(f"{where}.task: {unknown('task', variant.task, list(params.tasks))}")
    if variant.zero_action and not params.tasks[variant.task].data.idle_episodes:
        raise DwmError(f"{where}.zero_action needs tasks.{variant.task}.data.idle_episodes above 0")
    loss = Loss.parse(dict(params.loss) | variant.loss, f"{where}.loss")
    base = recipe(params, variant.task, variant.method, params.study.seeds[0], loss)
    for key in variant.loss.keys() - base.objective.options.keys():
        raise DwmError(f"{where}.loss.{key}: {variant.method} has no such setting")
    return base.but(zero_action=variant.zero_action)
