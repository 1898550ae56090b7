"""The study's jobs, from params.yaml, and the stage of dvc.yaml that runs each."""

from collections.abc import Iterator

from dwm.config.params import Params
from dwm.core.layout import SHOWCASE
from dwm.core.names import BASELINE, CLUTTER
from dwm.jobs.showcase import showcase
from dwm.pipeline.jobs import Job, code_at_start
from dwm.pipeline.run_jobs import PAPERS_METHODS, RunJobs, stage_of_variant
from dwm.pipeline.task_jobs import TaskJobs

SHOWCASE_TASK = "pusht_w"


def _main_jobs(task: TaskJobs) -> Iterator[Job]:
    study = task.params.study
    paper, strict = task.trials()
    if task.settings.control_cases:
        protocol = strict.protocol.but(simulator_cases=task.settings.control_cases)
        strict = strict.but(protocol=protocol)
    controls = list(task.controls("controls", [paper, strict, *task.ood_trials()]))
    yield task.episodes
    yield from controls
    for trial in task.adapt_trials():
        yield from task.controls("extensions", [trial], tag=f"-{trial.shift}")

    for method in study.methods:
        seeds = task.params.seeds_of(task.name)
        runs = [RunJobs(task, method, seed, first=seed == seeds[0]) for seed in seeds]
        if "states" not in task.capabilities:  # someone else's environment may have no cases
            for run in runs:
                run.training.after = controls
        for run in runs:  # seed by seed, since a z-test takes the seed whose rows come first
            yield from run.jobs()


def _variant_jobs(main: TaskJobs, own: TaskJobs) -> Iterator[Job]:
    """It shares its task's episodes and controls, unless its overrides reach them."""
    variant = main.params.variants[own.variant]
    stage = stage_of_variant(variant.experiment)
    if own.episodes.settings == main.episodes.settings:
        own.episodes = main.episodes
    else:
        yield own.episodes
    if not own.has_controls_of(main):
        yield from own.controls(stage, own.trials(variant.experiment))
    seeds = variant.seeds or main.params.study.seeds[:1]
    for seed in seeds:
        yield from RunJobs(own, variant.method, seed, first=seed == seeds[0]).jobs()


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
        spelled = [study.spellings.get(task, task) for task in study.tasks]
        main = [f"{method}@{task}" for method in PAPERS_METHODS for task in spelled]
        later = ["ablation", "ood", "vit", "other_methods", "extensions", "index"]
        self.stages = ["collect", "controls", *main, *later]

        jobs = [job for task in self.tasks.values() for job in _main_jobs(task)]
        for own in self.variants.values():
            jobs += _variant_jobs(self.tasks[own.name], own)
        self.jobs = {job.name: job for job in jobs}
        for job in jobs:
            if job.kind == "plan":
                seed = job.inputs["model"].settings["recipe"].seed
                job.baseline = self.jobs.get(f"plan@{job.task}-{BASELINE}-{seed}")
        self.jobs["showcase"] = self._showcase()

    def _showcase(self) -> Job:
        methods = self.params.study.methods
        shown = SHOWCASE_TASK if SHOWCASE_TASK in self.tasks else self.params.study.tasks[0]
        inputs = {"episodes": self.tasks[shown].episodes}
        inputs |= {f"model@{method}": self.first("train", shown, method) for method in methods}
        drawn = {name: task for name, task in self.tasks.items() if "states" in task.capabilities}
        views = {name: task.component for name, task in drawn.items()}
        if SHOWCASE_TASK in views:
            views["clutter"] = views[shown].but(options=views[shown].options | CLUTTER)
        sources = tuple(source for task in drawn.values() for source in task.episodes.sources)
        settings = {"methods": methods, "tasks": views}
        return Job("showcase", "index", SHOWCASE, showcase, settings, inputs, sources)

    def first(self, kind: str, task: str, method: str) -> Job:
        """The job of a main run's first seed."""
        return self.jobs[f"{kind}@{task}-{method}-{self.params.study.seeds[0]}"]

    def select(self, name: str) -> list[Job]:
        """The jobs of a stage, or by name: `plan@pusht_w-dwm` stands for every seed's."""
        if name in self.stages:
            return [job for job in self.jobs.values() if job.stage == name]
        return [job for job in self.jobs.values() if f"{job.name}-".startswith(f"{name}-")]
