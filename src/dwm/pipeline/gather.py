"""The `gather` stage: all records in one folder, and the first seed's models in another."""

from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from dwm.config.recipes import OWN_GROUPS
from dwm.core import layout
from dwm.core.files import atomic_folder, copy_file, write_json, write_text
from dwm.core.names import TASK_LABELS
from dwm.core.records import PROVENANCE, checksums
from dwm.pipeline.cache import provenance_of
from dwm.pipeline.jobs import Job
from dwm.pipeline.records import join
from dwm.pipeline.study import Study, TaskJobs

SHIPPED_BYTES, TOO_LARGE = 32_000_000, "TOO_LARGE.txt"
# Of params.yaml, what no result depends on, or what the study's description has in a checked form.
NOT_RECORDED: dict[str, Any] = {"output": True, "decoder": True, "tasks": {"__all__": {"options"}}}


def _own(jobs: TaskJobs, method: str) -> dict[str, Any]:
    """The groups of settings that a method's overrides change."""
    shared = dict(jobs.params) | dict(jobs.settings) | {"cem": jobs.cem}
    own = dict(jobs.recipes[method])
    return to_jsonable_python({key: own[key] for key in OWN_GROUPS if own[key] != shared[key]})


def _facts(jobs: TaskJobs) -> dict[str, Any]:
    return {
        "component": jobs.component.model_dump(mode="json"),
        **dict(zip(("world_effect", "physics"), jobs.task.describe(), strict=True)),
        "unit": jobs.task.unit,
        "physical_error": jobs.task.physical_error,
        "seeds": jobs.params.seeds_of(jobs.name),
        "cem": jobs.cem.model_dump(),
        "own": {method: own for method in jobs.methods if (own := _own(jobs, method))},
    }


def _description(study: Study) -> dict[str, Any]:
    params, first = study.params, next(iter(study.tasks.values()))
    return {
        "params": params.model_dump(mode="json", exclude=NOT_RECORDED),
        "left_out": [name for name in TASK_LABELS if name not in study.tasks],
        "tasks": {name: _facts(jobs) for name, jobs in study.tasks.items()},
        "methods": {method: of.objective.options for method, of in first.recipes.items()},
        "variants": {
            name: jobs.recipes[jobs.methods[0]].objective.options
            for name, jobs in study.variants.items()
        },
        "variant_tasks": {
            name: _facts(jobs)
            | {
                "settings": jobs.settings.model_dump(mode="json"),
                "model": jobs.params.model.model_dump(),
            }
            for name, jobs in study.variants.items()
            if params.variants[name].overrides
        },
    }


def shipped(study: Study) -> dict[Job, str]:
    """The jobs whose weights git keeps, each with its folder under checkpoints/."""
    return {
        study.first(kind, name, method): f"{name}/{method}"
        for name, jobs in study.tasks.items()
        for method in study.params.study.methods
        for kind in ("train", "decode", *["plan"] * jobs.task.needs_success_head)
    }


def _vouch(folder: Path, jobs: Any) -> None:
    content = {"stage": "gather", "files": checksums(folder)}
    write_json(
        folder / PROVENANCE, "provenance", content | {"lineage": {j.name: j.key for j in jobs}}
    )


def gather(study: Study, found: dict[Job, Path], root: Path) -> None:
    jobs, places = [job for job in study.jobs.values() if job.kind != "showcase"], shipped(study)
    with atomic_folder(root / layout.RESULTS) as out:
        join({job: found[job] for job in jobs}, out)
        for job in (job for job in jobs if job.kind == "train"):
            name = places.get(job, job.name).replace("/", "-")
            folder = "curves" if job in places else "other_curves"  # `dvc plots` draws the first
            copy_file(found[job] / "curve.csv", out / folder / f"{name}.csv")
        write_json(out / "study.json", "study", _description(study))
        _vouch(out, jobs)

    weights = {
        f"{place}/{name}": found[job] / name
        for job, place in places.items()
        for name in provenance_of(found[job])["files"]
        if name.endswith(".safetensors") and name != layout.ACTIONS_FILE
    }
    with atomic_folder(root / layout.CHECKPOINTS) as out:
        sizes = (p.stat().st_size if p.exists() else SHIPPED_BYTES for p in weights.values())
        if sum(sizes) > SHIPPED_BYTES:
            write_text(out / TOO_LARGE, "These models are too large for git; see data/models.\n")
        else:
            for name, source in weights.items():
                copy_file(source, out / name)
        _vouch(out, places)
