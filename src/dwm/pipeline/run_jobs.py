"""The jobs of a run: one training, and what is measured of its model."""

from collections.abc import Callable, Iterator
from copy import copy

from dwm.analysis.reference import W_TASKS
from dwm.config.recipes import recipe
from dwm.config.variants import paper_weights
from dwm.core.settings import Loss
from dwm.jobs.adapt import adapt
from dwm.jobs.audit import audit
from dwm.jobs.camera import camera
from dwm.jobs.diagnose import diagnose
from dwm.jobs.ood import ood
from dwm.jobs.plan import Planning, plan
from dwm.jobs.probe import probe
from dwm.jobs.share import share
from dwm.jobs.stale import stale
from dwm.jobs.train import train
from dwm.pipeline.jobs import Job
from dwm.pipeline.task_jobs import TaskJobs
from dwm.planning.faults import CAMERAS, FAULTS
from dwm.planning.planner import planner_plugins
from dwm.planning.trials import Trial

PAPERS_METHODS = ("lewm", "dwm")
STAGES = {"ablation": "ablation", "zero_action": "ablation", "weights": "ablation", "vit": "vit"}
CAMERA_CASES = 256  # the first of the strict ones; a variant gets half as many


def stage_of_variant(experiment: str) -> str:
    return STAGES.get(experiment, "extensions")


