"""The jobs of one task, which may be a recording or someone else's environment."""

import sys
from functools import cached_property
from pathlib import Path

import numpy as np

from dwm.core.errors import DwmError
from dwm.data.store import Store
from dwm.pipeline.jobs import Job
from dwm.pipeline.task_jobs import TaskJobs
from dwm.planning.trials import Trial
from dwm.tasks.arguments import check_proprio
from dwm.tasks.registry import is_external
from dwm_extras.params import ExtraParams, ExtraTaskParams
from dwm_extras.recordings.collect import collect
from dwm_extras.recordings.intake import worded
from dwm_extras.recordings.simulation import modules_of
from dwm_extras.recordings.sources import checksum, files, reader_plugins
from dwm_extras.recordings.store import footage_of


def tell_notes(folder: Path) -> None:
    """What reading a recording found."""
    if notes := footage_of(Store(folder)).get("notes"):
        print(worded(notes), file=sys.stderr, flush=True)


class ExtraTaskJobs(TaskJobs):
    """The task may be a recording, or someone else's environment."""

    params: ExtraParams
    settings: ExtraTaskParams
    strict_only = (*TaskJobs.strict_only, "parts", "clutter", "camera", "adapt")

    @property
    def plans(self) -> bool:
        """A recording alone cannot be acted in."""
        return "steps" in self.capabilities

    @cached_property
    def episodes(self) -> Job:
        job, recording = super().episodes, getattr(self.task, "recording", None)
        if not is_external(self.component):
            return job
        job.run, job.tell = collect, tell_notes
        job.reads = tuple(files(recording)) if recording else ()
        job.settings |= {
            "image_size": self.settings.encoder.image_size,
            "stride": self.params.model_of(self.name).stride,
            "history": self.params.model.history,
            "checksum": checksum(recording) if recording else "",
        }
        if columns := [key for key in self.settings.encoder.proprio if isinstance(key, str)]:
            job.settings["proprio"] = columns
        return job

    @property
    def sources(self) -> tuple[str, ...]:
        if not is_external(self.component):
            return super().sources
        readers = reader_plugins() if self.task.recording else []
        return ("dwm_extras.recordings.store", *readers, *modules_of(self.task.environment))

    @property
    def judging_sources(self) -> tuple[str, ...]:
        metric = self.task.metric if is_external(self.component) else ""
        return (metric,) if metric.endswith(".py") else ()

    @property
    def ood_shifts(self) -> list[str]:
        adapted = self.params.adapted_to(self.name)
        return [shift for shift in super().ood_shifts if shift not in adapted]

    def adapt_trials(self) -> list[Trial]:
        study = self.params.study
        if not (self.plans and study.adapt and study.runs("adapt")):
            return []
        (strict,) = self.trials("adapt")
        trials = [self.under(shift, strict) for shift in self.params.adapted_to(self.name)]
        return [t.but(protocol=t.protocol.but(cases=study.adapt.cases)) for t in trials]

    def check(self) -> None:
        """Its collection checks the rest, before any training."""
        name, settings = self.name, self.settings
        if self.plans and settings.stride:
            raise DwmError(f"tasks.{name}.stride is for a recording alone; set model.stride")
        if not is_external(self.component):
            return
        if {settings.paper.goals, settings.strict.goals} != {"episode"}:
            raise DwmError(f"tasks.{name}: an external task's `goals` must be 'episode'")
        if settings.data.idle_episodes or (self.task.reset_option and not self.task.recording):
            raise DwmError(
                f"tasks.{name}: it can have no idle_episodes, and reset_option needs a recording"
            )
        for planned in self.recipes.values():
            if planned.encoder.proprio and self.plans:
                state = self.task.but(reset_option=None).begin_episode(np.zeros(1))[0]
                check_proprio(planned.encoder.proprio, len(state))
