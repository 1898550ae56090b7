"""From a params.yaml or a packaged scale, to settings that may use the extras."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from dwm.config import scales
from dwm.config.documents import read_document
from dwm.config.encoders import refuse_inherited_width
from dwm.config.load import apply, complete_tasks, lists_tasks, params_file, refuse_moved_keys
from dwm.core.documents import Document, merge
from dwm.core.errors import DwmError
from dwm.core.names import TASKS
from dwm.core.plugins import PLUGINS
from dwm.core.settings import STRIDE, Model
from dwm_extras.params import ExtraParams, ExtraTaskParams
from dwm_extras.recordings.names import SOURCES, task_name
from dwm_extras.recordings.settings import LIKE, external_task, source_of, stride_by_rate
from dwm_extras.settings import ExtraTrain

FOLDER = Path(__file__).parent / "scale_files"


def scale_document(scale: str) -> Document:
    """The paper's at that scale, with the extras' study over it."""
    papers, ours = scales.scale_document("cpu"), read_document(FOLDER / "cpu.yaml")
    overlay = scales.overlay_of(scale, papers)
    own_overlay = {} if scale == "cpu" else read_document(FOLDER / f"{scale}.yaml")
    return reduce(merge, [papers, ours, overlay, own_overlay])


def _packaged(document: Document) -> Document:
    scale = document.get("scale")
    return scale_document(scale if scale in scales.SCALES else "cpu")


def _read(file: Path) -> Document:
    """A file that `extends` another has only its changes to that one."""
    document = read_document(file)
    if "extends" not in document:
        refuse_moved_keys(document, file)
        return document
    base = read_document(Path(str(document.pop("extends"))))
    lender = base.get("output"), base.get("study", {}).get("methods")
    return merge(merge(base, document), {"study": {"lender": lender}})


def _is_external(entry: object) -> bool:
    options = entry.get("options") if isinstance(entry, dict) else None
    return any(isinstance(d, dict) and key in d for d in (entry, options) for key in SOURCES)


def _name_sources(study: Document, tasks: Document) -> None:
    """Paths and ids in `study.tasks` become names, with an entry each."""
    for i, text in enumerate(study["tasks"]):
        if not isinstance(text, str) or _is_external(tasks.get(text)):
            continue
        if text.isidentifier() and (PLUGINS / f"{text}.py").is_file():
            continue  # a plug-in comes before a folder of its name
        source, name = source_of(text), task_name(text)
        if not source:
            continue
        study["tasks"][i] = name
        if name != text:
            study.setdefault("spellings", {})[name] = text
        entry = tasks.get(name, {})
        if isinstance(entry, dict):
            if name in TASKS or any(entry.get(k, v) != v for k, v in source.items()):
                raise DwmError(f"{text} would be named {name}, as another task is; rename one")
            tasks[name] = entry | source


def _complete_external(document: Document) -> list[str]:
    """Gives each recording and environment its whole entry, and returns their names."""
    study, tasks = document["study"], document["tasks"]
    _name_sources(study, tasks)
    names = [
        name
        for name, entry in tasks.items()
        if _is_external(entry) and name not in TASKS and not (PLUGINS / f"{name}.py").is_file()
    ]
    for name in names:
        like = tasks.get(LIKE) or _packaged(document)["tasks"][LIKE]
        like = ExtraTaskParams.parse(like, f"tasks.{LIKE}").model_dump()
        refuse_inherited_width(like["encoder"], tasks[name].get("encoder"), f"tasks.{name}")
        batch_size = ExtraTrain.parse(document.get("train"), "train").batch_size
        tasks[name] = external_task(tasks[name], like, batch_size, name in study["tasks"])
    return names


def _time_recordings(document: Document, overrides: Sequence[str]) -> None:
    """A recording's rate chooses its stride, unless the user has chosen one."""
    model = Model.parse(document.get("model"), "model")
    if model.stride != STRIDE or any(text.startswith("model.stride=") for text in overrides):
        return
    for name in document["study"]["tasks"]:
        task = document["tasks"].get(str(name))
        if _is_external(task) and task.get("stride") is None:
            task["stride"] = stride_by_rate(task["options"])


def _complete_compact(document: Document) -> None:
    """What its entry leaves out comes from the scale."""
    objectives = document.get("objectives")
    if isinstance(objectives, dict) and isinstance(objectives.get("compact", {}), dict):
        packaged = _packaged(document)["objectives"]["compact"]
        document["objectives"] = objectives | {
            "compact": merge(packaged, objectives.get("compact", {}))
        }


def _add_shifts(document: Document) -> None:
    """Those that the extras' study adapts to, under any of the file's own."""
    for name, task in _packaged(document)["tasks"].items():
        own = document["tasks"].get(name)
        if isinstance(own, dict) and isinstance(own.get("shifts", {}), dict):
            given = own.get("shifts", {})
            more = {k: v for k, v in task.get("shifts", {}).items() if k in ("mild", "strong")}
            document["tasks"][name] = own | {"shifts": given | more | given}


def load_params(
    path: str | Path | None = None,
    scale: str | None = None,
    overrides: Sequence[str] = (),
    with_shifts: bool = False,
) -> ExtraParams:
    """As `dwm.load_params`. `with_shifts` adds those of the extras' study."""
    file = params_file(path, scale)
    document = _read(file) if file else scale_document(scale or "cpu")
    if with_shifts and lists_tasks(document):
        _add_shifts(document)
    apply(overrides, document)
    if lists_tasks(document):
        complete_tasks(document, complete=_complete_external(document))
        _time_recordings(document, overrides)
    _complete_compact(document)
    return ExtraParams.parse(document)