class RunJobs:
    def __init__(self, task: TaskJobs, method: str, seed: int, first: bool) -> None:
        """`first` is whether this is the first of the run's seeds."""
        self.task, self.method, self.seed, self.first = task, method, seed, first
        self.params, self.study = task.params, task.params.study
        self.variant = self.params.variants.get(task.variant)
        self.recipe = task.recipes[method].but(seed=seed)
        self.seed_tag = "" if first else f"-seed{seed}"  # of its folders

        if self.variant:
            self.stage = stage_of_variant(self.variant.experiment)
            self.suffix, self.place = f"{task.suffix}-{seed}", task.place
            folder = f"data/models/{self.place}{self.seed_tag}"
        else:
            self.stage = "other_methods"
            if method in PAPERS_METHODS:
                self.stage = f"{method}@{self.study.spellings.get(task.name, task.name)}"
            self.suffix, self.place = f"{task.suffix}-{method}-{seed}", f"{task.place}/{method}"
            folder = f"data/models/{self.place}/seed{seed}"
        self.training = self._training(f"train{self.suffix}", self.stage, folder)

    def _training(self, name: str, stage: str, folder: str) -> Job:
        inputs = {"episodes": self.task.episodes}
        return Job(name, stage, folder, train, {"recipe": self.recipe}, inputs, self.recipe.sources)

    def _job(
        self, name: str, stage: str, run: Callable[..., None], tag: str = "", **settings: object
    ) -> Job:
        """A measurement of the trained model."""
        sources: tuple[str, ...] = ()
        planning = settings.get("planning")
        if isinstance(planning, Planning):
            sources = (*planner_plugins(planning.cem).values(), *self.task.metric_plugins)
        folder = f"data/records/{self.place}/{name}{self.seed_tag}{tag}"
        inputs = {"episodes": self.task.episodes, "model": self.training}
        return Job(f"{name}{self.suffix}{tag}", stage, folder, run, settings, inputs, sources)

    def _planning(self, trials: list[Trial]) -> Planning:
        head = self.params.success_head if self.task.task.needs_success_head else None
        assert self.recipe.cem is not None
        return Planning(
            trials=trials, cem=self.recipe.cem, success_head=head, variant=self.task.variant
        )

    @property
    def _audited(self) -> bool:
        most = self.task.settings.audited_seeds
        return most is None or (not self.variant and self.seed in self.study.seeds[:most])

    @property
    def _has_usual_loss(self) -> bool:
        """An experiment on another needs the paper's tables alone, and none of our additions."""
        objective = self.recipe.objective
        weights = paper_weights().items()
        return not objective.plugin and all(objective.options.get(k, v) == v for k, v in weights)

    @property
    def _has_cameras(self) -> bool:
        if self.study.experiments is not None:
            return "camera" in self.study.experiments
        return bool(self.variant) or self.method in self.study.cameras or self._has_usual_loss

    @property
    def _is_papers_on_w_task(self) -> bool:
        return self.method in PAPERS_METHODS and self.task.name in W_TASKS

    @property
    def _has_probes(self) -> bool:
        """The first seed of DWM does, on a task with a world effect."""
        if self.variant and self.stage != "vit":
            return False
        separates = self.method == "dwm" and not self.recipe.objective.options.get("same_action")
        return separates and self.first and self._is_papers_on_w_task and self._has_usual_loss

    def jobs(self) -> Iterator[Job]:
        task, stage = self.task, self.stage
        sizes, variant = self.params.diagnostics, task.variant
        yield self.training
        if task.plans:
            trials = task.trials(self.variant.experiment if self.variant else "main")
            yield self._job("plan", stage, plan, planning=self._planning(trials))
        if task.plans and not self.variant and self.recipe.cem != task.cem:
            shared = self._planning(task.trials("planner")).but(cem=task.cem)
            yield self._job("replan", stage, plan, planning=shared)
        horizon = task.cem.horizon
        yield self._job("diagnose", stage, diagnose, sizes=sizes, horizon=horizon, variant=variant)
        if task.plans and (self._audited or stage == "vit"):
            yield self._job("audit", stage, audit, windows=sizes.windows, variant=variant)
        if task.plans and self.recipe.train.schedule == "epoch":
            yield self._stale()
        if self.study.additions and self._has_probes:
            later = stage if self.variant else "extensions"
            yield self._job("probe", later, probe, windows=sizes.windows, variant=variant)
        if task.plans and self._has_cameras:
            yield from self._cameras()
        if self.variant:
            return
        if task.plans and task.ood_trials():
            stage = "ood" if self.method in PAPERS_METHODS else stage
            planning = self._planning(task.ood_trials())
            yield self._job("ood", stage, ood, planning=planning, windows=sizes.windows)
        if self.study.additions and self.first:
            yield self._job("share", "extensions", share, windows=sizes.windows)
        yield from self._adaptations()

    def _stale(self) -> Job:
        trials = []
        for trial in self.task.trials("stale"):
            cases = min(trial.protocol.cases, self.task.settings.stale_cases)
            trials.append(trial.but(protocol=trial.protocol.but(cases=cases, planner_seeds=1)))
        planning, windows = self._planning(trials), self.params.diagnostics.windows
        return self._job("stale", self.stage, stale, planning=planning, windows=windows)

    def _cameras(self) -> Iterator[Job]:
        strict = self.task.settings.strict
        cases = min(strict.cases, CAMERA_CASES // 2 if self.variant else CAMERA_CASES)
        trial = Trial(experiment="camera", name="strict", protocol=strict.but(cases=cases))
        planning = self._planning([trial])
        if self._audited:
            yield self._job("faults", "extensions", camera, planning=planning, faults=list(FAULTS))
            if self.first and not self.variant and self._is_papers_on_w_task:
                dimmer = {"planning": planning, "faults": ["dim"], "repair": False}
                yield self._job("unrepaired", "extensions", camera, "", **dimmer)
        # These need large frames, which are slow to draw.
        if self.variant:
            wanted = self.variant.experiment == "camera"
        else:
            wanted = self.method in self.study.cameras
        if wanted and self.first and "states" in self.task.capabilities:
            yield self._job("camera", "extensions", camera, planning=planning, faults=list(CAMERAS))

    def _with_loss(self, weights: dict[str, float]) -> "RunJobs":
        """This run, or one with these loss weights if that is another model."""
        loss = Loss.parse(dict(self.params.loss) | weights, "study.adapt.loss")
        if loss == self.params.loss:
            return self
        pinned = copy(self)
        pinned.recipe = recipe(self.params.but(loss=loss), self.task.name, self.method, self.seed)
        if pinned.recipe == self.recipe:
            return self
        folder = f"{self.training.folder}-pinned"
        pinned.training = pinned._training(f"pinned{self.suffix}", "extensions", folder)
        return pinned

    def _adaptations(self) -> Iterator[Job]:
        settings, trials = self.study.adapt, self.task.adapt_trials()
        if not (settings and trials):
            return
        if self.recipe.objective.plugin and self.method not in (*settings.ways, *settings.seeds):
            return
        if self.seed not in self.study.seeds[: settings.seeds.get(self.method, 1)]:
            return
        # With a loss of its own, an experiment on the main runs' weights adapts no model again.
        run = self._with_loss(paper_weights() if settings.loss == "paper" else settings.loss)
        if run is not self:
            yield run.training
        if settings.loss:  # then the main rows need not be this model's
            unshifted = self._planning([trials[0].but(shift="", changes={})])
            yield run._job("unshifted", "extensions", plan, planning=unshifted)
        for trial in trials:
            yield run._job(
                "adapt",
                "extensions",
                adapt,
                tag=f"-{trial.shift}",
                planning=self._planning([trial]),
                amounts={"clips": settings.clips, "episodes": settings.episodes},
                updates=settings.updates,
                ways=settings.ways.get(self.method),
            )
