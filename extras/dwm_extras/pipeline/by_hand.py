"""One job by hand, whose task may be a recording or someone else's environment."""

import sys
from pathlib import Path

from filelock import FileLock

from dwm.core.arrays import read_arrays
from dwm.core.errors import DwmError
from dwm.core.layout import MODEL_FILE, SCRATCH
from dwm.data.store import Store
from dwm.pipeline.by_hand import inputs_at_hand
from dwm.pipeline.cache import Cache
from dwm.pipeline.execute import execute
from dwm.pipeline.jobs import Job
from dwm.pipeline.runner import publish
from dwm.planning.trials import Evaluation
from dwm.training.recipe import recipe_in
from dwm_extras.compact.choice import with_components
from dwm_extras.recipe import extended
from dwm_extras.recordings.origins import refuse_namesake, remember_sources

ELSEWHERE = "give this one another --output"


def _follow_choice_of_latent(training: Job, root: Path) -> None:
    """Compact's training may have chosen principal components; its settings are the same."""
    file = root / training.folder / MODEL_FILE
    if file.exists():
        stored = extended(recipe_in(read_arrays(file, "checkpoint")[0], str(file)))
        if stored.objective.name == "compact" and stored.encoder.is_components:
            training.settings["recipe"] = with_components(training.settings["recipe"])


def run_alone(job: Job, root: Path, asked_for: list[str], by_path: bool) -> dict[str, Path]:
    """Returns the folders that it read, by role, and under its kind the one that it wrote.

    `by_path` says that the task's name was made from a path or an id, and so may be another's too.
    """
    cache, collection = Cache(root / SCRATCH), job.inputs.get("episodes", job)
    if by_path:
        refuse_namesake(collection, root, ELSEWHERE)
    given: dict[str, Path] = {}
    made: dict[Job, Path] = {}  # here and now
    if collection is not job and collection.reads:
        # A recording needs no command of its own. It is read where the cache has it, since
        # another of the same name may take its place under the root at any time.
        given["episodes"] = execute(collection, {}, cache)
        if job.kind == "train" and collection.tell:
            made[collection] = given["episodes"]
            collection.tell(given["episodes"])
    if "model" in job.inputs:
        _follow_choice_of_latent(job.inputs["model"], root)
    folders = inputs_at_hand(job, root, asked_for, given)
    for trial in (trial for control in job.after for trial in control.settings["trials"]):
        try:
            Evaluation.of(trial, Store(folders["episodes"]))
        except DwmError as error:
            print(f"dwm: this model will have nothing to plan: {error}", file=sys.stderr)
    made[job] = folders[job.kind] = execute(job, folders, cache)
    if job.tell:
        job.tell(made[job])
    with FileLock(root / SCRATCH / "publish.lock"):
        if by_path:  # another may have been trained meanwhile
            refuse_namesake(collection, root, ELSEWHERE)
        remember_sources(made, root)
        for done, entry in made.items():
            publish(entry, root / done.folder)
    return folders
