"""`recipe` puts a run's settings together, and nothing else does."""

from dwm.config.load import PACKAGED
from dwm.config.params import Params
from dwm.core.documents import leaves
from dwm.core.errors import DwmError
from dwm.core.names import BASELINE
from dwm.core.plugins import PLUGINS, plugin_file
from dwm.core.schema import unknown
from dwm.core.settings import ENCODERS, Component
from dwm.objectives import registry as objectives
from dwm.tasks import registry as tasks
from dwm.training.recipe import Recipe

OWN_GROUPS = ("encoder", "model", "train", "cem", "epochs", "updates")
SHARED_KEYS = ("model.history", "model.stride")  # the episodes and the pictures depend on them


def task_component(params: Params, name: str) -> Component:
    """With every option spelled out, so that `45` and `45.0` make one key."""
    given = Component(name=name, options=params.tasks[name].options)
    external = tasks.is_external(given) and not (PLUGINS / f"{name}.py").is_file()
    given = given.but(plugin=None if external else plugin_file("task", name, list(tasks.BUILT_IN)))
    task = tasks.build_environment(given)
    return given.but(options=task.model_dump(mode="json", exclude_defaults=external))


def _objective(params: Params, name: str) -> tuple[Component, object]:
    """And the method's overrides. A plug-in that has Compact's name stays the user's own."""
    ours = [m for m in objectives.BUILT_IN if m != PACKAGED or not (PLUGINS / f"{m}.py").is_file()]
    plugin, own = plugin_file("method", name, ours), dict(params.objectives.get(name, {}))
    options = objectives.objective_class(name, plugin).Options
    overrides = {} if "overrides" in options.model_fields else own.pop("overrides", {})
    shared = {key: value for key, value in params.loss if key in options.model_fields}
    for key in own.keys() & shared.keys() if plugin is None else ():
        raise DwmError(f"objectives.{name}.{key}: set loss.{key}, or add a variant")
    parsed = options.parse(shared | own, f"objectives.{name}")
    return Component(name=name, options=parsed.model_dump(mode="json"), plugin=plugin), overrides


def recipe(params: Params, task: str, method: str, seed: int, variant: str = "") -> Recipe:
    """The study's settings, under the method's overrides, under the variant's."""
    objective, overrides = _objective(params := params.for_variant(variant), method)
    where = f"objectives.{method}.overrides"
    if not isinstance(overrides, dict):
        raise DwmError(f"{where}: should be a mapping, not {overrides!r}")
    for key in (".".join(map(str, path)) for path, _ in leaves(overrides)):
        if method == BASELINE:
            raise DwmError(f"{where}: the baseline has the study's settings; change those")
        if (group := key.partition(".")[0]) not in OWN_GROUPS:
            raise DwmError(f"{where}: {unknown('key', group, OWN_GROUPS)}")
        if key in SHARED_KEYS:
            raise DwmError(f"{where}: all methods share {key}; set it for the study, or a variant")
    if overrides:
        params = params.overridden(task, overrides, where).for_variant(variant)
    own, cem = params.tasks[task], params.cem_of(task)
    chosen = own.encoder.moments or own.encoder.kind not in ENCODERS[:-1]  # so bodies give way
    return Recipe(
        task=task_component(params, task),
        objective=objective,
        encoder=own.encoder.but(bodies=0) if chosen else own.encoder,
        model=params.model,
        train=params.train,
        epochs=own.epochs,
        seed=seed,
        zero_action=params.variants[variant].zero_action if variant else 0.0,
        updates=own.updates,
        keeps_range=cem.within_data,
        cem=cem,
    )
