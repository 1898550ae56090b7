"""The specs of the stages that belong to one task."""

from collections.abc import Iterator, Sequence

from dwm.config.params import Params, Variant
from dwm.core import layout
from dwm.core.names import PROTOCOLS
from dwm.core.schema import Settings
from dwm.pipeline.components import modules_of, recipe, task_component
from dwm.pipeline.fingerprint import fingerprint
from dwm.pipeline.spec import Spec
from dwm.planning.trials import Trial
from dwm.stages import (
    collect,
    controls,
    decode,
    diagnose,
    evaluate,
    ood,
    plan,
    train,
)
from dwm.tasks.registry import build_task
from dwm.training.recipe import Recipe


def make_spec(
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
        return make_spec(name, out, job, [self.episodes, *models], code)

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
        yield make_spec(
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
