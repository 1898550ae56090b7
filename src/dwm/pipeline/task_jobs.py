"""The jobs of one task: its episodes, its controls, and each training with its measurements."""

from collections.abc import Iterator
from functools import cached_property

from pydantic_core import to_jsonable_python

from dwm.config.params import Params
from dwm.config.recipes import recipe, task_component
from dwm.core.controls import CONTROLS, controls_of
from dwm.core.names import PROTOCOLS
from dwm.core.settings import Cem
from dwm.data import collect
from dwm.jobs.controls import controls
from dwm.pipeline.jobs import Job
from dwm.planning.trials import Trial
from dwm.tasks.check import check_task
from dwm.tasks.registry import BUILT_IN, build_environment
from dwm.training.recipe import Recipe


class TaskJobs:
    """One task, under the main settings or a variant's."""

    # The experiments that run the strict protocol alone.
    strict_only: tuple[str, ...] = ("search", "regime", "weights", "planner", "planners")

    def __init__(self, params: Params, name: str, variant: str = "") -> None:
        self.params = params = params.for_variant(variant)
        self.name = name
        self.variant = variant
        self.settings = params.tasks[name]
        self.methods = [params.variants[variant].method] if variant else params.study.methods
        self.cem = params.cem_of(name)
        sizes = self.cem.model_dump(include={"samples", "elites", "iterations", "horizon", "hold"})
        self.plain_cem = Cem(**sizes)  # of the controls
        self.component = task_component(params, name)
        self.task = build_environment(self.component)
        if self.component.plugin:
            check_task(self.task)
        self.capabilities = self.task.capabilities
        self.suffix = f"_variant@{variant}" if variant else f"@{name}"  # of its jobs' names
        self.place = f"variants/{variant}" if variant else name  # of their folders

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        """Of each method, with seed 0."""
        return {m: recipe(self.params, self.name, m, 0, self.variant) for m in self.methods}

    @cached_property
    def episodes(self) -> Job:
        data = self.settings.data
        if not (self.variant and self.params.variants[self.variant].zero_action):
            data = data.but(idle_episodes=0)
        name, folder = f"collect{self.suffix}", f"data/episodes/{self.place}"
        settings = {"task": self.component, "data": data}
        return Job(name, "collect", folder, collect.collect, settings, sources=self.sources)

    @property
    def sources(self) -> tuple[str, ...]:
        """The code of its physics and its frames."""
        own = self.component.plugin or f"dwm.tasks.{BUILT_IN[self.name][0]}"
        return own, *self.task.sources

    @property
    def judging_sources(self) -> tuple[str, ...]:
        """Any more code that decides whether a case is solved."""
        return ()

    def trials(self, experiment: str = "main") -> list[Trial]:
        if experiment in ("ood", "stale") and not self.params.study.additions:
            return [Trial(experiment=experiment, name="paper", protocol=self.settings.paper)]
        if experiment in self.strict_only:
            strict = Trial(experiment=experiment, name="strict", protocol=self.settings.strict)
            return [strict.but(split="tuning"), strict] if experiment == "search" else [strict]
        return [
            Trial(experiment=experiment, name=name, protocol=getattr(self.settings, name))
            for name in PROTOCOLS
        ]

    def under(self, shift: str, trial: Trial) -> Trial:
        """The trial with a shift's physics, and with one planner seed, as in Figure 4."""
        changed = self.settings.shifts[shift]
        options = to_jsonable_python(dict(build_environment(self.component, **changed)))
        counts = {
            key: min(most, getattr(trial.protocol, key))
            for key, most in self.settings.under_shifts.items()
        }
        return trial.but(
            protocol=trial.protocol.but(planner_seeds=1, **counts),
            shift=shift,
            changes={key: options[key] for key in changed},
        )

    @property
    def ood_shifts(self) -> list[str]:
        return list(self.settings.shifts) if self.settings.ood is None else self.settings.ood

    def ood_trials(self) -> list[Trial]:
        trials = self.trials("ood")
        return [self.under(shift, trial) for shift in self.ood_shifts for trial in trials]

    def controls(self, stage: str, trials: list[Trial], tag: str = "") -> Iterator[Job]:
        """`tag` ends their names."""
        settings = {"trials": trials, "cem": self.plain_cem, "variant": self.variant}
        for group in ("controls", "shortcuts"):
            if any(CONTROLS[name].needs in self.capabilities for name in controls_of(group)):
                yield Job(
                    f"{group}{self.suffix}{tag}",
                    stage,
                    f"data/records/{self.place}/{group}{tag}",
                    controls,
                    settings | {"group": group},
                    {"episodes": self.episodes},
                    self.judging_sources,
                )

    def has_controls_of(self, other: "TaskJobs") -> bool:
        """No control looks at a frame or at an idle episode, so those may differ."""

        def what_controls_use(jobs: TaskJobs) -> tuple:
            options, of_view = jobs.component.options, getattr(jobs.task, "view_options", ())
            physics = {key: value for key, value in options.items() if key not in of_view}
            episodes = jobs.episodes.settings | {
                "task": jobs.component.but(options=physics),
                "data": jobs.settings.data.but(idle_episodes=0),
            }
            return episodes, jobs.trials(), jobs.plain_cem

        return what_controls_use(self) == what_controls_use(other)
