"""From params.yaml, or a packaged scale, to validated settings."""

from collections.abc import Container, Sequence
from pathlib import Path

from dwm.config.documents import override, read_document
from dwm.config.encoders import refuse_inherited_width, refuse_kept_sizes
from dwm.config.params import Params
from dwm.config.scales import SCALES, scale_document
from dwm.config.variants import expanded
from dwm.core import extensions
from dwm.core.documents import Document, merge
from dwm.core.errors import DwmError, UnknownError
from dwm.core.files import as_path
from dwm.core.names import METHODS, task_name
from dwm.core.plugins import load_plugin, plugin_file
from dwm.core.schema import unknown
from dwm.tasks.base import Task
from dwm.tasks.registry import BUILT_IN

# What a params.yaml had for the extras, before they had one of their own.
MOVED = (
    "study.cameras, study.adapt, objectives.compact, the shifts mild and strong, and the variants "
    "parts, reacher_w_no_augmentation and clutter"
)


def params_file(path: str | Path | None, scale: str | None) -> Path | None:
    """The one that is named; or else, if no scale is, ./params.yaml where that is there."""
    if path is None and scale is None and Path("params.yaml").exists():
        return Path("params.yaml")
    return as_path(path) if path else None


def refuse_moved_keys(document: Document, path: Path) -> None:
    study = document.get("study")
    if isinstance(study, dict) and study.keys() & {"cameras", "adapt"}:
        raise DwmError(
            f"{path} has keys that belong in extras/params.yaml. Move {MOVED} there, and take "
            "compact out of study.methods"
        )


def apply(overrides: Sequence[str], document: Document) -> None:
    """The `-S` assignments, and then each grid of variants as its cells."""
    if isinstance(overrides, str) or not all(isinstance(text, str) for text in overrides):
        raise DwmError(f"overrides must be a list of 'key=value', not {overrides!r}")
    for assignment in overrides:
        override(document, assignment)
    if isinstance(document.get("variants"), dict):
        document["variants"] = expanded(document["variants"])


def lists_tasks(document: Document) -> bool:
    """If not, the schema will say what is wrong."""
    study, tasks = document.get("study"), document.get("tasks")
    return (
        isinstance(study, dict) and isinstance(study.get("tasks"), list) and isinstance(tasks, dict)
    )


def _plug_in_task(path: str, entry: Document, tasks: Document, where: str) -> Document:
    """Its settings are those of the task it is `like`, then its own, then its `entry`'s."""
    kind = load_plugin(path, Task)  # type: ignore[type-abstract]
    if kind.like not in tasks:
        raise DwmError(f"{path}: `like` is an {unknown('task', kind.like, list(tasks))}")
    inherited = tasks[kind.like] | {"options": {}, "shifts": {}, "ood": None}
    for attribute in ("view", "unit", "tolerance"):
        if not hasattr(kind, attribute):
            raise DwmError(f"{path}: {kind.__name__} lacks the class attribute {attribute}")
    tolerance = {"tolerance": kind.tolerance}
    own = merge(merge({"paper": tolerance, "strict": tolerance}, kind.settings), entry)
    if isinstance(inherited.get("encoder"), dict):
        refuse_inherited_width(inherited["encoder"], own.get("encoder"), where)
    return merge(inherited, own)


def complete_tasks(document: Document, complete: Container[str] = ()) -> None:
    """Labels in `study.tasks` become names, and each task that is not `complete` gets its entry."""
    study, tasks = document["study"], document["tasks"]
    for i, text in enumerate(study["tasks"]):
        if isinstance(text, str) and text not in complete and task_name(text) != text:
            study["tasks"][i] = task_name(text)
            study.setdefault("spellings", {})[task_name(text)] = text
    scale = document.get("scale")
    packaged = scale_document(scale if scale in SCALES else "cpu")["tasks"]
    for name in dict.fromkeys(map(str, [*study["tasks"], *tasks])):
        entry, where = tasks.get(name, {}), f"tasks.{name}"
        if not isinstance(entry, dict):
            raise DwmError(f"{where}: should be a mapping, not {entry!r}")
        if name in complete:
            continue
        if path := plugin_file("task", name, list(BUILT_IN)):
            tasks[name] = _plug_in_task(path, entry, tasks, where)
        elif name not in tasks:
            raise DwmError(f"{where}: is missing")
        else:
            refuse_kept_sizes(packaged[name]["encoder"], entry.get("encoder"), where)


def own_params(
    path: str | Path | None = None, scale: str | None = None, overrides: Sequence[str] = ()
) -> Params:
    """As `load_params`, but it raises UnknownError for what only another package has."""
    file = params_file(path, scale)
    document = read_document(file) if file else scale_document(scale or "cpu")
    for key in document.keys() - Params.model_fields.keys():
        raise UnknownError(unknown("key", key, list(Params.model_fields)))
    if file:
        refuse_moved_keys(document, file)
    apply(overrides, document)
    if lists_tasks(document):
        complete_tasks(document)
    params = Params.parse(document)
    variants = [variant.method for variant in params.variants.values()]
    for method in (*params.study.methods, *params.objectives, *variants):
        plugin_file("method", method, METHODS)
    return params


def load_params(
    path: str | Path | None = None, scale: str | None = None, overrides: Sequence[str] = ()
) -> Params:
    """Settings from `path`, or from a packaged `scale`; by default ./params.yaml, or else `cpu`."""
    try:
        return own_params(path, scale, overrides)
    except UnknownError as error:
        return extensions.for_unknown("params", error)[0](path, scale, overrides)
