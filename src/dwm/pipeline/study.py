"""The spec of every stage in dvc.yaml, from params.yaml."""

from collections.abc import Iterator
from typing import Any

from dwm.config.params import Params
from dwm.core import layout
from dwm.core.names import TASK_LABELS
from dwm.pipeline.components import variant_recipe
from dwm.pipeline.spec import Spec
from dwm.pipeline.task_stages import TaskStages, make_spec
from dwm.stages import (
    gather,
    index,
    ship,
    showcase,
)

SHOWCASE_TASK = "pusht_w"
# Of params.yaml, what no result depends on, or what the study's description has in a checked form.
NOT_RECORDED: dict[str, Any] = {"output": True, "decoder": True, "tasks": {"__all__": {"options"}}}


def _variants(params: Params, tasks: dict[str, TaskStages]) -> Iterator[Spec]:
    episodes = {
        v.task: layout.episodes(v.task) if v.task in tasks else None
        for v in params.variants.values()
    }
    yield make_spec(
        "index", layout.INDEX, index.Job(episodes=episodes), [e for e in episodes.values() if e]
    )
    for name, variant in params.variants.items():
        of = variant_recipe(params, name, variant)
        if variant.task in tasks and variant.method in params.study.methods:
            yield from tasks[variant.task].variant(name, variant, of)
        else:
            skip = f"the study leaves out {variant.method} on {variant.task}"
            yield Spec(name=f"train_variant@{name}", out=layout.variant_model(name), skip=skip)
            yield Spec(
                name=f"evaluate_variant@{name}", out=layout.record("variants", name), skip=skip
            )


def _gather(params: Params, tasks: dict[str, TaskStages], active: list[Spec]) -> Spec:
    trainings = {s.out: s.job["recipe"] for s in active if s.kind == "train"}
    variants = {
        n: layout.variant_model(n) for n in params.variants if layout.variant_model(n) in trainings
    }
    first = {
        (t, m): layout.model(t, m, params.study.seeds[0])
        for t in tasks
        for m in params.study.methods
    }
    described: dict[str, Any] = {
        name: {
            "component": stages.component.model_dump(mode="json"),
            "world_effect": stages.task.describe()[0],
            "physics": stages.task.describe()[1],
            "unit": stages.task.unit,
            "physical_error": stages.task.physical_error,
            "seeds": params.seeds_of(name),
            "cem": stages.cem.model_dump(),
        }
        for name, stages in tasks.items()
    }
    study = {
        "params": params.model_dump(mode="json", exclude=NOT_RECORDED),
        "left_out": [name for name in TASK_LABELS if name not in tasks],
        "tasks": described,
        "methods": {
            m: trainings[folder]["objective"]["options"] for (_, m), folder in first.items()
        },
        "variants": {
            name: trainings[folder]["objective"]["options"] for name, folder in variants.items()
        },
    }
    sources = [s.out for s in active if s.kind not in ("decode", "index")]
    job = gather.Job(
        study=study,
        records=[folder for folder in sources if folder.startswith(layout.record())],
        curves={f"{task}-{method}": folder for (task, method), folder in first.items()},
        sources=sources,
    )
    return make_spec("gather", layout.RESULTS, job, sources)


def _for_viewing(params: Params, tasks: dict[str, TaskStages]) -> Iterator[Spec]:
    seed, methods = params.study.seeds[0], params.study.methods
    files: dict[str, str] = {}
    for name, stages in tasks.items():
        for method in methods:
            folders = {
                layout.MODEL_FILE: layout.model(name, method, seed),
                layout.DECODER_FILE: layout.decoder(name, method),
            }
            if stages.task.needs_success_head:
                folders[layout.head_file(seed)] = layout.record(name, method, "plan")
            files |= {
                f"{name}/{method}/{file}": f"{folder}/{file}" for file, folder in folders.items()
            }
    yield make_spec(
        "ship",
        layout.CHECKPOINTS,
        ship.Job(files=files),
        [f.rpartition("/")[0] for f in files.values()],
    )

    shown = tasks.get(SHOWCASE_TASK) or next(iter(tasks.values()))
    job = showcase.Job(
        episodes=shown.episodes,
        models={method: layout.model(shown.name, method, seed) for method in methods},
        decoders={method: layout.decoder(shown.name, method) for method in methods},
    )
    yield make_spec(
        "showcase",
        layout.SHOWCASE,
        job,
        [job.episodes, *job.models.values(), *job.decoders.values()],
    )


def study_specs(params: Params) -> dict[str, Spec]:
    """By stage name, each after those that it needs."""
    every = {name: TaskStages(params, name) for name in params.tasks}
    for stages in every.values():
        stages.shifted_trials()  # a bad shift is an error even on a task that is left out
    tasks = {name: every[name] for name in params.study.tasks}
    specs: list[Spec] = []
    for stages in tasks.values():
        specs += stages.data()
        for method in params.study.methods:
            specs += stages.method(method)
    specs += _variants(params, tasks)
    specs.append(_gather(params, tasks, [spec for spec in specs if not spec.skip]))
    specs += _for_viewing(params, tasks)
    return {spec.name: spec for spec in specs}
