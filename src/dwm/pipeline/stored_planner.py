"""A model's file stores its planner, which is in no training's key, and so may be another run's."""

import shutil
import tempfile
from pathlib import Path

from pydantic_core import to_jsonable_python

from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.files import write_json
from dwm.core.layout import MODEL_FILE
from dwm.core.records import PROVENANCE, checksums
from dwm.pipeline.cache import Cache, has_files, provenance_of
from dwm.pipeline.fingerprint import plain
from dwm.pipeline.jobs import Job
from dwm.training.recipe import recipe_in


def with_own_planner(job: Job, entry: Path, cache: Cache) -> Path:
    """`entry`; or, if it is a model with another planner than the job's, a copy with that one."""
    if job.kind != "train" or not has_files(entry, whole=True):
        return entry
    cem, made = job.settings["recipe"].cem, provenance_of(entry)
    for other in cache.results({made["key"]}, made["inputs"], whole=True, like=entry):
        header, _ = read_arrays(other / MODEL_FILE, "checkpoint")
        if plain(recipe_in(header, str(other)).cem) == plain(cem):
            return other

    header, arrays = read_arrays(entry / MODEL_FILE, "checkpoint")
    with tempfile.TemporaryDirectory(dir=cache.scratch) as scratch:
        copy = shutil.copytree(entry, Path(scratch, "model"))
        header["cem"] = to_jsonable_python(cem)
        write_arrays(copy / MODEL_FILE, "checkpoint", header, arrays)
        write_json(copy / PROVENANCE, "provenance", made | {"files": checksums(copy)})
        return cache.take(copy)
