"""The stage `paper_scale`: runs at the paper's size, recorded one at a time as GPUs allow.

Its folder is laid out as any study's. The jobs run under the scale's own `output`, and only their
records are copied in, once all of them have finished.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dwm.analysis.results import Results
from dwm.config.load import load_params
from dwm.core import layout
from dwm.core.documents import Document, dotted
from dwm.core.errors import DwmError
from dwm.core.files import remove_ours
from dwm.core.names import METHODS, label
from dwm.core.processes import locked
from dwm.data.store import Store
from dwm.pipeline.cache import RECORDS
from dwm.pipeline.committed import keep_records, remove_records, shipped_files
from dwm.pipeline.index import described, write_lists
from dwm.pipeline.jobs import Job
from dwm.pipeline.runner import Runner, Workers
from dwm.pipeline.study import Study
from dwm.planning.records import read_cases
from dwm.planning.trials import Evaluation

SHARED = ("loss", "model", "train", "cem", "diagnostics", "success_head", "objectives")
NO_EFFECT = ("train.compile", "most_seeds")  # on what a record means


def _subject(job: Job) -> Document:
    """Whose records the job makes: a task's, or those of one of its models."""
    recipe = job.inputs.get("model", job).settings.get("recipe")
    model = {"method": recipe.objective.name, "seed": recipe.seed} if recipe else {}
    return {"task": job.task, **model}


def _kept(recorded: Document, jobs: Iterable[Job]) -> Document:
    """The recorded jobs that these do not replace. Controls stay as long as a model of theirs."""
    replaced = [_subject(job) for job in jobs]
    models = [j["of"] for j in recorded.values() if "seed" in j["of"] and j["of"] not in replaced]
    stays = [*models, *({"task": model["task"]} for model in models)]
    return {name: job for name, job in recorded.items() if job["of"] in stays}


def _settings(study: Document, tasks: Iterable[str]) -> dict[str, object]:
    """Those that all tasks share, and these tasks' own."""
    own = {
        task: study["params"]["tasks"][task]
        | {"options": study["tasks"][task]["component"]["options"]}
        for task in tasks
    }
    return dotted({group: study["params"][group] for group in SHARED} | {"tasks": own})


def _refuse_other_settings(ours: Document, recorded: Results, tasks: Iterable[str]) -> None:
    """`tasks` are those of ours that keep a recorded model."""
    usual = dotted(load_params(scale="paper").model_dump(mode="json"))  # for keys added since
    theirs = usual | _settings(recorded.study, tasks)
    for key, value in _settings(ours, tasks).items():
        if theirs.get(key) != value and not key.endswith(NO_EFFECT):
            raise DwmError(
                f"{key} is {value}, but the runs in {recorded.root} have {theirs.get(key)}, so the "
                "new ones cannot join them; to start anew, move that folder away"
            )


def _refuse_other_cases(controls: Job, episodes: Store, recorded: Results) -> None:
    """New models are set beside the recorded controls, so they must get the same cases."""
    for trial in controls.settings["trials"]:
        test = Evaluation.of(trial, episodes)
        theirs = read_cases(recorded.case_files, test.key)[: len(test.cases)]
        same = len(theirs) == len(test.cases) and all(
            a.episode == b.episode and np.allclose(a.goal, b.goal)
            for a, b in zip(test.cases, theirs, strict=True)
        )
        if not same:
            raise DwmError(
                f"this code and machine give {label(controls.task)} other cases than those in "
                f"{recorded.root}; to start anew, move that folder away"
            )


def _joined(ours: Document, theirs: Document, jobs: Document) -> Document:
    """The study.json of these jobs, of which some may be from the earlier study `theirs`."""
    models = [job["of"] for job in jobs.values() if "seed" in job["of"]]
    others = {model["task"] for model in models} - ours["tasks"].keys()
    settings = ours["params"]["tasks"] | {task: theirs["params"]["tasks"][task] for task in others}
    facts = theirs["tasks"] | ours["tasks"]
    tasks = {
        task: facts[task] | {"seeds": sorted({m["seed"] for m in models if m["task"] == task})}
        for task in settings
        if task in facts
    }
    methods = theirs["methods"] | ours["methods"]
    chosen = {
        "tasks": list(tasks),
        "methods": [name for name in METHODS if name in methods],
        "seeds": sorted({model["seed"] for model in models}),
    }
    params = ours["params"] | {"study": ours["params"]["study"] | chosen, "tasks": settings}
    left_out = [task for task in ours["left_out"] if task not in tasks]
    return ours | {"params": params, "tasks": tasks, "methods": methods, "left_out": left_out}


def _drop(job: Document, root: Path) -> None:
    """A replaced job's records; and its model, which no record would describe."""
    remove_records(root / layout.RESULTS / job["records"])
    of = job["of"]
    if of.get("seed") == 0:  # only that seed has a model in git
        folder = root / layout.CHECKPOINTS / of["task"] / of["method"]
        if folder.exists():
            remove_ours(folder, shipped_files(folder))


def record(study: Study, root: Path, workers: Workers) -> None:
    """Run the study's main runs, and file their records under `root`."""
    ours, work = described(study), Path(study.params.output)
    recorded = Results(root) if (root / layout.RESULTS).exists() else None
    earlier = recorded.index if recorded else {}
    jobs = [job for job in study.jobs.values() if job.kind != "showcase"]
    kept = _kept(earlier, jobs)
    joining = [task for task in study.tasks if f"controls@{task}" in kept]
    jobs = [job for job in jobs if job.name not in kept]

    with locked(work):
        runner = Runner(work, study)
        if recorded and kept:
            _refuse_other_settings(ours, recorded, joining)
            for task in joining:
                episodes = study.tasks[task].episodes
                runner.run([episodes], workers, whole=[episodes])
                controls = study.jobs[f"controls@{task}"]
                _refuse_other_cases(controls, Store(runner.found[episodes]), recorded)
        runner.run(jobs, workers)

        for name in earlier.keys() - kept.keys():
            _drop(earlier[name], root)
        for job in jobs:
            keep_records(runner.found[job], root / layout.RESULTS / job.records, RECORDS)
            folder = os.path.relpath(work / job.folder, root)
            kept[job.name] = {"records": job.records, "folder": folder, "of": _subject(job)}
        # Seed by seed, as in any study.
        listed = dict(sorted(kept.items(), key=lambda item: item[1]["of"].get("seed", -1)))
        theirs = recorded.study if recorded else ours
        write_lists(root / layout.RESULTS, listed, _joined(ours, theirs, listed))
