"""The jobs of a run: one training, and what is measured of its model."""

from collections.abc import Callable, Iterator
from itertools import product

from dwm.analysis.reference import W_TASKS
from dwm.config.narrowing import runs_ours
from dwm.core.names import BASELINE, METHODS, slow_name
from dwm.core.settings import COSTS
from dwm.jobs.audit import audit
from dwm.jobs.diagnose import diagnose
from dwm.jobs.geometry import geometry
from dwm.jobs.ood import ood
from dwm.jobs.plan import Planning, plan
from dwm.jobs.probe import probe
from dwm.jobs.stale import stale
from dwm.jobs.train import train
from dwm.pipeline.fingerprint import plain
from dwm.pipeline.jobs import Job
from dwm.pipeline.task_jobs import TaskJobs
from dwm.planning.planner import planner_plugins
from dwm.planning.trials import Trial

STAGES = {"ablation": "ablation", "zero_action": "ablation", "weights": "ablation", "vit": "vit"}
SLOW_POWERS, SLOW_MIXES = (0.5, 1.0, 2.0, 4.0), (0.0, 0.5)  # which LeWM tries on tuning cases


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
            if method in METHODS:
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
            sources = (*planner_plugins(planning.cem).values(), *self.task.judging_sources)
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
    def _is_probed(self) -> bool:
        """DWM's first seed is, on a W task: in the main study and with the small ViT."""
        separates = self.method == "dwm" and not self.recipe.objective.options.get("same_action")
        chosen = (
            self.first and self.task.name in W_TASKS and (not self.variant or self.stage == "vit")
        )
        return separates and chosen and self.study.additions

    def jobs(self) -> Iterator[Job]:
        task, stage = self.task, self.stage
        sizes, variant = self.params.diagnostics, task.variant
        yield self.training
        trials = task.trials(self.variant.experiment if self.variant else "main")
        yield self._job("plan", stage, plan, planning=self._planning(trials))
        if not self.variant and plain(self.recipe.cem) != plain(task.cem):
            shared = self._planning(task.trials("planner")).but(cem=task.cem)
            yield self._job("replan", stage, plan, planning=shared)
        horizon = task.cem.horizon
        yield self._job("diagnose", stage, diagnose, sizes=sizes, horizon=horizon, variant=variant)
        if self._audited or stage == "vit":
            yield self._job("audit", stage, audit, windows=sizes.windows, variant=variant)
        if self.recipe.train.schedule == "epoch":
            yield self._stale()
        if self._is_probed:
            later = stage if self.variant else "extensions"
            yield self._job("probe", later, probe, windows=sizes.windows, variant=variant)
        if not self.variant and task.ood_trials():
            stage = "ood" if self.method in METHODS else stage
            planning = self._planning(task.ood_trials())
            yield self._job("ood", stage, ood, planning=planning, windows=sizes.windows)
        is_papers = not self.variant and self.method in METHODS and task.name in W_TASKS
        if is_papers and runs_ours(self.params, "planners"):
            yield from self._planners()

    def _planners(self) -> Iterator[Job]:
        """The strict cases under each other cost. The first seed tries all on tuning cases too."""
        (strict,) = self.task.trials("planners")
        usual = self._planning([strict])
        chosen = {"power": usual.cem.slow_power, "mix": usual.cem.slow_mix}

        def planned(name: str, label: str, trial: Trial, **changes: object) -> Job:
            planning = usual.but(trials=[trial], cem=usual.cem.but(**changes), variant=label)
            return self._job(name, "planners", plan, f"-{label}", planning=planning)

        if self.first:
            tuning = strict.but(split="tuning")
            yield from (planned("tune", cost, tuning, cost=cost) for cost in ("goal", "nearest"))
            grid = product(SLOW_POWERS, SLOW_MIXES) if self.method == BASELINE else ()
            for power, mix in sorted({*grid, tuple(chosen.values())}):
                slow = {"cost": "slow", "slow_power": power, "slow_mix": mix}
                yield planned("tune", slow_name(power, mix), tuning, **slow)
        for cost in COSTS:
            if cost != usual.cem.cost:  # which the main run has
                yield planned("cost", cost, strict, cost=cost)
        yield self._job("geometry", "planners", geometry, "", **chosen)

    def _stale(self) -> Job:
        trials = []
        for trial in self.task.trials("stale"):
            cases = min(trial.protocol.cases, self.task.settings.stale_cases)
            trials.append(trial.but(protocol=trial.protocol.but(cases=cases, planner_seeds=1)))
        planning, windows = self._planning(trials), self.params.diagnostics.windows
        return self._job("stale", self.stage, stale, planning=planning, windows=windows)
