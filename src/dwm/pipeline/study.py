"""The study's jobs, from params.yaml, and the stage of dvc.yaml that runs each."""

from collections.abc import Iterator
from pathlib import Path

from dwm.config.narrowing import chosen_variants
from dwm.config.params import Params
from dwm.core.layout import SHOWCASE
from dwm.core.names import BASELINE, METHODS
from dwm.jobs.showcase import showcase
from dwm.pipeline.jobs import ACCEPTED, Job, code_at_start
from dwm.pipeline.run_jobs import RunJobs, stage_of_variant
from dwm.pipeline.task_jobs import TaskJobs

SHOWCASE_TASK = "pusht_w"


class Study:
    task_jobs: type[TaskJobs] = TaskJobs
    run_jobs: type[RunJobs] = RunJobs

    def __init__(self, params: Params) -> None:
        code_at_start.cache_clear()
        self.params, study = params, params.study
        self.tasks = {name: self.task_jobs(params, name) for name in study.tasks}
        self.variant_seeds = chosen_variants(params)
        self.variants = {
            name: self.task_jobs(params, params.variants[name].task, name)
            for name in self.variant_seeds
        }
        spelled = [study.spellings.get(task, task) for task in study.tasks]
        main = [f"{method}@{task}" for method in METHODS for task in spelled]
        later = ["ablation", "ood", "vit", "planners", "other_methods", "extensions", "index"]
        self.stages = ["collect", "controls", *main, *later]

        jobs = [job for task in self.tasks.values() for job in self.main_jobs(task)]
        for own in self.variants.values():
            jobs += self._variant_jobs(self.tasks[own.name], own)
        self.jobs = {job.name: job for job in jobs}
        for job in jobs:
            if job.kind == "plan":
                seed = job.inputs["model"].settings["recipe"].seed
                same_cost = job.name.replace("-dwm-", f"-{BASELINE}-")
                usual = f"plan@{job.task}-{BASELINE}-{seed}"
                job.baseline = self.jobs.get(same_cost if job.stage == "planners" else usual)
        if not self.lenders:  # or else Figure 1 is theirs
            self.jobs["showcase"] = self._showcase()
        for job in self.jobs.values():
            job.accepted = self.accepted

    @property
    def lenders(self) -> list[Path]:
        """The roots of other studies, whose finished jobs this one takes up."""
        return []

    @property
    def accepted(self) -> Path:
        return ACCEPTED

    @property
    def shipped_methods(self) -> list[str]:
        """Those whose first seed's weights git keeps."""
        return self.params.study.methods

    def prepare(self, root: Path) -> None:
        """Called before its jobs run under `root`."""

    def main_jobs(self, task: TaskJobs) -> Iterator[Job]:
        paper, strict = task.trials()
        if task.settings.control_cases:
            protocol = strict.protocol.but(simulator_cases=task.settings.control_cases)
            strict = strict.but(protocol=protocol)
        yield task.episodes
        yield from task.controls("controls", [paper, strict, *task.ood_trials()])
        seeds = self.params.seeds_of(task.name)
        for method in self.params.study.methods:
            for seed in seeds:
                yield from self.run_jobs(task, method, seed, first=seed == seeds[0]).jobs()

    def _variant_jobs(self, main: TaskJobs, own: TaskJobs) -> Iterator[Job]:
        """It shares its task's episodes and controls, unless its overrides reach them."""
        variant = self.params.variants[own.variant]
        if own.episodes.settings == main.episodes.settings:
            own.episodes = main.episodes
        else:
            yield own.episodes
        if not own.has_controls_of(main):
            stage = stage_of_variant(variant.experiment)
            yield from own.controls(stage, own.trials(variant.experiment))
        seeds = self.variant_seeds[own.variant]
        for seed in seeds:
            yield from self.run_jobs(own, variant.method, seed, first=seed == seeds[0]).jobs()

    def _showcase(self) -> Job:
        methods = self.params.study.methods
        shown = SHOWCASE_TASK if SHOWCASE_TASK in self.tasks else self.params.study.tasks[0]
        inputs = {"episodes": self.tasks[shown].episodes}
        inputs |= {f"model@{method}": self.first("train", shown, method) for method in methods}
        drawn = {name: task for name, task in self.tasks.items() if "states" in task.capabilities}
        sources = tuple(source for task in drawn.values() for source in task.episodes.sources)
        settings = {"methods": methods, "tasks": {name: t.component for name, t in drawn.items()}}
        return Job("showcase", "index", SHOWCASE, showcase, settings, inputs, sources)

    def first(self, kind: str, task: str, method: str) -> Job:
        """The job of a main run's first seed."""
        return self.jobs[f"{kind}@{task}-{method}-{self.params.study.seeds[0]}"]

    def select(self, name: str) -> list[Job]:
        """The jobs of a stage, or by name: `plan@pusht_w-dwm` stands for every seed's."""
        if name in self.stages:
            return [job for job in self.jobs.values() if job.stage == name]
        return [job for job in self.jobs.values() if f"{job.name}-".startswith(f"{name}-")]
