"""`make bench`: this project beside stable-worldmodel, on one thread, turn and turn about."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import peer
from benchmarks.models import peer_shaped_model
from benchmarks.peer_training import PeerLearner
from dwm.analysis.reference import W_TASKS
from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.core.settings import HISTORY
from dwm.model.device import reproducible
from dwm.model.fast import linear
from dwm.model.fast.sigreg import sigreg
from dwm.model.pixels import fit_background
from dwm.pipeline.execute import cpu_type
from dwm.planning.planner import Planner
from dwm.tasks.registry import make_task
from dwm.tasks.render import render
from dwm.training.checkpoint import Checkpoint
from dwm.training.learner import Learner

Work = Callable[[], object]


class Contest(NamedTuple):
    name: str
    target: float  # the peer's time over ours
    ours: Work
    theirs: Work
    rounds: int
    floor: float | None = None  # below which it fails, where not every processor meets the target


def seconds(work: Work) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def planning(name: str, scale: str, cases: int, target: float, rounds: int) -> Contest:
    model, cem = peer_shaped_model(scale), load_params(scale=scale).cem_of("pusht").but(hold=False)
    twin, width = peer.twin_of(model), model.architecture.model.width
    inputs = (
        torch.randn(cases, HISTORY, width),
        torch.randn(cases, 2, 10),
        torch.randn(cases, width),
    )
    # The peer gets whichever number of cases at a time suits it best.
    trial = cem.but(iterations=1)
    sizes = [size for size in (1, 5, 10, 25, 50) if size <= cases]
    best = min(
        sizes,
        key=lambda n: min(seconds(lambda: peer.plan(twin, *inputs, trial, n)) for _ in range(2)),
    )
    return Contest(
        name,
        target,
        lambda: Planner(model, cem).solve(*inputs),
        lambda: peer.plan(twin, *inputs, cem, best),
        rounds,
    )


def regulariser() -> Contest:
    z, theirs = torch.randn(128, 4, 192, requires_grad=True), peer.SIGReg()
    return Contest(
        "SIGReg forward and backward, the paper's size",
        3,
        lambda: sigreg(z, 1024).backward(),
        lambda: theirs(z.transpose(0, 1)).backward(),
        9,
    )


def simulation(name: str, env: peer.PushT | peer.TwoRoomEnv, frames: bool) -> Contest:
    """200 steps from one start, as in an episode of the paper's data."""
    task, rng = make_task(name.lower()), np.random.default_rng(0)
    state, actions = task.initial_state(rng), rng.uniform(-0.5, 0.5, (200, 2))
    env.reset(seed=0, options={"state": state[:7]})

    def ours() -> None:
        states = task.replay(state, actions)
        if frames:
            render(task, states[1:], 224)

    def theirs() -> None:
        for action in actions:
            env.step(action)
            if frames:
                env.render()

    return Contest(f"{name} steps" + " with 224² frames" * frames, 3, ours, theirs, 9)


def training_step(
    scale: str, task: str, batch: int, variant: str = ""
) -> tuple[Learner, Tensor, Tensor]:
    params = load_params(scale=scale, overrides=["train.precision=fp32"])
    planned = recipe(params, task, "dwm", 0, variant)
    learner = Learner(Checkpoint.untrained(planned))
    rng, run = np.random.default_rng(0), learner.run
    states = [[run.task.initial_state(rng) for _ in range(HISTORY + 1)] for _ in range(batch)]
    frames = render(run.task, np.array(states), run.model.image_size)
    fit_background(run.model.encoder, frames[:, 0])
    return learner, frames, torch.randn(batch, HISTORY, 10)


def training(task: str, variant: str = "") -> Contest:
    ours, frames, actions = training_step("cpu", task, 128, variant)
    theirs = PeerLearner(ours.run.recipe, actions.shape[-1])
    return Contest(
        f"A DWM training step, {ours.run.recipe.encoder.kind} encoder, {task}",
        2,
        lambda: ours.step(frames, actions, 1e-4),
        lambda: theirs.step(frames, actions),
        49,
        1.6 if ours.run.recipe.encoder.kind == "conv" else None,
    )


def contests() -> Iterator[Contest]:
    small = planning("CEM over 50 cases, the cpu scale's predictor", "cpu", 50, 3, 9)
    yield small._replace(floor=2)
    yield planning("One CEM solve, the paper's predictor", "paper", 1, 1.25, 1)
    yield from map(training, W_TASKS)
    yield training("pusht_w", "vit_pusht_w_4k_dwm")
    yield regulariser()
    for name, kind in (("PushT", peer.PushT), ("TwoRoom", peer.TwoRoomEnv)):
        for frames in (False, True):
            yield simulation(name, kind(), frames)


def training_share(scale: str, task: str, batch: int, peak: float) -> str:
    learner, frames, actions = training_step(scale, task, batch)
    taken = statistics.median(
        seconds(lambda: learner.step(frames, actions, 1e-4)) for _ in range(7)
    )
    # The counter cannot see into oneDNN, so the counted step goes without it.
    grouped = {torch.ops.aten._grouped_mm: lambda a, b, *_, **__: 2 * a.numel() * b[-1]}
    counter = FlopCounterMode(display=False, custom_mapping=grouped)
    with patch.object(linear, "ONEDNN", False), counter:
        learner.step(frames, actions, 1e-4)
    rate = counter.get_total_flops() / taken
    return (
        f"DWM step, {scale} scale, {task}, batch {batch}: {taken * 1e3:.0f} ms, "
        f"{rate / 1e9:.0f} GFLOPS, {rate / peak:.0%} of the peak"
    )


def main() -> None:
    reproducible()
    print(
        f"{cpu_type()}, one thread; medians\n"
        f"{'work':50}{'ours':>11}{'peer':>11}{'ratio':>8}{'floor':>8}{'target':>8}{'both MKL':>10}"
    )
    short = 0
    for name, target, ours, theirs, rounds, lower in contests():
        floor = lower or target
        plainly = patch.object(linear, "ONEDNN", False)(ours)
        times = [list(map(seconds, (ours, plainly, theirs))) for _ in range(rounds)]
        mine, plain, other = map(statistics.median, zip(*times, strict=True))
        short += (missed := other / mine < floor)
        print(
            f"{name:50}{mine * 1e3:8.1f} ms{other * 1e3:8.1f} ms{other / mine:7.2f}×{floor:7g}×"
            f"{target:7g}×{other / plain:9.2f}×{'  SHORT' * missed}",
            flush=True,
        )

    a = torch.randn(2048, 2048)
    products = (lambda: a @ a, lambda: linear.linear(a, a))
    peak = 2 * len(a) ** 3 / min(seconds(work) for work in products for _ in range(5))
    print(f"\nMatrix-multiply peak, float32: {peak / 1e9:.0f} GFLOPS")
    for scale, task, batch in (
        ("cpu", "tworoom_w", 128),
        ("cpu", "pusht_w", 128),
        ("paper", "pusht_w", 4),
    ):
        print(training_share(scale, task, batch, peak))
    sys.exit(bool(short))


if __name__ == "__main__":
    main()
