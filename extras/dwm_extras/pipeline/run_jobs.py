"""The jobs of a run: the paper's, then faulty cameras, the world's share and adaptation."""

from collections.abc import Iterator
from copy import copy

from dwm.analysis.reference import W_TASKS
from dwm.config.recipes import recipe
from dwm.config.variants import paper_weights
from dwm.core.names import METHODS
from dwm.core.settings import Loss
from dwm.jobs.plan import plan
from dwm.pipeline.jobs import Job
from dwm.pipeline.run_jobs import RunJobs
from dwm.planning.trials import Trial
from dwm_extras.cameras.faults import CAMERAS, FAULTS
from dwm_extras.jobs.adapt import adapt
from dwm_extras.jobs.camera import camera
from dwm_extras.jobs.share import share
from dwm_extras.jobs.train import train
from dwm_extras.params import StudyParams
from dwm_extras.pipeline.task_jobs import ExtraTaskJobs
from dwm_extras.recipe import ExtraRecipe

CAMERA_CASES = 256  # the first of the strict ones; a variant gets half as many


class ExtraRunJobs(RunJobs):
    task: ExtraTaskJobs
    study: StudyParams

    def _training(self, name: str, stage: str, folder: str) -> Job:
        job = super()._training(name, stage, folder)
        if isinstance(self.recipe, ExtraRecipe):
            job.run = train
        return job

    def jobs(self) -> Iterator[Job]:
        plans = self.task.plans
        yield from (job for job in super().jobs() if plans or job.kind in ("train", "diagnose"))
        if plans and self.study.runs("camera"):
            yield from self._cameras()
        if not self.variant and self.study.additions and self.first:
            yield self._job("share", "extensions", share, windows=self.params.diagnostics.windows)
        if not self.variant:
            yield from self._adaptations()

    def _cameras(self) -> Iterator[Job]:
        strict = self.task.settings.strict
        cases = min(strict.cases, CAMERA_CASES // 2 if self.variant else CAMERA_CASES)
        trial = Trial(experiment="camera", name="strict", protocol=strict.but(cases=cases))
        planning = self._planning([trial])
        if self._audited:
            yield self._job("faults", "extensions", camera, planning=planning, faults=list(FAULTS))
            is_papers = self.method in METHODS and self.task.name in W_TASKS
            if self.first and not self.variant and is_papers:
                dimmer = {"planning": planning, "faults": ["dim"], "repair": False}
                yield self._job("unrepaired", "extensions", camera, "", **dimmer)
        # These need large frames, which are slow to draw.
        if self.variant:
            wanted = self.variant.experiment == "camera"
        else:
            wanted = self.method in self.study.cameras
        if wanted and self.first and "states" in self.task.capabilities:
            yield self._job("camera", "extensions", camera, planning=planning, faults=list(CAMERAS))

    def _with_loss(self, weights: dict[str, float]) -> "ExtraRunJobs":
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
