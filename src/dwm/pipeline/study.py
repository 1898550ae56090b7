"""The spec of every stage in dvc.yaml, from params.yaml."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from dwm.config.params import Params, Variant
from dwm.core import layout
from dwm.core.names import TASK_LABELS
from dwm.core.schema import Settings
from dwm.pipeline.components import modules_of, recipe, task_component, variant_recipe
from dwm.pipeline.fingerprint import fingerprint
from dwm.pipeline.spec import Spec
from dwm.planning.trials import Trial
from dwm.stages import (
    collect,
    controls,
    decode,
    diagnose,
    evaluate,
    gather,
    index,
    ood,
    plan,
    ship,
    showcase,
    train,
)
from dwm.tasks.registry import build_task
from dwm.training.recipe import Recipe

PROTOCOLS: tuple[Literal["paper", "strict"], ...] = ("paper", "strict")
SHOWCASE_TASK = "pusht_w"
# Of params.yaml, what no result depends on, or what the study's description has in a checked form.
NOT_RECORDED: dict[str, Any] = {"output": True, "decoder": True, "tasks": {"__all__": {"options"}}}


def _spec(
    name: str, out: str, job: Settings, inputs: Sequence[str], code: Sequence[str] = ()
) -> Spec:
    module = type(job).__module__
    return Spec(
        name=name,
        out=out,
        kind=module.rpartition(".")[2],
        job=job.model_dump(mode="json"),
        inputs=list(inputs),
        code=fingerprint([module, *code]),
    )


class TaskStages:
    """The stages of one task."""

    def __init__(self, params: Params, name: str) -> None:
        self.params, self.name, self.settings = params, name, params.tasks[name]
        self.component = task_component(params, name)
        self.task = build_task(self.component)
        self.episodes, self.cem = layout.episodes(name), params.cem_of(name)

    def _spec(
        self,
        name: str,
        out: str,
        job: Settings,
        models: Sequence[str] = (),
        of: Recipe | None = None,
    ) -> Spec:
        code = modules_of(self.component, package="tasks")
        code += modules_of(of.objective, package="objectives") if of else []
        return _spec(name, out, job, [self.episodes, *models], code)

    def trials(self, experiment: str) -> list[Trial]:
        if experiment == "search":
            return [
                Trial(
                    experiment=experiment, name="strict", protocol=self.settings.strict, split=split
                )
                for split in ("tuning", "validation")
            ]
        return [
            Trial(experiment=experiment, name=n, protocol=getattr(self.settings, n))
            for n in PROTOCOLS
        ]

    def shifted_trials(self) -> list[Trial]:
        """With one planner seed, as in Figure 4."""
        trials = []
        for shift, changes in self.settings.shifts.items():
            options = build_task(self.component, **changes).model_dump(mode="json")
            for trial in self.trials("ood"):
                protocol = trial.protocol.but(planner_seeds=1)
                trials.append(
                    trial.but(
                        protocol=protocol, shift=shift, changes={k: options[k] for k in changes}
                    )
                )
        return trials

    def _planning(self, models: list[str], trials: list[Trial], variant: str = "") -> plan.Job:
        head = self.params.success_head if self.task.needs_success_head else None
        return plan.Job(
            episodes=self.episodes,
            models=models,
            variant=variant,
            trials=trials,
            cem=self.cem,
            success_head=head,
        )

    def _diagnosis(self, models: list[str], variant: str = "") -> diagnose.Job:
        return diagnose.Job(
            episodes=self.episodes,
            models=models,
            variant=variant,
            diagnostics=self.params.diagnostics,
            horizon=self.cem.horizon,
        )

    def data(self) -> Iterator[Spec]:
        job = collect.Job(task=self.component, data=self.settings.data)
        yield _spec(
            f"collect@{self.name}",
            self.episodes,
            job,
            [],
            modules_of(self.component, package="tasks"),
        )
        trials = self.trials("main") + self.shifted_trials()
        baselines = controls.Job(episodes=self.episodes, trials=trials, cem=self.cem)
        yield self._spec(f"controls@{self.name}", layout.record(self.name, "controls"), baselines)

    def method(self, method: str) -> Iterator[Spec]:
        params, key, models = self.params, f"{self.name}-{method}", []
        first = recipe(params, self.name, method, params.study.seeds[0])
        for seed in params.study.seeds:
            name, out = f"train@{key}-{seed}", layout.model(self.name, method, seed)
            if seed in params.seeds_of(self.name):
                models.append(out)
                yield self._spec(
                    name,
                    out,
                    train.Job(episodes=self.episodes, recipe=first.but(seed=seed)),
                    of=first,
                )
            else:
                yield Spec(name=name, out=out, skip=f"tasks.{self.name}.every_seed is false")

        jobs: dict[str, Settings] = {
            "plan": self._planning(models, self.trials("main")),
            "diagnose": self._diagnosis(models),
            "ood": ood.Job(
                planning=self._planning(models, self.shifted_trials()),
                windows=params.diagnostics.windows,
            ),
        }
        for kind, job in jobs.items():
            name, out = f"{kind}@{key}", layout.record(self.name, method, kind)
            if kind == "ood" and not self.settings.shifts:
                yield Spec(name=name, out=out, skip=f"tasks.{self.name} has no shifts")
            else:
                yield self._spec(name, out, job, models, first)
        decoding = decode.Job(episodes=self.episodes, model=models[0], decoder=params.decoder)
        yield self._spec(
            f"decode@{key}", layout.decoder(self.name, method), decoding, models[:1], first
        )

    def variant(self, name: str, variant: Variant, of: Recipe) -> Iterator[Spec]:
        model = layout.variant_model(name)
        yield self._spec(
            f"train_variant@{name}", model, train.Job(episodes=self.episodes, recipe=of), of=of
        )
        planning = self._planning([model], self.trials(variant.experiment), name)
        job = evaluate.Job(planning=planning, diagnosis=self._diagnosis([model], name))
        yield self._spec(
            f"evaluate_variant@{name}", layout.record("variants", name), job, [model], of
        )


def _variants(params: Params, tasks: dict[str, TaskStages]) -> Iterator[Spec]:
    episodes = {
        v.task: layout.episodes(v.task) if v.task in tasks else None
        for v in params.variants.values()
    }
    yield _spec(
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
    return _spec("gather", layout.RESULTS, job, sources)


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
    yield _spec(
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
    yield _spec(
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
