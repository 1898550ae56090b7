"""Bringing jobs up to date under an output root: reuse what is finished, and run the rest."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import Any

from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import atomic, atomic_folder, remove, sha256
from dwm.core.processes import remove_abandoned_drafts
from dwm.core.records import PROVENANCE
from dwm.data.intake import worded
from dwm.data.store import Store
from dwm.pipeline.cache import Cache, has_files, provenance_of
from dwm.pipeline.cluster import Cluster
from dwm.pipeline.estimate import duration
from dwm.pipeline.execute import execute
from dwm.pipeline.jobs import Job, with_inputs
from dwm.pipeline.records import restore
from dwm.pipeline.workers import Local

Workers = Callable[[list[Job]], Local | Cluster]  # for the jobs that must run


def publish(entry: Path, folder: Path) -> None:
    remove_abandoned_drafts(folder.parent)
    with atomic(folder) as draft:
        shutil.copytree(entry, draft)


def tell_notes(folder: Path) -> None:
    """What reading a recording found, if these are its episodes."""
    if (folder / "manifest.json").exists() and (notes := Store(folder).stored_frames.get("notes")):
        print(worded(notes), file=sys.stderr, flush=True)


def in_order(ready: list[Job], waiting: list[Job], tasks: list[str], slots: int) -> list[Job]:
    """Task by task, and a model is judged before another training starts; but the last
    trainings go first, or cores would idle at the end."""
    last = sum(job.kind == "train" for job in waiting) < slots
    return sorted(ready, key=lambda job: (("model" in job.inputs) == last, tasks.index(job.task)))


class Runner:
    def __init__(
        self, root: Path, scale: str, trusting: bool = True, chosen: Mapping[Job, Path] = {}
    ) -> None:
        """Unless `trusting`, it reuses only what an interrupted run of the same kind left.

        The results `chosen` are taken in place of the committed ones.
        """
        self.root, self.scale, self.trusting = root, scale, trusting
        self.chosen = {job.name: entry.name for job, entry in chosen.items()}
        # A queued experiment runs in a copy, and shares the cache of the checkout that queued it.
        self.scratch = Path(os.environ.get("DVC_ROOT", ""), root, layout.SCRATCH).resolve()
        self.cache = Cache(self.scratch if trusting else self.scratch / "recompute")
        self.found: dict[Job, Path] = {}

    def settle(self, jobs: list[Job], whole: Iterable[Job] = ()) -> list[Job]:
        """Find what is finished, and return what is not. A job to run needs its inputs whole."""
        jobs, needed = with_inputs(jobs), set(whole)
        folders = [self.root / job.folder for job in jobs]
        like = restore(self.root, self.cache, folders) | self.chosen if self.trusting else {}
        while True:
            self.found = {}
            for job in jobs:
                # Episodes count by their key alone: another CPU may round them differently.
                models = {r: i for r, i in job.inputs.items() if i.kind != "collect"}
                if self.found.keys() >= set(models.values()):
                    inputs = {r: sha256(self.found[i] / PROVENANCE) for r, i in models.items()}
                    if entry := self.cache.find(job.key, inputs, job in needed, like.get(job.name)):
                        self.found[job] = entry
            waiting = [job for job in jobs if job not in self.found]
            more = {i for job in waiting for i in job.inputs.values()} - needed
            if not more:
                return waiting
            needed |= more

    def run(self, jobs: list[Job], workers: Workers, whole: Iterable[Job] = ()) -> None:
        waiting = self.settle(jobs, whole)
        print(f"{len(waiting)} jobs to run; {len(self.found)} are already finished", flush=True)
        for job, entry in self.found.items():
            folder = self.root / job.folder
            if provenance_of(folder) != provenance_of(entry) or not has_files(folder, whole=True):
                if has_files(entry, whole=True):
                    publish(entry, folder)
                elif provenance_of(folder).get("key", job.key) != job.key:
                    remove(folder)  # another run's, which the cache has
        if waiting:
            pool = workers(waiting)
            try:
                self._work_through(waiting, pool)
            except BrokenExecutor:
                raise DwmError("a worker was killed; if for memory, try `dwm repro -j 1`") from None
            finally:
                pool.stop()

    def _work_through(self, waiting: list[Job], pool: Local | Cluster) -> None:
        """Of jobs with one key, the first runs and the others take its result."""
        running: dict[Job, tuple[Any, float]] = {}
        failed, total, made = [], len(waiting), dict[tuple, Any]()
        tasks, to_run = list(dict.fromkeys(job.task for job in waiting)), set(waiting)
        while True:
            ready = [
                j
                for j in waiting
                if self.found.keys() >= {*j.inputs.values(), *to_run.intersection(j.after)}
            ]
            for job in in_order(ready, waiting, tasks, pool.slots):
                if len(running) < pool.slots and all(job.key != other.key for other in running):
                    waiting.remove(job)
                    folders = {role: self.found[other] for role, other in job.inputs.items()}
                    work = partial(execute, job, folders, self.cache)
                    if (same := (job.key, *folders.values())) not in made:
                        made[same] = pool.submit(job, work)
                    running[job] = made[same], time.monotonic()
            if not running:
                break
            time.sleep(0.02)
            for job in [job for job, (future, _) in running.items() if future.done()]:
                future, began = running.pop(job)
                said = f"[{total - len(waiting) - len(running)}/{total}] {job.name}"
                try:
                    entry = self.found[job] = future.result()
                except BrokenExecutor:
                    raise
                except Exception as error:
                    failed.append(f"{job.name}: {error}")
                    trace = "" if isinstance(error, DwmError) else error.__cause__ or ""
                    print(f"{said} FAILED: {error}{trace}", flush=True)
                    continue
                publish(entry, self.root / job.folder)
                print(f"{said}: ran in {duration(time.monotonic() - began)}", flush=True)
                tell_notes(entry)
                if job.kind == "plan":
                    from dwm.analysis.baselines import beside_baselines  # slow to import

                    print(
                        beside_baselines(entry, self.root, self.scale, self._lewm(job)), flush=True
                    )
        if failed:
            raise DwmError(f"{'; '.join(failed)} ({len(waiting)} jobs that need it were not run)")

    def _lewm(self, job: Job) -> Path | None:
        """LeWM's planning for this job's task and seed, if today's settings have given one."""
        if (lewm := job.baseline) is None:
            return None
        return self.found.get(lewm) or self.cache.find(lewm.key, {}, whole=False)

    def keep(self, stage: str, jobs: list[Job]) -> None:
        """Write the stage's output, which names each job's result so that DVC sees it change."""
        with atomic_folder(self.root / layout.STAGES / stage) as draft:
            (draft / "jobs.txt").write_text(
                "".join(f"{j.name} {self.found[j].name}\n" for j in jobs)
            )
