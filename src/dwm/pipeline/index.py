"""The `index` stage: the study's settings, and the list of the records that belong to it."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from pydantic_core import to_jsonable_python

from dwm.config.recipes import OWN_GROUPS
from dwm.core import layout
from dwm.core.documents import Document
from dwm.core.files import sha256, write_json
from dwm.core.names import TASK_LABELS
from dwm.core.records import PROVENANCE
from dwm.pipeline.cache import provenance_of
from dwm.pipeline.committed import (
    INPUTS,
    JOB_LIST,
    curve_of,
    drop_other_weights,
    record_files,
    shipped,
)
from dwm.pipeline.fingerprint import plain
from dwm.pipeline.jobs import records_of
from dwm.pipeline.study import Study
from dwm.pipeline.task_jobs import TaskJobs


def _own_settings(task: TaskJobs, method: str) -> Document:
    """The groups of settings that a method's overrides change."""
    shared = dict(task.params) | dict(task.settings)
    shared |= {"cem": task.cem, "model": task.params.model_of(task.name)}
    own = dict(task.recipes[method])
    changed = (key for key in OWN_GROUPS if plain(own[key]) != plain(shared[key]))
    return to_jsonable_python({key: own[key] for key in changed})


def _facts(task: TaskJobs) -> Document:
    world_effect, physics = task.task.describe()
    own = {method: _own_settings(task, method) for method in task.methods}
    return {
        "component": task.component.model_dump(mode="json"),
        "world_effect": world_effect,
        "physics": physics,
        "unit": task.task.unit,
        "physical_error": task.task.physical_error,
        "seeds": task.params.seeds_of(task.name),
        "cem": task.cem.model_dump(),
        "own": {method: settings for method, settings in own.items() if settings},
    }


def described(study: Study) -> Document:
    """The content of study.json."""
    # No result depends on `output`, and each task's facts have its options in a checked form.
    params = study.params.model_dump(mode="json")
    del params["output"]
    for task in params["tasks"].values():
        del task["options"]

    options, variant_tasks = {}, {}
    for name, task in study.variants.items():
        variant = study.params.variants[name]
        options[name] = task.recipes[variant.method].objective.options
        fixed = {key: value for key, value in variant.fixed_loss.items() if key in options[name]}
        params["variants"][name]["loss"] = fixed
        if variant.overrides:
            variant_tasks[name] = _facts(task) | {
                "settings": task.settings.model_dump(mode="json"),
                "model": task.params.model.model_dump(),
            }
    recipes = next(iter(study.tasks.values())).recipes
    return {
        "params": params,
        "left_out": [name for name in TASK_LABELS if name not in study.tasks],
        "tasks": {name: _facts(task) for name, task in study.tasks.items()},
        "methods": {method: recipe.objective.options for method, recipe in recipes.items()},
        "variants": options,
        "variant_tasks": variant_tasks,
    }


def write_lists(results: Path, jobs: Document, study: Document, more: Iterable[Path] = ()) -> None:
    """The files by which `Results` finds a folder's records, and knows them to be whole.

    They list our own files alone: the jobs' records and `more`. Those of the last list that are not
    in this one are removed, and no other file is.
    """
    folders = [results / job["records"] for job in jobs.values()]
    files = [folder / name for folder in folders for name in record_files(folder)]
    files += [*more, results / layout.JOBS_FILE, results / layout.STUDY_FILE]
    names = sorted(file.relative_to(results).as_posix() for file in files)
    for name in provenance_of(results).get("files", {}).keys() - set(names):
        if (results / name).is_file() and results.resolve() in (results / name).resolve().parents:
            (results / name).unlink()
            with contextlib.suppress(OSError):  # it is not empty
                os.removedirs((results / name).parent)

    write_json(results / layout.JOBS_FILE, "jobs", {"jobs": jobs})
    write_json(results / layout.STUDY_FILE, "study", study)
    checksums = {name: sha256(results / name) for name in names}
    write_json(results / PROVENANCE, "provenance", {"stage": "index", "files": checksums})


def write_index(study: Study, root: Path) -> None:
    """It removes what the study no longer has, which the cache keeps."""
    results = root / layout.RESULTS
    runs = [(task, method) for task, method, _ in shipped(study)]
    drop_other_weights(runs, root)
    more = [results / records_of(stage) / JOB_LIST for stage in study.stages if stage != "index"]
    more += [results / INPUTS, *(curve_of(task, method, root) for task, method in runs)]
    jobs = {
        job.name: {"records": job.records, "folder": job.folder}
        for job in study.jobs.values()
        if job.stage != "index"
    }
    write_lists(results, jobs, described(study), more)
