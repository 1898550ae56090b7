"""One job on the inputs that a folder holds, which may have been made with other settings."""

import sys
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic_core import to_jsonable_python

from dwm.compact.choice import with_components
from dwm.config.recipes import with_every_option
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
from dwm.pipeline.sources import refuse_namesake, remember_sources
from dwm.planning.trials import Evaluation
from dwm.training.recipe import Recipe

ELSEWHERE = "give this one another --output"


def _made_with(job: Job, folder: Path) -> dict[str, Any]:
    if job.kind == "train":
        header, _ = read_arrays(folder / MODEL_FILE, "checkpoint")
        recipe = Recipe.parse(header.get("recipe"), f"{folder}: recipe")
        return {"recipe": recipe.but(task=with_every_option(recipe.task))}
    store = Store(folder)
    made = job.settings | {"task": with_every_option(store.task), "data": store.sizes}
    return made | {key: value for key, value in store.stored_frames.items() if key in made}


def _compare(job: Job, folder: Path, asked_for: list[str]) -> None:
    """Other physics, an edited plug-in, or another value of a key set by name, is an error."""
    then, now = _made_with(job, folder), job.settings
    is_compact = job.kind == "train" and then["recipe"].objective.name == "compact"
    if is_compact and then["recipe"].encoder.part == "components":  # as its training may choose
        now = {"recipe": with_components(now["recipe"])}
    made, asked = (dict(leaves(to_jsonable_python(settings))) for settings in (then, now))
    named = {key.rpartition(".")[2] for key in asked_for}
    for key in sorted(made.keys() | asked.keys()):
        if made.get(key) == asked.get(key):
            continue
        was, wanted = made.get(key, "its default"), asked.get(key, "its default")
        setting = ".".join(key).removeprefix("recipe.")
        difference = f"{folder} was made with {setting} = {was}, not {wanted}"
        if "task" in key or named.intersection(key):
            raise DwmError(
                f"{difference}; pass the same settings to both, or run `dwm {job.kind}` again"
            )
        print(f"dwm: {difference}; using it as it is", file=sys.stderr)

    plugins_then, plugins_now = provenance_of(folder).get("plugins"), job.code_now.theirs
    if plugins_then is None and plugins_now:
        unsure = f"{folder} does not say which {min(plugins_now)} made it"
        print(f"dwm: {unsure}; using it as it is", file=sys.stderr)
    for name, then in (plugins_then or {}).items():
        if plugins_now.get(name, then) != then:
            raise DwmError(
                f"{name} has changed since {folder} was made; run `dwm {job.kind}` again"
            )


def run_alone(job: Job, root: Path, asked_for: list[str], by_path: bool) -> dict[str, Path]:
    """Returns the folders that it read, by role, and under its kind the one that it wrote.

    `by_path` says that the task's name was made from a path or an id, and so may be another's too.
    """
    cache, collection = Cache(root / SCRATCH), job.inputs.get("episodes", job)
    if by_path:
        refuse_namesake(collection, root, ELSEWHERE)
    folders: dict[str, Path] = {}
    made: dict[Job, Path] = {}  # here and now
    for role, other in job.inputs.items():
        if other.settings.get("checksum"):
            # A recording needs no command of its own. It is read where the cache has it, since
            # another of the same name may take its place under the root at any time.
            folders[role] = execute(other, {}, cache)
            if job.kind == "train":
                made[other] = folders[role]
                tell_notes(folders[role])
        else:
            folders[role] = root / other.folder
            if not folders[role].exists():
                raise DwmError(f"{folders[role]} is missing; run `dwm {other.kind}` first")
            _compare(other, folders[role], asked_for)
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
        if by_path:  # another may have been trained meanwhile
            refuse_namesake(collection, root, ELSEWHERE)
        remember_sources(made, root)
        for done, entry in made.items():
            publish(entry, root / done.folder)
    return folders
