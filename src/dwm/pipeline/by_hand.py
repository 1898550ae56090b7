"""One job on the inputs that a folder holds, which may have been made with other settings."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic_core import to_jsonable_python

from dwm.config.recipes import with_every_option
from dwm.core.arrays import read_arrays
from dwm.core.documents import leaves
from dwm.core.errors import DwmError
from dwm.core.layout import MODEL_FILE, SCRATCH
from dwm.core.opened import changed_files
from dwm.core.records import made_from
from dwm.data.store import Store
from dwm.pipeline.cache import Cache, provenance_of
from dwm.pipeline.execute import execute
from dwm.pipeline.jobs import Job
from dwm.pipeline.runner import publish
from dwm.training.recipe import recipe_in


def _made_with(job: Job, folder: Path) -> dict[str, Any]:
    if job.kind == "train":
        header, _ = read_arrays(folder / MODEL_FILE, "checkpoint")
        recipe = recipe_in(header, str(folder))
        return {"recipe": recipe.but(task=with_every_option(recipe.task))}
    store = Store(folder)
    known = {key: value for key, value in store.settings.items() if key in job.settings}
    return job.settings | known | {"task": with_every_option(store.task)}


def _compare(job: Job, folder: Path, asked_for: list[str]) -> None:
    """Other physics, an edited plug-in, or another value of a key set by name, is an error."""
    then, now = _made_with(job, folder), job.settings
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
    earlier = plugins_then or {}
    edited = [name for name in earlier if plugins_now.get(name, earlier[name]) != earlier[name]]
    for name in (*edited, *changed_files(provenance_of(folder))):
        raise DwmError(f"{name} has changed since {folder} was made; run `dwm {job.kind}` again")


def inputs_at_hand(
    job: Job, root: Path, asked_for: list[str], given: Mapping[str, Path] = {}
) -> dict[str, Path]:
    """Their folders by role: those that are `given`, and the others under `root`."""
    folders = dict(given)
    for role, other in job.inputs.items():
        if role not in folders:
            folders[role] = root / other.folder
            if not folders[role].exists():
                raise DwmError(f"{folders[role]} is missing; run `dwm {other.kind}` first")
            _compare(other, folders[role], asked_for)
    if "model" in folders and not made_from(folders["model"], folders["episodes"], root / SCRATCH):
        raise DwmError(
            f"{folders['model']} was trained on other episodes than these; train it again"
        )
    return folders


def run_alone(job: Job, root: Path, asked_for: list[str]) -> None:
    """`asked_for` has the keys that were set by name."""
    entry = execute(job, inputs_at_hand(job, root, asked_for), Cache(root / SCRATCH))
    with FileLock(root / SCRATCH / "publish.lock"):
        publish(entry, root / job.folder)
