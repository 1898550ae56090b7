"""Bringing jobs up to date under an output root: reuse what is finished, and run the rest."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from functools import cached_property, partial
from pathlib import Path

from dwm.core import layout
from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.core.files import atomic, remove_ours, sha256
from dwm.core.processes import remove_abandoned_drafts
from dwm.core.records import PROVENANCE
from dwm.pipeline.cache import Cache, has_files, provenance_of
from dwm.pipeline.committed import restore
from dwm.pipeline.execute import execute
from dwm.pipeline.index import described
from dwm.pipeline.jobs import Job, with_inputs
from dwm.pipeline.stored_planner import with_own_planner
from dwm.pipeline.study import Study
from dwm.pipeline.workers import Pending, Pool

Workers = Callable[[list[Job]], Pool]  # for the jobs that must run


def _written_by_job(folder: Path) -> list[str]:
    """The provenance comes last, so that an interrupted removal can be taken up again."""
    names = provenance_of(folder).get("files", {})
    return [*{Path(name).parts[0] for name in names}, PROVENANCE]


def publish(entry: Path, folder: Path) -> None:
    remove_abandoned_drafts(folder.parent)
    with atomic(folder, _written_by_job(folder)) as draft:
        shutil.copytree(entry, draft)


def in_order(ready: list[Job], tasks: list[str]) -> list[Job]:
    """Task by task, the longest kinds of job first, so that the short ones fill the last gaps."""
    kinds = ["collect", "train", "ood", "controls", "plan"]

    def rank(job: Job) -> tuple[int, int]:
        return tasks.index(job.task), kinds.index(job.kind) if job.kind in kinds else len(kinds)

    return sorted(ready, key=rank)


class Runner:
    def __init__(
        self, root: Path, study: Study, trusting: bool = True, chosen: Mapping[Job, Path] = {}
    ) -> None:
        """Unless `trusting`, it reuses only what an interrupted run of the same kind left.

        The results `chosen` are taken in place of the committed ones.
        """
        self.root, self.study, self.trusting, self.chosen = root, study, trusting, chosen
        # A queued experiment runs in a copy, and shares the cache of the checkout that queued it.
        scratch = Path(os.environ.get("DVC_ROOT", ""), root, layout.SCRATCH).resolve()
        self.cache = Cache(scratch if trusting else scratch / "recompute")
        self.found: dict[Job, Path] = {}  # each finished job's entry in the cache

    @cached_property
    def description(self) -> Document:
        return described(self.study)

    def _adopt(self, jobs: list[Job]) -> dict[str, Path | None]:
        """Give the cache all that is at hand. Returns the entry that each job should prefer."""
        preferred: dict[str, Path | None] = {}
        for root in (self.root, *self.study.lenders):  # a lender's result comes first
            preferred |= restore(root, self.cache)
        for job in jobs:
            self.cache.adopt(self.root / job.folder, {})
        for job, entry in self.chosen.items():
            preferred[job.name] = self.cache.adopt(entry, {})
        return preferred

    def _find(self, jobs: list[Job], whole: set[Job], preferred: Mapping[str, Path | None]) -> None:
        """Look up each job's result, after those of its inputs."""
        self.found = {}
        for job in jobs:
            # Episodes count by their key alone: another CPU may round them differently.
            models = {role: of for role, of in job.inputs.items() if of.kind != "collect"}
            if self.found.keys() >= set(models.values()):
                inputs = {role: sha256(self.found[of] / PROVENANCE) for role, of in models.items()}
                if entry := self.cache.find(
                    job.keys, inputs, job in whole, preferred.get(job.name)
                ):
                    self.found[job] = with_own_planner(job, entry, self.cache)

    def settle(self, jobs: list[Job], whole: Iterable[Job] = ()) -> list[Job]:
        """Find what is finished, and return what is not.

        Records alone count as finished, unless a job is among those needed `whole`, with its
        weights or episodes. So are the inputs of any job that must run. If one of them has only its
        records, it must run too, and the search is repeated for its own inputs.
        """
        jobs, needed_whole = with_inputs(jobs), set(whole)
        preferred = self._adopt(jobs) if self.trusting else {}
        while True:
            self._find(jobs, needed_whole, preferred)
            waiting = [job for job in jobs if job not in self.found]
            inputs = {of for job in waiting for of in job.inputs.values()}
            if inputs <= needed_whole:
                return waiting
            needed_whole |= inputs

    def run(self, jobs: list[Job], workers: Workers, whole: Iterable[Job] = ()) -> None:
        waiting = self.settle(jobs, whole)
        print(f"{len(waiting)} jobs to run; {len(self.found)} are already finished", flush=True)
        for job, entry in self.found.items():
            folder = self.root / job.folder
            if provenance_of(folder) != provenance_of(entry) or not has_files(folder, whole=True):
                if has_files(entry, whole=True):
                    publish(entry, folder)
                elif provenance_of(folder) and not job.made(provenance_of(folder)):
                    # It is another run's, which the cache has.
                    remove_ours(folder, _written_by_job(folder))
        if waiting:
            pool = workers(waiting)
            try:
                self._work_through(waiting, pool)
            except BrokenExecutor:
                raise DwmError("a worker was killed; if for memory, try `dwm repro -j 1`") from None
            finally:
                pool.stop()

    def _work_through(self, waiting: list[Job], pool: Pool) -> None:
        """Of jobs with one key, the first runs and the others take its result."""
        to_run, tasks = set(waiting), list(dict.fromkeys(job.task for job in waiting))
        running: dict[Job, tuple[Pending, float]] = {}  # with the time at which each began
        submitted: dict[tuple, Pending] = {}
        failures = []

        def is_ready(job: Job) -> bool:
            return self.found.keys() >= {*job.inputs.values(), *to_run.intersection(job.after)}

        while True:
            for job in in_order(list(filter(is_ready, waiting)), tasks):
                if len(running) < pool.slots and all(job.key != other.key for other in running):
                    waiting.remove(job)
                    folders = {role: self.found[other] for role, other in job.inputs.items()}
                    work = (job.key, *folders.values())
                    if work not in submitted:
                        call = partial(execute, job, folders, self.cache)
                        submitted[work] = pool.submit(job, call)
                    running[job] = submitted[work], time.monotonic()
            if not running:
                break
            while not any(pending.done() for pending, _ in running.values()):
                time.sleep(0.02)
            for job in [job for job, (pending, _) in running.items() if pending.done()]:
                pending, began = running.pop(job)
                title = f"[{len(to_run) - len(waiting) - len(running)}/{len(to_run)}] {job.name}"
                try:
                    self.found[job] = with_own_planner(job, pending.result(), self.cache)
                except BrokenExecutor:
                    raise
                except Exception as error:
                    failures.append(f"{job.name}: {error}")
                    trace = "" if isinstance(error, DwmError) else error.__cause__ or ""
                    print(f"{title} FAILED: {error}{trace}", flush=True)
                else:
                    publish(self.found[job], self.root / job.folder)
                    print(f"{title}: ran in {time.monotonic() - began:.0f} s", flush=True)
                    self._tell_result(job)
        if failures:
            raise DwmError(f"{'; '.join(failures)} ({len(waiting)} jobs that need it were not run)")

    def _tell_result(self, job: Job) -> None:
        if job.tell:
            job.tell(self.found[job])
        if job.kind != "plan":
            return
        from dwm.analysis.baselines import beside_baselines  # slow to import

        lewm = None  # its planning for this task and seed, if today's settings have given one
        if job.baseline:
            lewm = self.found.get(job.baseline) or self.cache.find(job.baseline.keys, {}, False)
        line = beside_baselines(job.name, self.found[job], self.root, self.description, lewm)
        if line:
            print(line, flush=True)
