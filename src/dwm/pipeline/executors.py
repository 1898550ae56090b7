"""Where a stage's command runs: a child process, or a job through submitit."""

import contextlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Protocol

import psutil

from dwm.core.errors import DwmError
from dwm.core.files import remove


class Running(Protocol):
    def poll(self) -> int | None:
        """The exit code, or None while it runs."""

    def stop(self) -> None: ...


class Executor(Protocol):
    slots: int

    def submit(self, stage: str, command: str, log: Path) -> Running: ...


def _start(command: str, log: Path, folder: Path) -> subprocess.Popen:
    with log.open("ab") as file:
        return subprocess.Popen(
            command, shell=True, cwd=folder, stdin=subprocess.DEVNULL, stdout=file, stderr=file
        )


class _Process:
    def __init__(self, process: subprocess.Popen) -> None:
        self.process = process

    def poll(self) -> int | None:
        return self.process.poll()

    def stop(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            shell = psutil.Process(self.process.pid)
            family = [*shell.children(recursive=True), shell]
            for member in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()  # safe: outputs are atomic, and trainings keep snapshots
        self.process.wait()


class Local:
    def __init__(self, slots: int) -> None:
        self.slots = slots

    def submit(self, stage: str, command: str, log: Path) -> Running:
        return _Process(_start(command, log, Path.cwd()))


class _Command:
    """What a cluster job runs. After pre-emption it is queued again, and a training resumes."""

    def __call__(self, command: str, log: Path, folder: Path) -> int:
        return _start(command, log, folder).wait()

    def checkpoint(self, *arguments: Any) -> Any:
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, *arguments)


class _Job:
    def __init__(self, job: Any, log: Path) -> None:
        self.job, self.log = job, log

    def poll(self) -> int | None:
        from submitit.core.utils import FailedJobError, UncompletedJobError

        if not self.job.done():
            return None
        try:
            return int(self.job.result())
        except (FailedJobError, UncompletedJobError) as error:
            with self.log.open("a") as file:
                print(error, file=file)
            return 1

    def stop(self) -> None:
        self.job.cancel(check=False)


class Cluster:
    """Slurm through submitit. With `cluster="local"`, submitit's stand-in for it."""

    GPU_STAGES = ("train", "plan", "ood", "diagnose", "decode", "train_variant", "evaluate_variant")

    def __init__(self, slots: int, cluster: str, gpus: int, parameters: dict[str, Any]) -> None:
        if cluster == "slurm" and shutil.which("sbatch") is None:
            raise DwmError("sbatch is not on the PATH: run this on a Slurm login node")
        self.slots, self.cluster, self.gpus, self.parameters = slots, cluster, gpus, parameters

    def submit(self, stage: str, command: str, log: Path) -> Running:
        import submitit

        # Job numbers can come round again, and submitit would take an old result for the new job's.
        folder = log.parent / "submitit" / stage
        remove(folder)
        executor = submitit.AutoExecutor(folder, self.cluster, slurm_max_num_timeout=20)
        try:
            executor.update_parameters(**({"name": stage, "cpus_per_task": 1} | self.parameters))
        except (NameError, ValueError, AssertionError) as error:
            raise DwmError(f"--submitit: {' '.join(str(error).split())}") from error
        if self.gpus and stage.partition("@")[0] in self.GPU_STAGES:
            executor.update_parameters(gpus_per_node=self.gpus)
        path = shlex.quote(str(Path(sys.executable).parent))
        job = executor.submit(
            _Command(), f'PATH={path}:"$PATH" {command}', log.resolve(), Path.cwd()
        )
        return _Job(job, log)
