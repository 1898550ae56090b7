"""Rough time, memory and disk of each stage, from a count of its operations."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from dwm.core.errors import DwmError
from dwm.core.settings import HISTORY, STRIDE, WINDOW_STEPS
from dwm.pipeline.spec import Spec

# One core of a recent desktop processor. The GPU's rate is an assumption: none was measured.
CPU_FLOPS, GPU_FLOPS = 55e9, 20e12
START_S, STEP_OVERHEAD_S, PROCESS_BYTES = 4.0, 0.014, 0.9e9
SIMULATOR_STEP_S = {"pusht": 40e-6, "reacher": 10e-6, "tworoom": 4e-6, "ball_in_cup": 80e-6}
ROW_BYTES = 96  # of the widest built-in state and its action


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.5
    memory: float = 0.0
    disk: float = 0.0


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.{int(seconds < 10 * size)}f} {unit}"
    return f"{seconds:.0f} s"


def _encoder(recipe: dict[str, Any]) -> tuple[float, float, float]:
    """Parameters, and the operations and stored activations of one frame."""
    e = recipe["encoder"]
    cells, width = (e["image_size"] // e["patch"]) ** 2, e["width"]
    if e["kind"] == "vit":
        weights = 12 * width**2 * e["depth"]
        return (
            weights,
            2 * cells * (weights + 2 * cells * width * e["depth"]),
            17 * cells * width * e["depth"],
        )
    weights = cells * width * recipe["model"]["head_hidden"] / 4 if e["kind"] == "conv" else 0
    return weights, 2 * weights + 200 * cells * width, 3 * e["image_size"] ** 2


def _predictor(recipe: dict[str, Any]) -> float:
    """Parameters, each of which costs two operations per token."""
    m = recipe["model"]
    block = 6 * m["width"] + 4 * m["heads"] * m["head_dim"] + 2 * m["mlp"]
    return m["width"] * (m["depth"] * block + 4 * m["width"] + 2 * m["head_hidden"])


def _plans(trial: dict[str, Any], cem: dict[str, Any]) -> float:
    """Candidate chunks that one case scores. Success at any step ends most cases early."""
    chunks = trial["protocol"]["budget"] // STRIDE
    scored = sum(min(cem["horizon"], left) for left in range(1, chunks + 1))
    early = 0.3 if trial["protocol"]["judged"] == "any_step" else 1
    return early * scored * cem["samples"] * cem["iterations"]


class Estimator:
    def __init__(self, specs: dict[str, Spec], gpu: bool) -> None:
        self.jobs = {spec.out: spec.job for spec in specs.values()}
        self.flops = GPU_FLOPS if gpu else CPU_FLOPS

    def _step_s(self, collect: dict[str, Any]) -> float:
        return SIMULATOR_STEP_S.get(collect["task"]["name"].removesuffix("_w"), 20e-6)

    def collect(self, job: dict[str, Any]) -> Cost:
        d = job["data"]
        rows = d["episodes"] * d["steps"] + 2 * d["held_out_episodes"] * d["held_out_steps"]
        rows += d["idle_episodes"] * WINDOW_STEPS
        return Cost(1 + rows * self._step_s(job), 0.2e9, rows * ROW_BYTES)

    def controls(self, job: dict[str, Any]) -> Cost:
        chunks = sum(
            t["protocol"]["simulator_cases"] * _plans(t, job["cem"]) for t in job["trials"]
        )
        return Cost(
            START_S + STRIDE * chunks * self._step_s(self.jobs[job["episodes"]]), PROCESS_BYTES, 1e6
        )

    def train(self, job: dict[str, Any]) -> Cost:
        recipe, d = job["recipe"], self.jobs[job["episodes"]]["data"]
        batch = recipe["train"]["batch_size"]
        steps = (
            recipe["epochs"]
            * d["episodes"]
            * ((d["steps"] - WINDOW_STEPS) // d["hold"] + 1)
            / batch
        )
        weights, frame, activations = _encoder(recipe)
        tokens = HISTORY + (recipe["objective"]["name"] != "lewm")
        flops = 3 * batch * ((HISTORY + 1) * frame + 2 * tokens * _predictor(recipe))
        size = 4 * (weights + _predictor(recipe))
        number = 2.5 if recipe["train"]["precision"] == "bf16" else 4
        memory = PROCESS_BYTES + 5 * size + number * batch * (HISTORY + 1) * activations
        return Cost(
            START_S + steps * (STEP_OVERHEAD_S * tokens / HISTORY + flops / self.flops),
            memory,
            size,
        )

    def plan(self, job: dict[str, Any]) -> Cost:
        recipe = self.jobs[job["models"][0]]["recipe"]
        chunks = sum(
            t["protocol"]["cases"] * t["protocol"]["planner_seeds"] * _plans(t, job["cem"])
            for t in job["trials"]
        )
        seconds = len(job["models"]) * chunks * 2.5 * _predictor(recipe) / self.flops
        return Cost(START_S + seconds, PROCESS_BYTES + 40 * _predictor(recipe), 1e6)

    def diagnose(self, job: dict[str, Any]) -> Cost:
        frames = (
            41 * job["diagnostics"]["windows"] * _encoder(self.jobs[job["models"][0]]["recipe"])[1]
        )
        each = frames / self.flops + job["diagnostics"]["windows"] * 2e-3
        return Cost(START_S + len(job["models"]) * each, PROCESS_BYTES + 0.3e9, 1e4)

    def __call__(self, spec: Spec) -> Cost:
        job = spec.job
        match spec.kind:
            case "collect" | "controls" | "train" | "plan" | "diagnose":
                return getattr(self, spec.kind)(job)
            case "ood":
                return self.plan(job["planning"])
            case "evaluate":
                planning, diagnosis = self.plan(job["planning"]), self.diagnose(job["diagnosis"])
                return Cost(
                    planning.seconds + diagnosis.seconds - START_S, diagnosis.memory, planning.disk
                )
            case "decode":
                return Cost(START_S + 0.005 * job["decoder"]["steps"], PROCESS_BYTES, 1e6)
        return Cost() if spec.skip else Cost(START_S, PROCESS_BYTES, 5e6)


@dataclass(frozen=True)
class Machine:
    cores: int
    memory: float  # of the GPU, if there is one
    disk: float
    gpu: bool

    @classmethod
    def here(cls) -> "Machine":
        import torch

        gpu = torch.cuda.is_available()
        memory = (
            torch.cuda.get_device_properties(0).total_memory
            if gpu
            else psutil.virtual_memory().total
        )
        limit = Path("/sys/fs/cgroup/memory.max")  # a container's share
        if not gpu and limit.exists() and limit.read_text().strip().isdigit():
            memory = min(memory, int(limit.read_text()))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(cores or 1, memory, shutil.disk_usage(".").free, gpu)


def estimate(specs: dict[str, Spec], gpu: bool) -> dict[str, Cost]:
    estimator = Estimator(specs, gpu)
    return {name: estimator(spec) for name, spec in specs.items()}


def require_fit(costs: dict[str, Cost], machine: Machine) -> None:
    name, largest = max(costs.items(), key=lambda item: item[1].memory)
    if largest.memory > machine.memory:
        raise DwmError(
            f"{name} needs about {largest.memory / 1e9:.1f} GB of memory, and this machine has "
            f"{machine.memory / 1e9:.1f} GB; use a smaller scale or train.batch_size, or a cluster"
        )
    disk = 2 * sum(cost.disk for cost in costs.values())  # the workspace, and DVC's cache
    if disk > machine.disk:
        raise DwmError(
            f"the run needs about {disk / 1e9:.1f} GB of disk, and {machine.disk / 1e9:.1f} GB is "
            "free; make room, or narrow study.tasks"
        )


def slots_that_fit(costs: dict[str, Cost], machine: Machine) -> int:
    largest = max(cost.memory for cost in costs.values())
    return max(1, min(machine.cores, int(0.8 * machine.memory / largest)))


def cost_table(costs: dict[str, Cost]) -> str:
    rows = (
        f"{name:36}{duration(c.seconds):>10}{c.memory / 1e9:7.1f} GB{c.disk / 1e6:8.1f} MB"
        for name, c in costs.items()
        if c.memory
    )
    return "\n".join([f"{'stage':36}{'time':>10}{'memory':>10}{'disk':>11}", *rows])


def time_needed(costs: dict[str, Cost], slots: int) -> str:
    seconds = [cost.seconds for cost in costs.values()]
    return (
        f"From an empty cache this takes about {duration(sum(seconds))} one stage at a time, or "
        f"{duration(max(sum(seconds) / slots, *seconds))} with `make repro`, {slots} at a time. "
        "An older core may need twice that."
    )


def notice(costs: dict[str, Cost], slots: int) -> str:
    less = "`make repro TASK=tworoom_w`, or `dvc exp run -S 'study.tasks=[tworoom_w]'`"
    return f"{time_needed(costs, slots)}\nTo run less: {less}."
