"""What git keeps of the jobs: each one's records, and the first seed's weights and curves."""

import gzip
import shutil
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

from dwm.core import layout
from dwm.core.files import atomic, atomic_folder, copy_file, remove_ours, sha256, write_text
from dwm.core.records import PROVENANCE
from dwm.pipeline.cache import RECORDS, Cache, content_of, provenance_of
from dwm.pipeline.jobs import Job, records_of
from dwm.pipeline.links import inputs_text
from dwm.pipeline.study import Study

SHIPPED_BYTES = 32_000_000  # of a method's models, over all the tasks
TOO_LARGE = "TOO_LARGE.txt"
JOB_LIST = "jobs.txt"  # in each stage's folder, which git would not keep if it were empty
INPUTS = "collect/inputs.txt"  # see links.py


def stage_folders(root: Path) -> list[Path]:
    return [file.parent for file in (root / layout.RESULTS).rglob(JOB_LIST)]


def restore(root: Path, cache: Cache) -> dict[str, Path]:
    """Give the cache what git keeps. Returns each job's entry, by the job's name."""
    weights = (root / layout.CHECKPOINTS).rglob("*.safetensors")
    spares = {sha256(path): path for path in (*weights, *(root / layout.CURVES).glob("*.csv"))}
    folders = [folder for stage in stage_folders(root) for folder in stage.glob("[!.]*/")]
    entries = {f.name: cache.adopt(f, spares) for f in (*folders, root / layout.SHOWCASE)}
    return {name: entry for name, entry in entries.items() if entry}


def shipped(study: Study) -> Iterator[tuple[str, str, list[Job]]]:
    """Each task and method, with the jobs whose weights git keeps.

    Those are a model's training, and any job that fits its success head or its slow features.
    """
    for task, method in product(study.tasks, study.shipped_methods):
        training = study.first("train", task, method)
        run = training.name.partition("@")[2]
        plans = filter(None, map(study.jobs.get, (f"plan@{run}", f"cost@{run}-slow")))
        yield task, method, [training, *(job for job in plans if job.settings["planning"].fits)]


def needed_whole(study: Study, root: Path) -> list[Job]:
    """The shipped jobs, unless their weights are known to be too large."""
    return [
        job
        for task, method, jobs in shipped(study)
        if not (root / layout.CHECKPOINTS / task / method / TOO_LARGE).exists()
        for job in jobs
    ]


def record_files(folder: Path) -> list[str]:
    """The names of those in a job's folder that we wrote. Any other is the user's."""
    names = sorted(RECORDS & provenance_of(folder).get("files", {}).keys())
    stored = (layout.PACKED_PLANNING_FILE if n == layout.PLANNING_FILE else n for n in names)
    return [name for name in (*stored, PROVENANCE) if (folder / name).exists()]


def remove_records(folder: Path) -> None:
    if folder.exists():
        remove_ours(folder, record_files(folder))


def keep_records(entry: Path, folder: Path, names: set[str]) -> None:
    """Only files that differ are written, as zlib's versions need not pack alike."""
    folder.mkdir(parents=True, exist_ok=True)
    outdated = set(record_files(folder))
    for name in (*sorted(names & provenance_of(entry)["files"].keys()), PROVENANCE):
        packed = name == layout.PLANNING_FILE
        path = folder / (layout.PACKED_PLANNING_FILE if packed else name)
        outdated.discard(path.name)
        content = (entry / name).read_bytes()
        if not path.exists() or content_of(folder / name) != content:
            with atomic(path) as draft:
                draft.write_bytes(gzip.compress(content, mtime=0) if packed else content)
    remove_ours(folder, outdated)


def curve_of(task: str, method: str, root: Path) -> Path:
    """Where `dvc plots` looks."""
    return root / layout.CURVES / f"{task}-{method}.csv"


def shipped_files(folder: Path) -> list[str]:
    fitted = [path.name for path in folder.glob("*") if layout.FITTED_FILE.fullmatch(path.name)]
    return [layout.MODEL_FILE, TOO_LARGE, *fitted]


def drop_other_weights(runs: list[tuple[str, str]], root: Path) -> None:
    """Those that a study shipped, as their curve shows, and that this one has not."""
    for folder in list((root / layout.CHECKPOINTS).glob("*/*/")):
        task, method = folder.parent.name, folder.name
        if (task, method) not in runs and curve_of(task, method, root).exists():
            remove_ours(folder, shipped_files(folder))
            remove_ours(folder.parent, [])


def _keep_weights(entries: list[Path], folder: Path, most_bytes: int) -> None:
    """The first entry is the model's. What was fitted to that very model stays beside it."""
    names = ((entry, name) for entry in entries for name in provenance_of(entry)["files"])
    files = [entry / name for entry, name in names if name not in RECORDS]
    at_hand = all(file.exists() for file in files)
    fits = at_hand and sum(file.stat().st_size for file in files) <= most_bytes
    model = folder / layout.MODEL_FILE
    is_same = fits and model.exists() and sha256(model) == sha256(entries[0] / model.name)
    with atomic_folder(folder, () if is_same else shipped_files(folder)) as draft:
        if fits:
            for file in files:
                shutil.copyfile(file, draft / file.name)
        else:
            write_text(draft / TOO_LARGE, "This model is too large for git; see data/models.\n")


def _listed(folder: Path) -> dict[str, dict]:
    """The provenance of each job whose records a stage's folder has."""
    file = folder / JOB_LIST
    names = file.read_text(encoding="utf-8").split() if file.exists() else []
    return {name: provenance_of(folder / name) for name in names}


def keep(study: Study, stage: str, found: Mapping[Job, Path], root: Path) -> bool:
    """Write a stage's output from the cache entries of its jobs. Returns whether it has changed."""
    jobs = [job for job in study.select(stage) if job.kind != "showcase"]
    first_seeds = set()
    for task, method, own in shipped(study):
        training = own[0]
        if set(own) & set(jobs):
            most_bytes = SHIPPED_BYTES // len(study.tasks)
            weights = root / layout.CHECKPOINTS / task / method
            _keep_weights([found[job] for job in own if job in found], weights, most_bytes)
        if training in jobs:
            first_seeds.add(training)
            copy_file(found[training] / layout.CURVE_FILE, curve_of(task, method, root))

    folder = root / layout.RESULTS / records_of(stage)
    before = _listed(folder)
    for name in before.keys() - {job.name for job in jobs}:
        remove_records(folder / name)
    write_text(folder / JOB_LIST, "".join(f"{job.name}\n" for job in jobs))
    for job in jobs:
        names = RECORDS - {layout.CURVE_FILE} if job in first_seeds else RECORDS
        keep_records(found[job], folder / job.name, names)
    if stage == "collect":
        write_text(root / layout.RESULTS / INPUTS, inputs_text(study, root))
    return _listed(folder) != before
