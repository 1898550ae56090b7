"""From params.yaml, or a packaged scale, to validated settings."""

from collections.abc import Sequence
from pathlib import Path

from dwm.config.documents import override, read_document
from dwm.config.encoders import refuse_inherited_width, refuse_kept_sizes
from dwm.config.external import LIKE, external_task, source_of, stride_by_rate
from dwm.config.params import Params, TaskParams
from dwm.config.scales import SCALES, scale_document
from dwm.config.variants import expanded
from dwm.core.documents import Document, merge
from dwm.core.errors import DwmError
from dwm.core.files import as_path
from dwm.core.names import task_name
from dwm.core.plugins import PLUGINS, load_plugin, plugin_file
from dwm.core.schema import unknown
from dwm.core.settings import STRIDE, Model, Train
from dwm.tasks.base import Task
from dwm.tasks.registry import BUILT_IN, SOURCES

PACKAGED = "compact"  # the method whose settings come with each scale


def _name_tasks(study: Document, tasks: Document) -> None:
    """Labels, paths and ids in `study.tasks` become names, the last two with an entry each."""
    for i, text in enumerate(study["tasks"]):
        if not isinstance(text, str) or _is_external(tasks.get(text)):
            continue
        if text.isidentifier() and (PLUGINS / f"{text}.py").is_file():
            continue  # a plug-in comes before a folder of its name
        source, name = source_of(text), task_name(text)
        if not source and name not in BUILT_IN:
            continue
        study["tasks"][i] = name
        if name != text:
            study.setdefault("spellings", {})[name] = text
        entry = tasks.get(name, {})
        if source and isinstance(entry, dict):
            if name in BUILT_IN or any(entry.get(k, v) != v for k, v in source.items()):
                raise DwmError(f"{text} would be named {name}, as another task is; rename one")
            tasks[name] = entry | source


def _is_external(entry: object) -> bool:
    options = entry.get("options") if isinstance(entry, dict) else None
    return any(isinstance(d, dict) and key in d for d in (entry, options) for key in SOURCES)


def _time_recordings(document: Document, overrides: Sequence[str]) -> None:
    """A recording's rate chooses its stride, unless the user has chosen one."""
    model = Model.parse(document.get("model"), "model")
    if model.stride != STRIDE or any(text.startswith("model.stride=") for text in overrides):
        return
    for name in document["study"]["tasks"]:
        task = document["tasks"].get(str(name))
        if _is_external(task) and task.get("stride") is None:
            task["stride"] = stride_by_rate(task["options"])


def _complete_tasks(document: Document, overrides: Sequence[str]) -> None:
    """A plug-in's settings are those of the task it is `like`, then its own, then params.yaml's."""
    study, tasks = document.get("study"), document.get("tasks")
    if not (
        isinstance(study, dict) and isinstance(study.get("tasks"), list) and isinstance(tasks, dict)
    ):
        return  # the schema will say what is wrong
    _name_tasks(study, tasks)
    scale = document.get("scale")
    packaged = scale_document(scale if scale in SCALES else "cpu")["tasks"]
    for name in dict.fromkeys(map(str, [*study["tasks"], *tasks])):
        if not isinstance(tasks.get(name, {}), dict):
            raise DwmError(f"tasks.{name}: should be a mapping, not {tasks[name]!r}")
        defined = name in BUILT_IN or (PLUGINS / f"{name}.py").is_file()
        if not defined and _is_external(tasks.get(name)):
            like = tasks.get(LIKE) or packaged[LIKE]
            like = TaskParams.parse(like, f"tasks.{LIKE}").model_dump()
            refuse_inherited_width(like["encoder"], tasks[name].get("encoder"), f"tasks.{name}")
            batch_size = Train.parse(document.get("train"), "train").batch_size
            tasks[name] = external_task(tasks[name], like, batch_size, name in study["tasks"])
            continue
        path = plugin_file("task", name, list(BUILT_IN))
        if path is None:
            if name not in tasks:
                raise DwmError(f"tasks.{name}: is missing")
            if name in packaged:
                own_encoder = tasks[name].get("encoder")
                refuse_kept_sizes(packaged[name]["encoder"], own_encoder, f"tasks.{name}")
            continue
        kind = load_plugin(path, Task)  # type: ignore[type-abstract]
        if kind.like not in tasks:
            raise DwmError(f"{path}: `like` is an {unknown('task', kind.like, list(tasks))}")
        inherited = tasks[kind.like] | {"options": {}, "shifts": {}}
        for attribute in ("view", "unit", "tolerance"):
            if not hasattr(kind, attribute):
                raise DwmError(f"{path}: {kind.__name__} lacks the class attribute {attribute}")
        tolerance = {"tolerance": kind.tolerance}
        own = merge({"paper": tolerance, "strict": tolerance}, kind.settings)
        own = merge(own, tasks.get(name, {}))
        if isinstance(inherited.get("encoder"), dict):
            refuse_inherited_width(inherited["encoder"], own.get("encoder"), f"tasks.{name}")
        tasks[name] = merge(inherited, own)
    _time_recordings(document, overrides)


def _complete_methods(document: Document) -> None:
    """Where Compact is named, what params.yaml leaves out of its entry comes from the scale."""
    study, objectives, variants = (document.get(k) for k in ("study", "objectives", "variants"))
    if not (
        isinstance(study, dict) and isinstance(objectives, dict) and isinstance(variants, dict)
    ):
        return  # the schema will say what is wrong
    named = [*objectives, *(v.get("method") for v in variants.values() if isinstance(v, dict))]
    named += study["methods"] if isinstance(study.get("methods"), list) else []
    own = objectives.get(PACKAGED, {})
    sound = isinstance(own, dict) and document.get("scale") in SCALES
    if sound and PACKAGED in named:
        packaged = scale_document(document["scale"])["objectives"][PACKAGED]
        document["objectives"] = objectives | {PACKAGED: merge(packaged, own)}


def load_params(
    path: str | Path | None = None, scale: str | None = None, overrides: Sequence[str] = ()
) -> Params:
    """Settings from `path`, or from a packaged `scale`; by default ./params.yaml, or else `cpu`."""
    if path is None and scale is None and Path("params.yaml").exists():
        path = "params.yaml"
    document = read_document(as_path(path)) if path else scale_document(scale or "cpu")
    if isinstance(overrides, str) or not all(isinstance(text, str) for text in overrides):
        raise DwmError(f"overrides must be a list of 'key=value', not {overrides!r}")
    for assignment in overrides:
        override(document, assignment)
    if isinstance(document.get("variants"), dict):
        document["variants"] = expanded(document["variants"])
    _complete_tasks(document, overrides)
    _complete_methods(document)
    return Params.parse(document)
