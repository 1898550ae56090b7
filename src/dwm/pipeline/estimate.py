"""Whether jobs fit this machine, from a few real steps of each model. Costs err upward."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil
import torch

from dwm.core.errors import DwmError
from dwm.core.processes import usable_cores
from dwm.core.settings import STRIDE, WINDOW_STEPS, Cem, Protocol
from dwm.model.device import default_device, driver_trouble
from dwm.pipeline.jobs import Job
from dwm.pipeline.measure import measure
from dwm.planning.episodes import CASES_AT_ONCE
from dwm.planning.planner import CPU_NUMBERS_AT_ONCE, CUDA_NUMBERS_AT_ONCE
from dwm.tasks.registry import is_external

PROCESS_BYTES, ROW_BYTES = 0.9e9, 96  # the second is of the widest built-in state and its action
LONGEST_ON_CPU = 7 * 86400


class Cost(NamedTuple):
    seconds: float = 0  # of training and planning alone, and only to tell hours from weeks
    memory: float = PROCESS_BYTES
    disk: float = 1e6


def amount(size: float) -> str:
    """Of bytes, in a unit in which it does not round to nothing."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= 0.1 * scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


def _chunks(protocol: Protocol, cem: Cem) -> float:
    """Candidate chunks that one case scores. Success at any step ends most cases early."""
    scored = sum(min(cem.horizon, left + 1) for left in range(protocol.budget // STRIDE))
    return (0.3 if protocol.judged == "any_step" else 1) * scored * cem.samples * cem.iterations


def _episodes(protocol: Protocol) -> int:
    repeated = min(protocol.repeated_cases or protocol.cases, protocol.cases)
    return protocol.cases + (protocol.planner_seeds - 1) * repeated


def _collecting(job: Job) -> Cost:
    data = job.settings["data"]
    if is_external(job.settings["task"]):  # how much it holds is not known yet
        return Cost(disk=0)
    rows = data.episodes * data.steps + 2 * data.held_out_episodes * data.held_out_steps
    return Cost(disk=(rows + data.idle_episodes * WINDOW_STEPS) * ROW_BYTES)


@dataclass(frozen=True)
class Machine:
    cores: int
    memory: float  # of the GPU, if there is one
    disk: float
    gpu: int  # how many

    @classmethod
    def here(cls) -> "Machine":
        gpu, limit = default_device().type == "cuda", Path("/sys/fs/cgroup/memory.max")
        memory = psutil.virtual_memory().total
        if gpu:
            memory = torch.cuda.get_device_properties(0).total_memory
        elif limit.exists() and limit.read_text().strip().isdigit():  # a container's share
            memory = min(memory, int(limit.read_text()))
        why = None if gpu else driver_trouble()
        if why:
            print(f"dwm: the GPU cannot be used, since {why}", file=sys.stderr)
        gpus = torch.cuda.device_count() if gpu else 0
        return cls(usable_cores(), memory, shutil.disk_usage(".").free, gpus)

    def cost(self, job: Job) -> Cost:
        if job.kind == "collect":
            return _collecting(job)
        if job.kind in ("controls", "showcase"):
            return Cost()

        recipe = job.inputs.get("model", job).settings["recipe"]
        weights, window, chunk = measure(recipe, self.memory)
        batch = recipe.train.batch_size
        held = PROCESS_BYTES + 4 * weights  # with Adam's moments
        if job.kind == "train":
            data = job.inputs["episodes"].settings["data"]
            per_epoch = data.episodes * ((data.steps - WINDOW_STEPS) // data.hold + 1)
            windows = recipe.updates * batch if recipe.updates else recipe.epochs * per_epoch
            return Cost(windows * window.seconds, held + batch * window.memory, weights)

        settings = job.settings
        if "planning" not in settings:  # a diagnostic, which may take a few batches' gradients
            return Cost(memory=held + batch * window.memory)
        cem = settings["planning"].cem
        numbers = CUDA_NUMBERS_AT_ONCE if self.gpu else CPU_NUMBERS_AT_ONCE
        plans = cem.samples * min(CASES_AT_ONCE, 1 + numbers // (cem.samples * recipe.model.width))
        protocols = [trial.protocol for trial in settings["planning"].trials]
        chunks = sum(_episodes(p) * _chunks(p, cem) for p in protocols)
        return Cost(chunks * chunk.seconds, held + plans * chunk.memory)

    def slots(self, jobs: list[Job], forced: bool = False) -> int:
        """How many of the jobs fit at a time. It refuses if memory or disk is short."""
        costs = {job.name: self.cost(job) for job in jobs}
        name, largest = max(costs.items(), key=lambda item: item[1].memory)
        if largest.memory > self.memory:
            raise DwmError(
                f"{name} needs about {amount(largest.memory)} of memory, and this machine has "
                f"{amount(self.memory)}; use a smaller scale or train.batch_size, or a cluster"
            )
        copies = 2 + forced  # the workspace, the cache, and the one that a forced run resumes from
        disk = copies * sum(c.disk for c in costs.values())
        if disk > self.disk:
            raise DwmError(
                f"the run needs about {amount(disk)} of disk, and {amount(self.disk)} is "
                "free; make room, or narrow study.tasks"
            )
        fitting = max(1, int(0.8 * self.memory / largest.memory)) * (self.gpu or 1)
        return min(self.cores, len(jobs), fitting)

    def refuse_if_endless(self, jobs: list[Job], slots: int) -> None:
        """Nobody means to spend weeks on a CPU, unless they have chosen it."""
        if self.gpu or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
            return
        seconds = [self.cost(job).seconds for job in jobs]
        if max(sum(seconds) / slots, *seconds) > LONGEST_ON_CPU:
            raise DwmError(
                f"with no GPU this takes over a week ({driver_trouble() or 'none is here'}). "
                "Add --cpu, or set CUDA_VISIBLE_DEVICES= for DVC, to run it all the same"
            )
