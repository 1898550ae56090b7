"""One job on the inputs that a folder holds, which may have been made with other settings."""

import sys
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic_core import to_jsonable_python

from dwm.core.arrays import read_arrays
from dwm.core.documents import leaves
from dwm.core.errors import DwmError
from dwm.core.layout import MODEL_FILE, SCRATCH
from dwm.core.records import made_from
from dwm.data.store import Store
from dwm.pipeline.cache import Cache, provenance_of
from dwm.pipeline.execute import execute
from dwm.pipeline.jobs import Job
from dwm.pipeline.runner import publish, tell_notes
from dwm.planning.trials import Evaluation


def _made_with(job: Job, folder: Path) -> dict[str, Any]:
    if job.kind == "train":
        return {"recipe": read_arrays(folder / MODEL_FILE, "checkpoint")[0].get("recipe")}
    store = Store(folder)
    made = job.settings | {"task": store.task, "data": store.sizes}
    return made | {
        key: store.stored_frames[key] for key in made.keys() & store.stored_frames.keys()
    }


def _compare(job: Job, folder: Path, asked_for: list[str]) -> None:
    """Other physics, an edited plug-in, or another value of a key set by name, is an error."""
    made, asked = (
        dict(leaves(to_jsonable_python(s))) for s in (_made_with(job, folder), job.settings)
    )
    named = {key.rpartition(".")[2] for key in asked_for}
    for key in sorted(k for k in made.keys() | asked.keys() if made.get(k) != asked.get(k)):
        was, now = (values.get(key, "its default") for values in (made, asked))
        said = f"{folder} was made with {'.'.join(key).removeprefix('recipe.')} = {was}, not {now}"
        if "task" in key or named.intersection(key):
            raise DwmError(f"{said}; pass the same settings to both, or run `dwm {job.kind}` again")
        print(f"dwm: {said}; using it as it is", file=sys.stderr)
    provenance, own = provenance_of(folder), job.code_now[1]
    if edited := [
        name for name, then in provenance.get("plugins", {}).items() if own.get(name, then) != then
    ]:
        raise DwmError(
            f"{edited[0]} has changed since {folder} was made; run `dwm {job.kind}` again"
        )
    if own and "plugins" not in provenance:
        print(
            f"dwm: {folder} does not say which {min(own)} made it; using it as it is",
            file=sys.stderr,
        )


def run_alone(job: Job, root: Path, asked_for: list[str]) -> dict[str, Path]:
    """Returns the folders that it read, by role, and under its kind the one that it wrote."""
    cache, folders, made = Cache(root / SCRATCH), dict[str, Path](), dict[Job, Path]()
    for role, other in job.inputs.items():
        if other.settings.get("checksum"):
            # A recording needs no command of its own. It is read where the cache has it, since
            # another of the same name may take its place under the root at any time.
            folders[role] = execute(other, {}, cache)
            if job.kind == "train":
                tell_notes(made.setdefault(other, folders[role]))
        elif not (folder := folders.setdefault(role, root / other.folder)).exists():
            raise DwmError(f"{folder} is missing; run `dwm {other.kind}` first")
        else:
            _compare(other, folder, asked_for)
    if "model" in folders and not made_from(folders["model"], folders["episodes"], cache.scratch):
        raise DwmError(
            f"{folders['model']} was trained on other episodes than these; train it again"
        )
    for trial in (trial for control in job.after for trial in control.settings["trials"]):
        try:
            Evaluation.of(trial, Store(folders["episodes"]))
        except DwmError as error:
            print(f"dwm: this model will have nothing to plan: {error}", file=sys.stderr)
    made[job] = folders[job.kind] = execute(job, folders, cache)
    tell_notes(made[job])
    with FileLock(root / SCRATCH / "publish.lock"):
        for done, entry in made.items():
            publish(entry, root / done.folder)
    return folders
