"""Rough time, memory and disk of each job, from a count of its operations."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

from dwm.core.errors import DwmError
from dwm.core.settings import HISTORY, STRIDE, WINDOW_STEPS, Cem, Protocol
from dwm.model.device import default_device
from dwm.pipeline.jobs import Job
from dwm.planning.episodes import CASES_AT_ONCE
from dwm.planning.planner import CPU_NUMBERS_AT_ONCE, CUDA_NUMBERS_AT_ONCE
from dwm.training.recipe import Recipe

# One core of a recent desktop processor. The GPU's rate is a cautious guess.
CPU_FLOPS, GPU_FLOPS = 55e9, 20e12
UPDATE_S, FRAME_S, PROCESS_BYTES = 0.014, 0.002, 0.9e9
STEP_S = {"pusht": 40e-6, "reacher": 10e-6, "tworoom": 4e-6, "ball_in_cup": 80e-6}
ROW_BYTES = 96  # of the widest built-in state and its action


@dataclass(frozen=True)
class Cost:
    core_seconds: float
    flops: float = 0.0
    memory: float = PROCESS_BYTES
    disk: float = 1e6


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.{int(seconds < 10 * size)}f} {unit}"
    return f"{seconds:.0f} s"


def _sizes(recipe: Recipe) -> tuple[float, float, float, float]:
    """The encoder's weights, operations and activations for a frame; the predictor's weights."""
    e, m = recipe.encoder, recipe.model
    block = 6 * m.width + 4 * m.heads * m.head_dim + 2 * m.mlp
    predictor = m.width * (m.depth * block + 4 * m.width + 2 * m.head_hidden)
    if m.predictor == "mlp":
        predictor = m.width * (m.depth * m.width + (m.history + 1) * e.latent) // HISTORY
    maps, weights = (e.image_size // e.patch) ** 2 * e.width, 2.0 * m.head_hidden * e.latent
    if e.kind == "vit":
        weights += 12 * e.width**2 * e.depth
        flops = 2 * maps / e.width * (weights + 2 * maps * e.depth)
        return weights, flops, 17 * maps * e.depth, predictor
    weights += maps * m.head_hidden / 4 * (e.kind == "conv")
    return weights, 2 * weights + 200 * maps, 3 * e.image_size**2, predictor


def _chunks(protocol: Protocol, cem: Cem) -> float:
    """Candidate chunks that one case scores. Success at any step ends most cases early."""
    scored = sum(min(cem.horizon, left + 1) for left in range(protocol.budget // STRIDE))
    return (0.3 if protocol.judged == "any_step" else 1) * scored * cem.samples * cem.iterations


def cost(job: Job, gpu: bool) -> Cost:
    of, source = job.settings, job.inputs.get("episodes", job).settings
    data, step_s = source["data"], STEP_S.get(source["task"].name.removesuffix("_w"), 20e-6)
    protocols = [trial.protocol for trial in of.get("trials", ())]
    if job.kind == "collect":
        rows = data.episodes * data.steps + 2 * data.held_out_episodes * data.held_out_steps
        rows += data.idle_episodes * WINDOW_STEPS
        if "image_size" in of:  # how much a recording holds is not known before it is read
            frames = 0 if of["checksum"] else rows / data.hold
            return Cost(1 + frames * FRAME_S, disk=frames * 3 * of["image_size"] ** 2)
        return Cost(rows * step_s, disk=rows * ROW_BYTES)
    if job.kind == "controls":
        return Cost(
            STRIDE * step_s * sum(p.simulator_cases * _chunks(p, of["cem"]) for p in protocols)
        )
    if job.kind in ("decode", "showcase"):
        return Cost(0.005 * of["decoder"].steps if "decoder" in of else 1)
    recipe = job.inputs.get("model", job).settings["recipe"]
    (weights, frame, activations, predictor), m = _sizes(recipe), recipe.model
    if job.kind == "share":
        return Cost(1e-3 * of["windows"], 5 * of["windows"] * frame)
    if job.kind == "diagnose":  # which also takes a few batches' gradients
        memory = cost(job.inputs["model"], gpu).memory
        return Cost(2e-3 * of["sizes"].windows, 41 * of["sizes"].windows * frame, memory)
    if job.kind == "train":
        batch, tokens = recipe.train.batch_size, HISTORY + (recipe.objective.name != "lewm")
        seen = recipe.epochs * data.episodes * ((data.steps - WINDOW_STEPS) // data.hold + 1)
        seen = recipe.updates * batch if recipe.updates else seen
        flops = 3 * seen * ((HISTORY + 1) * frame + 2 * tokens * predictor)
        number = 2.5 if recipe.train.precision == "bf16" else 4
        memory = 20 * (weights + predictor) + number * batch * (HISTORY + 1) * activations
        seconds = seen / batch * UPDATE_S * tokens / HISTORY
        if refit := recipe.train.refit:
            seconds += refit.updates * UPDATE_S / 5
            flops += 6 * refit.updates * refit.batch_size * HISTORY * predictor
        return Cost(seconds, flops, PROCESS_BYTES + memory, 4 * (weights + predictor))
    chunks = sum(p.cases * p.planner_seeds * _chunks(p, of["cem"]) for p in protocols)
    numbers, samples = CUDA_NUMBERS_AT_ONCE if gpu else CPU_NUMBERS_AT_ONCE, of["cem"].samples
    plans = samples * min(CASES_AT_ONCE, max(1, numbers // (samples * m.width)))
    # Each plan holds the modulations, keys and values of a window, in every block.
    held = plans * HISTORY * m.depth * (6 * m.width + 3 * m.heads * m.head_dim)
    fits = 2 * sum(map(len, of.get("amounts", {}).values()))  # about two ways each
    seconds = 1 + fits * of.get("updates", 0) * UPDATE_S / 3
    return Cost(
        seconds,
        2.5 * (1 + fits) * chunks * predictor,
        PROCESS_BYTES + 4 * (held + weights + predictor),
    )


@dataclass(frozen=True)
class Machine:
    cores: int
    memory: float  # of the GPU, if there is one
    disk: float
    gpu: bool

    @classmethod
    def here(cls) -> "Machine":
        gpu, limit = default_device().type == "cuda", Path("/sys/fs/cgroup/memory.max")
        memory = psutil.virtual_memory().total
        if gpu:
            memory = torch.cuda.get_device_properties(0).total_memory
        elif limit.exists() and limit.read_text().strip().isdigit():  # a container's share
            memory = min(memory, int(limit.read_text()))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(cores or 1, memory, shutil.disk_usage(".").free, gpu)

    def seconds(self, costs: list[Cost], slots: int = 1) -> float:
        """Cores work side by side, but the jobs of one machine share its GPU."""
        rate = GPU_FLOPS if self.gpu else CPU_FLOPS
        alone = [c.core_seconds + c.flops / rate for c in costs]
        return max(sum(alone) / slots, *alone, self.gpu * sum(c.flops for c in costs) / rate)

    def slots(self, jobs: list[Job]) -> int:
        """How many of the jobs fit at a time. It refuses if memory or disk is short."""
        costs = {job.name: cost(job, self.gpu) for job in jobs}
        name, largest = max(costs.items(), key=lambda item: item[1].memory)
        if largest.memory > self.memory:
            raise DwmError(
                f"{name} needs about {largest.memory / 1e9:.1f} GB of memory, and this machine has "
                f"{self.memory / 1e9:.1f} GB; use a smaller scale or train.batch_size, or a cluster"
            )
        disk = 2 * sum(c.disk for c in costs.values())  # the workspace, and the cache
        if disk > self.disk:
            raise DwmError(
                f"the run needs about {disk / 1e9:.1f} GB of disk, and {self.disk / 1e9:.1f} GB is "
                "free; make room, or narrow study.tasks"
            )
        return max(1, min(self.cores, len(jobs), int(0.8 * self.memory / largest.memory)))

    def notice(self, jobs: list[Job], slots: int) -> str:
        seconds = self.seconds([cost(job, self.gpu) for job in jobs], slots)
        return (
            f"That takes about {duration(seconds)}, {slots} at a time; an older core, twice that."
        )
