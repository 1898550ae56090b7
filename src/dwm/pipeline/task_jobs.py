"""The jobs of one task: its episodes, its controls, and each training with its measurements."""

from collections.abc import Iterator
from functools import cached_property

from pydantic_core import to_jsonable_python

from dwm.config.params import Params
from dwm.config.recipes import recipe, task_component
from dwm.core.controls import CONTROLS, controls_of
from dwm.core.names import PROTOCOLS
from dwm.data import collect
from dwm.external import collect as collect_external
from dwm.external.simulation import modules_of
from dwm.external.sources import reader_plugins
from dwm.jobs.controls import controls
from dwm.pipeline.jobs import Job
from dwm.pipeline.recordings import checksum
from dwm.planning.trials import Trial
from dwm.tasks.base import Task
from dwm.tasks.check import check_task
from dwm.tasks.registry import BUILT_IN, build_environment
from dwm.training.recipe import Recipe

# The experiments that run the strict protocol alone.
STRICT_ONLY = ("search", "regime", "weights", "parts", "clutter", "camera", "planner", "adapt")


class TaskJobs:
    """One task, under the main settings or a variant's."""

    def __init__(self, params: Params, name: str, variant: str = "") -> None:
        self.params = params = params.for_variant(variant)
        self.name = name
        self.variant = variant
        self.settings = params.tasks[name]
        self.methods = [params.variants[variant].method] if variant else params.study.methods
        self.cem = params.cem_of(name)
        self.plain_cem = self.cem.but(solver="cem", cost="goal", within_data=False)  # of controls
        self.component = task_component(params, name)
        self.task = build_environment(self.component)
        if self.component.plugin:
            check_task(self.task)
        self.capabilities = self.task.capabilities
        self.plans = "steps" in self.capabilities  # which a recording alone cannot
        self.suffix = f"_variant@{variant}" if variant else f"@{name}"  # of its jobs' names
        self.place = f"variants/{variant}" if variant else name  # of their folders

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        """Of each method, with seed 0."""
        return {m: recipe(self.params, self.name, m, 0, self.variant) for m in self.methods}

    @cached_property
    def episodes(self) -> Job:
        name, folder = f"collect{self.suffix}", f"data/episodes/{self.place}"
        data = self.settings.data
        if not (self.variant and self.params.variants[self.variant].zero_action):
            data = data.but(idle_episodes=0)
        settings: dict[str, object] = {"task": self.component, "data": data}
        if "states" in self.capabilities:
            source = self.component.plugin or f"dwm.tasks.{BUILT_IN[self.name][0]}"
            return Job(name, "collect", folder, collect.collect, settings, sources=(source,))

        recording = self.task.recording
        settings |= {
            "image_size": self.settings.encoder.image_size,
            "stride": self.params.model_of(self.name).stride,
            "history": self.params.model.history,
            "checksum": checksum(recording) if recording else "",
        }
        columns = [key for key in self.settings.encoder.proprio if isinstance(key, str)]
        if columns:
            settings["proprio"] = columns
        readers = reader_plugins() if recording else []
        sources = (*readers, *modules_of(self.task.environment))
        return Job(name, "collect", folder, collect_external.collect, settings, sources=sources)

    @property
    def metric_plugins(self) -> tuple[str, ...]:
        """The file that judges someone else's environment, if one does."""
        metric = "" if "states" in self.capabilities else self.task.metric
        return (metric,) if metric.endswith(".py") else ()

    def trials(self, experiment: str = "main") -> list[Trial]:
        if experiment in ("ood", "stale") and not self.params.study.additions:
            return [Trial(experiment=experiment, name="paper", protocol=self.settings.paper)]
        if experiment in STRICT_ONLY:
            strict = Trial(experiment=experiment, name="strict", protocol=self.settings.strict)
            return [strict.but(split="tuning"), strict] if experiment == "search" else [strict]
        return [
            Trial(experiment=experiment, name=name, protocol=getattr(self.settings, name))
            for name in PROTOCOLS
        ]

    def _under(self, shift: str, trial: Trial) -> Trial:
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

    def ood_trials(self) -> list[Trial]:
        adapted = self.params.adapted_to(self.name)
        shifts = self.settings.ood
        if shifts is None:
            shifts = [shift for shift in self.settings.shifts if shift not in adapted]
        return [self._under(shift, trial) for shift in shifts for trial in self.trials("ood")]

    def adapt_trials(self) -> list[Trial]:
        study = self.params.study
        if not (self.plans and study.adapt and study.runs("adapt")):
            return []
        (strict,) = self.trials("adapt")
        trials = [self._under(shift, strict) for shift in self.params.adapted_to(self.name)]
        return [t.but(protocol=t.protocol.but(cases=study.adapt.cases)) for t in trials]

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
                    self.metric_plugins,
                )

    def has_controls_of(self, other: "TaskJobs") -> bool:
        """No control looks at a frame or at an idle episode, so those may differ."""

        def what_controls_use(jobs: TaskJobs) -> tuple:
            physics = {
                k: v for k, v in jobs.component.options.items() if k not in Task.model_fields
            }
            episodes = jobs.episodes.settings | {
                "task": jobs.component.but(options=physics),
                "data": jobs.settings.data.but(idle_episodes=0),
            }
            return episodes, jobs.trials(), jobs.plain_cem

        return what_controls_use(self) == what_controls_use(other)
