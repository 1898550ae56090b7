"""Jobs on Slurm, through submitit."""

import math
import os
import re
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dwm.core.errors import DwmError
from dwm.core.files import remove
from dwm.core.processes import end_with
from dwm.core.records import PROVENANCE
from dwm.model.device import default_device
from dwm.pipeline.jobs import Job

# The states in which a job is over. submitit would count SUSPENDED and CONFIGURING among them.
CUT_SHORT = ("PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "TIMEOUT", "INTERRUPTED")
ENDED = ("COMPLETED", "FINISHED", "FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE", "REVOKED")
MOST_TRIES, RETRY_S, DISK_LAG_S = 20, 30.0, 120.0
PASSING = re.compile("limit|temporar|timed out|unable to contact", re.IGNORECASE)  # of refusals
NO_MODEL = ("collect", "controls", "showcase")
FOR_GPUS = re.compile("gpu|gres|partition|constraint")  # of submitit's parameters


class _Remote:
    """What a cluster job runs. It takes no notice of SIGTERM, as submitit arranges."""

    def __call__(self, work: Callable[[], Any], gpus: int, parent: int | None) -> Any:
        if parent:
            end_with(parent)
        try:
            if gpus and default_device().type != "cuda":
                raise DwmError("it asked for a GPU, and torch finds none on its node")
            return work()
        except DwmError as error:
            return error

    def checkpoint(self, *arguments: Any) -> Any:
        """On a warning of pre-emption or of the time limit, submitit queues this again."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, *arguments)


class _Queued:
    """A cluster job. It is submitted again if the queue is full, or if it is cut short."""

    def __init__(self, submit: Callable[[], Any], busy: Callable[[], bool] = bool) -> None:
        """While others of ours are `busy` in the queue, any refusal may pass when they leave it."""
        self.submit, self.busy = submit, busy
        self.tries = self.refusals = 0
        self.job: Any = None
        self.outcome: Any = None
        self.over = False
        self.due = 0.0  # the time of the next try
        self.deadline = math.inf  # for its result to show on the disk
        self._try()

    def _end(self, outcome: Any) -> None:
        self.over, self.outcome = True, outcome

    def _try(self) -> None:
        from submitit.core.utils import FailedJobError, FailedSubmissionError

        try:
            self.job = self.submit()
            self.tries += 1
            self.refusals = 0
        except (FailedJobError, FailedSubmissionError) as error:
            refusal = f"sbatch refused it: {' '.join(str(error).split())}"
            if not self.due:
                print(f"dwm: {refusal}", file=sys.stderr)
            self.due = time.monotonic() + RETRY_S
            if not self.busy():
                self.refusals += 1
            if self.refusals >= (MOST_TRIES if PASSING.search(refusal) else 1):
                self._end(DwmError(refusal))

    def _look(self) -> None:
        job = self.job
        # submitit stops asking about a job that it has once seen SUSPENDED or CONFIGURING.
        job.watcher._finished.discard(job.job_id)
        job.done()  # which makes NFS look at the folder again
        state = job.state.split()[0]
        awaited = job.paths.result_pickle  # a file that the shared disk may be slow to show
        if awaited.exists():
            try:
                self.outcome = self.outcome or job.result()
            except Exception as error:
                return self._end(error)
            if not isinstance(self.outcome, Path):
                return self._end(self.outcome)
            awaited = self.outcome / PROVENANCE
            if awaited.exists():
                return self._end(self.outcome)
        elif state in CUT_SHORT and self.tries < MOST_TRIES:
            job.cancel(check=False)
            self.job = None
            return self._try()
        elif state not in (*CUT_SHORT, *ENDED):
            return None
        elif state != "COMPLETED":
            return self._end(DwmError(f"it ended as {job.state}; see {job.paths.stderr}"))
        self.deadline = min(self.deadline, time.monotonic() + DISK_LAG_S)
        if time.monotonic() >= self.deadline:
            self._end(DwmError(f"it completed, but {awaited} never showed; is the disk shared?"))

    def done(self) -> bool:
        if not self.over and self.job is not None:
            self._look()
        elif not self.over and time.monotonic() >= self.due:
            self._try()
        return self.over

    def result(self) -> Any:
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


def minutes(limit: object) -> int:
    """Of a time as Slurm takes it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S."""
    match = re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", str(limit))
    if not match:
        raise DwmError(f"--submitit slurm_time: {limit!r} is not minutes, or D-HH:MM:SS")
    parts = [int(part) for part in match[2].split(":")]
    units = (3600, 60, 1) if match[1] or len(parts) == 3 else (60, 1)
    seconds = sum(unit * part for unit, part in zip(units, parts, strict=False))
    return math.ceil(1440 * int(match[1] or 0) + seconds / 60)


class Cluster:
    """With `cluster="local"`, submitit's stand-in for Slurm."""

    def __init__(
        self,
        slots: int,
        cluster: str,
        gpus: int,
        parameters: dict,
        logs: Path,
        cpu_partition: str | None = None,
    ) -> None:
        if cluster == "slurm" and shutil.which("sbatch") is None:
            raise DwmError("sbatch is not on the PATH: run this on a Slurm login node")
        self.slots, self.cluster, self.logs, self.queued = slots, cluster, logs, list[_Queued]()
        given = {"cpus_per_task": 1, "timeout_min": 24 * 60} | parameters
        if "slurm_time" in given:
            given["timeout_min"] = minutes(given.pop("slurm_time"))
        self.gpus = bool(gpus or any(re.search("gpus|gres", k) and v for k, v in given.items()))
        self.for_models = given | ({"gpus_per_node": gpus} if gpus else {})
        self.for_others = {k: v for k, v in given.items() if not (self.gpus and FOR_GPUS.search(k))}
        self.for_others |= {"slurm_partition": cpu_partition} if cpu_partition else {}

    def _busy(self) -> bool:
        return any(queued.job is not None and not queued.over for queued in self.queued)

    def submit(self, job: Job, work: Callable[[], Any]) -> Any:
        import submitit

        folder, runs_model = self.logs / job.name, job.kind not in NO_MODEL
        parameters = {"name": job.name} | (self.for_models if runs_model else self.for_others)
        parent = os.getpid() if self.cluster == "local" else None

        def submit() -> Any:
            executor = submitit.AutoExecutor(folder, self.cluster, slurm_max_num_timeout=MOST_TRIES)
            try:
                executor.update_parameters(**parameters)
                return executor.submit(_Remote(), work, self.gpus and runs_model, parent)
            except (NameError, ValueError, TypeError, AssertionError) as error:
                raise DwmError(f"--submitit: {' '.join(str(error).split())}") from error

        # Job numbers can come round again, and submitit would take an old result for the new job's.
        remove(folder)
        self.queued.append(_Queued(submit, self._busy))
        return self.queued[-1]

    def stop(self) -> None:
        for queued in self.queued:
            if queued.job is not None and not queued.over:
                queued.job.cancel(check=False)
