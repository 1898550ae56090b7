"""What each stage of dvc.yaml runs: the study's jobs, from params.yaml."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, zip_longest
from typing import Any

from pydantic_core import to_jsonable_python

from dwm.config.params import Params
from dwm.config.recipes import recipe, task_component
from dwm.core.controls import CONTROLS, controls_of
from dwm.core.layout import SHOWCASE
from dwm.core.names import BASELINE, CLUTTER, PROTOCOLS
from dwm.core.settings import Loss
from dwm.data import collect, external
from dwm.data.sources import reader_plugins
from dwm.jobs.adapt import adapt
from dwm.jobs.audit import audit, camera
from dwm.jobs.controls import controls
from dwm.jobs.decode import decode
from dwm.jobs.diagnose import diagnose
from dwm.jobs.ood import ood
from dwm.jobs.plan import plan
from dwm.jobs.share import share
from dwm.jobs.showcase import showcase
from dwm.jobs.train import train
from dwm.pipeline.jobs import Job, code_at_start
from dwm.pipeline.recordings import checksum
from dwm.planning.planner import planner_plugins
from dwm.planning.trials import Trial
from dwm.tasks.base import Task
from dwm.tasks.check import check_task
from dwm.tasks.registry import BUILT_IN, build_environment
from dwm.tasks.simulation import modules_of
from dwm.training.recipe import Recipe

SHOWCASE_TASK = "pusht_w"
CAMERA_CASES = 256  # the first of the strict ones; a variant gets half as many
STRICT_ONLY = ("search", "regime", "parts", "clutter", "camera", "planner", "adapt")  # experiments


class TaskJobs:
    """The jobs of one task, under the main settings or a variant's."""

    def __init__(self, params: Params, name: str, variant: str = "") -> None:
        params = params.for_variant(variant)
        self.params, self.name, self.variant = params, name, variant
        self.settings, self.cem = params.tasks[name], params.cem_of(name)
        self.plain_cem = self.cem.but(solver="cem", cost="goal", within_data=False)  # of controls
        self.methods = [params.variants[variant].method] if variant else params.study.methods
        self.component = task_component(params, name)
        self.task = build_environment(self.component)
        if self.component.plugin:
            check_task(self.task)
        self.capabilities = self.task.capabilities
        self.plans = "steps" in self.capabilities
        self.suffix = f"_variant@{variant}" if variant else f"@{name}"
        self.place = f"variants/{variant}" if variant else name

    @cached_property
    def episodes(self) -> Job:
        job = partial(Job, f"collect{self.suffix}", "collect", f"data/episodes/{self.place}")
        settings = {"task": self.component, "data": self.settings.data}
        if "states" in self.capabilities:
            code = self.component.plugin or f"dwm.tasks.{BUILT_IN[self.name][0]}"
            return job(collect.collect, settings, sources=(code,))
        model, file = self.params.model, self.task.recording
        sizes = {"image_size": self.settings.encoder.image_size, "stride": model.stride}
        more = {"history": model.history, "checksum": checksum(file) if file else ""}
        if named := [key for key in self.settings.encoder.proprio if isinstance(key, str)]:
            more["proprio"] = named
        theirs = (*(reader_plugins() if file else ()), *modules_of(self.task.environment))
        return job(external.collect, settings | sizes | more, sources=theirs)

    @property
    def unseen(self) -> tuple:
        """All that the controls depend on, which is not what the view shows."""
        options = {k: v for k, v in self.component.options.items() if k not in Task.model_fields}
        episodes = self.episodes.settings | {"task": self.component.but(options=options)}
        return episodes, self.trials(), self.plain_cem

    def _judged_by(self) -> tuple[str, ...]:
        metric = "" if "states" in self.capabilities else self.task.metric
        return (metric,) if metric.endswith(".py") else ()

    def trials(self, experiment: str = "main") -> list[Trial]:
        if experiment in STRICT_ONLY:
            strict = Trial(experiment=experiment, name="strict", protocol=self.settings.strict)
            return [strict.but(split="tuning"), strict] if experiment == "search" else [strict]
        protocols = {name: getattr(self.settings, name) for name in PROTOCOLS}
        return [Trial(experiment=experiment, name=n, protocol=p) for n, p in protocols.items()]

    def _under(self, shift: str, trial: Trial, **protocol: int) -> Trial:
        """With one planner seed, as in Figure 4."""
        changes = self.settings.shifts[shift]
        options = to_jsonable_python(dict(build_environment(self.component, **changes)))
        most = {
            k: min(n, getattr(trial.protocol, k)) for k, n in self.settings.under_shifts.items()
        }
        once = trial.protocol.but(planner_seeds=1, **most | protocol)
        return trial.but(protocol=once, shift=shift, changes={k: options[k] for k in changes})

    def shifted_trials(self) -> list[Trial]:
        shifts = (s for s in self.settings.shifts if s not in self.params.adapted_to(self.name))
        return [self._under(shift, trial) for shift in shifts for trial in self.trials("ood")]

    def adapted_trials(self) -> list[Trial]:
        (trial,), study = self.trials("adapt"), self.params.study.adapt
        shifts = (
            self.params.adapted_to(self.name)
            if self.plans and self.params.study.runs("adapt")
            else []
        )
        return [self._under(shift, trial, cases=study.cases) for shift in shifts if study]

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        return {m: recipe(self.params, self.name, m, 0, self.variant) for m in self.methods}

    def controls(self, trials: list[Trial], of: str = "") -> Iterator[Job]:
        settings = {"trials": trials, "cem": self.plain_cem, "variant": self.variant}
        groups: dict[str, dict[str, Any]] = {"controls": {}} if self.plans else {}
        if any(CONTROLS[name].needs in self.capabilities for name in controls_of("shortcuts")):
            groups["shortcuts"] = {"names": controls_of("shortcuts")}
        for group, names in groups.items():
            name, folder = f"{group}{self.suffix}{of}", f"data/records/{self.place}/{group}{of}"
            inputs, code = {"episodes": self.episodes}, self._judged_by()
            yield Job(name, "baselines", folder, controls, settings | names, inputs, code)

    def audited(self, seed: int) -> bool:
        most = self.settings.audited_seeds
        return most is None or (not self.variant and seed in self.params.study.seeds[:most])

    def training(self, method: str, seed: int, name: str, folder: str) -> Job:
        of = self.recipes[method].but(seed=seed)
        stage = "baselines" if method == BASELINE else "methods"
        code = (of.objective.plugin or f"dwm.objectives.{method}", *of.plugins)
        return Job(name, stage, folder, train, {"recipe": of}, {"episodes": self.episodes}, code)

    @cached_property
    def pinned(self) -> "TaskJobs":
        """With the loss of `study.adapt`, so that trying another adapts no model again."""
        given = self.params.study.adapt.loss if self.params.study.adapt else {}
        loss = Loss.parse(dict(self.params.loss) | given, "study.adapt.loss")
        pinned = TaskJobs(self.params.but(loss=loss), self.name)
        pinned.episodes = self.episodes
        return pinned

    def run(self, method: str, seed: int, first: bool) -> Iterator[Job]:
        """One training, and what is measured of its model."""
        params, variant = self.params, self.params.variants.get(self.variant)
        cem = self.recipes[method].cem
        name = self.suffix + (f"-{seed}" if variant else f"-{method}-{seed}")
        place, later = self.place + f"/{method}" * (not variant), f"-seed{seed}" * (not first)
        folder = f"data/models/{place}" + (later if variant else f"/seed{seed}")
        model = self.training(method, seed, f"train{name}", folder)

        def job(
            work: Callable[..., None],
            folder: str = "",
            kind: str = "",
            of: str = "",
            **settings: Any,
        ) -> Job:
            kind = kind or work.__name__
            folder = folder or f"data/records/{place}/{kind}{later}{of}"
            inputs = {"episodes": self.episodes, "model": model}
            used = settings.get("cem")
            code = (*planner_plugins(used).values(), *self._judged_by()) if used else ()
            return Job(kind + name + of, model.stage, folder, work, settings, inputs, code)

        head = params.success_head if self.task.needs_success_head else None
        planning: dict[str, Any] = {"cem": cem, "success_head": head, "variant": self.variant}
        yield model
        if self.plans:
            yield job(
                plan, trials=self.trials(variant.experiment if variant else "main"), **planning
            )
        if self.plans and cem != self.cem and not variant:
            shared: dict[str, Any] = planning | {"cem": self.cem}
            yield job(plan, kind="replan", trials=self.trials("planner"), **shared)
        yield job(
            diagnose, sizes=params.diagnostics, horizon=self.cem.horizon, variant=self.variant
        )
        cases = min(self.settings.strict.cases, CAMERA_CASES // (2 if variant else 1))
        strict = self.settings.strict.but(cases=cases)
        trial = Trial(experiment="camera", name="strict", protocol=strict)
        faulty = [trial] if params.study.runs("camera") else []
        if self.plans and self.audited(seed):
            yield job(audit, windows=params.diagnostics.windows, trials=faulty, **planning)
        redrawn = variant.experiment == "camera" if variant else method in params.study.cameras
        if first and faulty and redrawn and "states" in self.capabilities:
            yield job(camera, trials=faulty, **planning)
        if self.plans and not variant and (shifted := self.shifted_trials()):
            yield job(ood, windows=params.diagnostics.windows, trials=shifted, **planning)
        if first and not variant:
            yield job(share, windows=params.diagnostics.windows)
            yield job(decode, f"data/decoders/{place}", decoder=params.decoder)
        study, trials = params.study.adapt, [] if variant else self.adapted_trials()
        if study and trials and seed in params.study.seeds[: study.seeds.get(method, 1)]:
            if self.pinned.recipes[method] != self.recipes[method]:
                model = self.pinned.training(method, seed, f"pinned{name}", f"{folder}-pinned")
                yield model
            if study.loss:  # then the main rows need not be this model's
                unshifted = trials[0].but(shift="", changes={})
                yield job(plan, kind="unshifted", trials=[unshifted], **planning)
            amounts = {"clips": study.clips, "episodes": study.episodes}
            own: dict[str, Any] = {"cem": cem, "success_head": head, "updates": study.updates}
            own |= {"ways": study.ways[method]} if method in study.ways else {}
            for trial in trials:
                yield job(adapt, of=f"-{trial.shift}", trials=[trial], amounts=amounts, **own)


def _variant_jobs(main: TaskJobs, own: TaskJobs) -> Iterator[Job]:
    """It shares its task's episodes and controls, unless its overrides reach them."""
    variant = main.params.variants[own.variant]
    if own.episodes.settings == main.episodes.settings:
        own.episodes = main.episodes
    else:
        yield own.episodes
    if own.unseen != main.unseen:
        yield from own.controls(own.trials(variant.experiment))
    seeds = variant.seeds or main.params.study.seeds[:1]
    for seed in seeds:
        yield from own.run(variant.method, seed, seed == seeds[0])


class Study:
    def __init__(self, params: Params) -> None:
        code_at_start.cache_clear()
        self.params, study = params, params.study
        self.tasks = {name: TaskJobs(params, name) for name in study.tasks}
        self.variants = {
            name: TaskJobs(params, variant.task, name)
            for name, variant in params.variants.items()
            if variant.task in study.tasks
            and variant.method in study.methods
            and study.runs(variant.experiment)
        }
        jobs: list[Job] = []
        for name, task in self.tasks.items():
            paper, strict = task.trials()
            if count := task.settings.control_cases:
                strict = strict.but(protocol=strict.protocol.but(simulator_cases=count))
            first = list(task.controls([paper, strict, *task.shifted_trials()]))
            jobs += [task.episodes, *first]
            for trial in task.adapted_trials():
                jobs += task.controls([trial], f"-{trial.shift}")
            for method in study.methods:
                runs = (task.run(method, s, s == study.seeds[0]) for s in params.seeds_of(name))
                jobs += filter(None, chain(*zip_longest(*runs)))  # each kind's seeds together
            for job in jobs if "states" not in task.capabilities else ():
                if job.kind == "train" and job.inputs["episodes"] is task.episodes:
                    job.after = first  # someone else's environment may have no cases
        for own in self.variants.values():
            jobs += _variant_jobs(self.tasks[own.name], own)
        self.jobs = {job.name: job for job in jobs}
        for job in (job for job in jobs if job.kind == "plan"):
            of = job.inputs["model"].settings["recipe"]
            job.baseline = self.jobs.get(f"plan@{of.task.name}-{BASELINE}-{of.seed}")

        shown = SHOWCASE_TASK if SHOWCASE_TASK in self.tasks else study.tasks[0]
        inputs = {"episodes": self.tasks[shown].episodes}
        for method in study.methods:
            inputs[f"model@{method}"] = self.first("train", shown, method)
            inputs[f"decoder@{method}"] = self.first("decode", shown, method)
        drawn = {name: task for name, task in self.tasks.items() if "states" in task.capabilities}
        views = {name: task.component for name, task in drawn.items()}
        if SHOWCASE_TASK in views:
            views["clutter"] = views[shown].but(options=views[shown].options | CLUTTER)
        settings = {"methods": study.methods, "tasks": views}
        code = tuple(source for task in drawn.values() for source in task.episodes.sources)
        self.jobs["showcase"] = Job(
            "showcase", "gather", SHOWCASE, showcase, settings, inputs, code
        )

    def first(self, kind: str, task: str, method: str) -> Job:
        return self.jobs[f"{kind}@{task}-{method}-{self.params.study.seeds[0]}"]

    def select(self, name: str) -> list[Job]:
        """The jobs of a stage, or by name: `plan@pusht_w-dwm` stands for every seed's."""
        jobs = self.jobs.values()
        return [j for j in jobs if name == j.stage or f"{j.name}-".startswith(f"{name}-")]
