"""`recipe` puts a run's settings together, and nothing else does."""

from dwm.config.params import Params
from dwm.core.documents import leaves
from dwm.core.errors import DwmError
from dwm.core.names import BASELINE
from dwm.core.plugins import PLUGINS, plugin_file
from dwm.core.schema import unknown
from dwm.core.settings import Component
from dwm.objectives.registry import objective_class
from dwm.tasks import registry as tasks
from dwm.training.recipe import Recipe

OWN_GROUPS = ("encoder", "model", "train", "cem", "epochs", "updates")
SHARED_KEYS = ("model.history", "model.stride")  # the episodes and the pictures depend on them


def with_every_option(task: Component) -> Component:
    """Spelled out, so that `45` and `45.0`, or a default that is given, make one key."""
    external = tasks.is_external(task)
    options = tasks.build_environment(task).model_dump(mode="json", exclude_defaults=external)
    return task.but(options=options)


def task_component(params: Params, name: str) -> Component:
    given = Component(name=name, options=params.tasks[name].options)
    external = tasks.is_external(given) and not (PLUGINS / f"{name}.py").is_file()
    plugin = None if external else plugin_file("task", name, list(tasks.BUILT_IN))
    return with_every_option(given.but(plugin=plugin))


def _objective(params: Params, name: str) -> tuple[Component, object]:
    """And the method's overrides."""
    built_in = params.recipe_class().methods
    plugin = plugin_file("method", name, list(built_in))
    if plugin is None and (PLUGINS / f"{name}.py").exists():
        raise DwmError(f"{PLUGINS / name}.py has the name of a built-in method; rename it")
    own = dict(params.objectives.get(name, {}))
    options = objective_class(plugin or built_in[name]).Options
    overrides = {} if "overrides" in options.model_fields else own.pop("overrides", {})
    shared = {key: value for key, value in params.loss if key in options.model_fields}
    for key in own:
        if key in shared and plugin is None:
            raise DwmError(f"objectives.{name}.{key}: set loss.{key}, or add a variant")
    parsed = options.parse(shared | own, f"objectives.{name}")
    # Our options are left out at their defaults, so that adding one changes no job's key.
    values = parsed.model_dump(mode="json", exclude_defaults=plugin is None)
    return Component(name=name, options=values, plugin=plugin), overrides


def recipe(params: Params, task: str, method: str, seed: int, variant: str = "") -> Recipe:
    """The study's settings, under the method's overrides, under the variant's."""
    params = params.for_variant(variant)
    objective, overrides = _objective(params, method)
    where = f"objectives.{method}.overrides"
    if not isinstance(overrides, dict):
        raise DwmError(f"{where}: should be a mapping, not {overrides!r}")
    for key in (".".join(map(str, path)) for path, _ in leaves(overrides)):
        if method == BASELINE:
            raise DwmError(f"{where}: the baseline has the study's settings; change those")
        group = key.partition(".")[0]
        if group not in OWN_GROUPS:
            raise DwmError(f"{where}: {unknown('key', group, OWN_GROUPS)}")
        if key in SHARED_KEYS:
            raise DwmError(f"{where}: all methods share {key}; set it for the study, or a variant")
    if overrides:
        params = params.overridden(task, overrides, where).for_variant(variant)
    own, cem = params.tasks[task], params.cem_of(task)
    if own.encoder.kind == "keypoints":
        raise DwmError(f"tasks.{task}.encoder.kind: keypoints cannot be trained; take moments")
    updates = own.updates
    if variant and updates and params.study.most_variant_updates:
        updates = min(updates, params.study.most_variant_updates)
    return params.recipe_class().of_study(
        task=task_component(params, task),
        objective=objective,
        encoder=own.encoder,
        model=params.model_of(task),
        train=params.train,
        epochs=own.epochs,
        seed=seed,
        zero_action=params.variants[variant].zero_action if variant else 0.0,
        updates=updates,
        cem=cem,
    )
