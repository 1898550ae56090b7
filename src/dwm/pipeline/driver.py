"""`dvc repro` with independent stages side by side.

DVC itself decides what has changed, and keeps the cache, the run cache and dvc.lock, so the
outcome is that of plain `dvc repro`. Only the running of commands is done here.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import networkx as nx
from dvc.exceptions import DvcException
from dvc.lock import LockError
from dvc.repo import Repo
from dvc.repo.reproduce import plan_repro
from dvc.stage.cache import RunCacheNotFoundError

from dwm.core.errors import DwmError
from dwm.core.layout import SCRATCH
from dwm.pipeline.estimate import duration
from dwm.pipeline.executors import Executor, Running

LOGS = Path(SCRATCH) / "logs"
POLL_S, STATUS_EVERY_S = 0.05, 60.0


@contextmanager
def locked_repo() -> Iterator[Repo]:
    logging.getLogger("dvc").setLevel(logging.ERROR)
    try:
        with Repo() as repo, repo.lock, repo.scm_context(quiet=True):
            yield repo
    except LockError:
        raise DwmError("another run is using this checkout; wait for it to end") from None
    except DvcException as error:
        raise DwmError(
            f"DVC: {error}" + (f": {error.__cause__}" if error.__cause__ else "")
        ) from error


def _record(stage: Any) -> None:
    """What DVC does after a stage's command."""
    stage.save(run_cache=all(out.use_cache or out.is_metric or out.is_plot for out in stage.outs))
    stage.commit()


class Driver:
    def __init__(
        self, repo: Repo, executor: Executor, seconds: Callable[[str], float], force: bool
    ) -> None:
        self.repo, self.executor, self.seconds, self.force = repo, executor, seconds, force
        self.graph = repo.index.graph  # an edge leads from a stage to one that it needs
        self.order = plan_repro(self.graph, list(repo.index.stages))
        # The longest chain of work that waits on a stage decides how soon it starts.
        chain: dict[Any, float] = {}
        for stage in nx.topological_sort(self.graph):
            later = (chain[user] for user in self.graph.predecessors(stage))
            chain[stage] = seconds(stage.name) + max(later, default=0)
        self.waiting = sorted(self.order, key=lambda stage: -chain[stage])
        self.running: dict[Any, tuple[Running, float]] = {}
        self.done: set[Any] = set()
        self.changed: set[Any] = set()
        self.failed: list[Any] = []

    def _log(self, stage: Any) -> Path:
        return LOGS / f"{stage.name}.log"

    def _say(self, text: str) -> None:
        print(f"[{len(self.done):3}/{len(self.order)}] {text}", flush=True)

    def _start(self, stage: Any) -> None:
        if not self.force and not stage.changed():
            self.done.add(stage)
            return
        stage.remove_outs(ignore_remove=False, force=False)
        if not self.force:
            try:
                self.repo.stage_cache.restore(stage, run_cache=True)
            except RunCacheNotFoundError:
                stage.save_deps()
            else:
                self._finish(stage, "restored from the cache")
                return
        self._log(stage).write_bytes(b"")
        self.running[stage] = (
            self.executor.submit(stage.name, stage.cmd, self._log(stage)),
            time.monotonic(),
        )

    def _finish(self, stage: Any, how: str) -> None:
        _record(stage)
        self.done.add(stage)
        self.changed.add(stage)
        self._say(f"{stage.name}: {how}")

    def _collect(self) -> None:
        for stage, (job, began) in list(self.running.items()):
            if (code := job.poll()) is None:
                continue
            del self.running[stage]
            if code == 0:
                self._finish(stage, f"ran in {duration(time.monotonic() - began)}")
            else:
                self.failed.append(stage)
                last = self._log(stage).read_text(errors="replace").strip().splitlines()[-1:]
                self._say(f"{stage.name} FAILED, see {self._log(stage)}: {''.join(last)}")

    def _status(self) -> None:
        now = time.monotonic()
        left = [
            max(self.seconds(s.name) - (now - began), 0) for s, (_, began) in self.running.items()
        ]
        total = (sum(left) + sum(self.seconds(s.name) for s in self.waiting)) / self.executor.slots
        names = ", ".join(stage.name for stage in self.running)
        self._say(
            f"running {names}; about {duration(max(total, *left, 0))} left if nothing is cached"
        )

    def _write_lock(self) -> None:
        if stages := [stage for stage in self.order if stage in self.changed]:
            stages[0].dvcfile.dump_stages(stages, update_pipeline=False)

    def _ready(self) -> Any:
        if len(self.running) >= self.executor.slots:
            return None
        return next(
            (s for s in self.waiting if self.done.issuperset(self.graph.successors(s))), None
        )

    def run(self) -> None:
        LOGS.mkdir(parents=True, exist_ok=True)
        status_due = time.monotonic() + STATUS_EVERY_S
        try:
            while (stage := self._ready()) or self.running:
                if stage:
                    self.waiting.remove(stage)
                    self._start(stage)
                else:
                    time.sleep(POLL_S)
                self._collect()
                if self.running and time.monotonic() > status_due:
                    self._status()
                    status_due = time.monotonic() + STATUS_EVERY_S
        finally:
            for job, _ in self.running.values():
                job.stop()
            # Once, and in DVC's order. After a crash the run cache still knows each finished stage.
            self._write_lock()
        if self.failed:
            logs = ", ".join(f"{stage.name} (see {self._log(stage)})" for stage in self.failed)
            raise DwmError(f"failed: {logs}; {len(self.waiting)} stages that need it were not run")
        self._say(
            f"{len(self.changed)} stages brought up to date" if self.changed else "nothing to run"
        )
