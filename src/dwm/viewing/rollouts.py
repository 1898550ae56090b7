"""A replayed episode: real frames over imagined ones, with the error and CEM's cost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dwm.core.errors import DwmError
from dwm.core.files import write_bytes
from dwm.core.glyphs import drawable
from dwm.viewing.film import (
    MOST_COLUMNS,
    SIZE,
    Animation,
    Picture,
    Rows,
    animate,
    draw_strip,
    pixels,
)
from dwm.viewing.replay import Replay


def _frames(replay: Replay) -> tuple[Rows, list[str]]:
    rows = {"real": replay.frames(SIZE)[replay.history - 1 :]}
    if replay.trained and replay.trained.painter:
        rows["imagined"] = replay.trained.painter.decode(replay.latents()[1], SIZE)
    rows = {name: replay.with_goal(frames) for name, frames in rows.items()}
    return rows, [f"step {replay.stride * t}" for t in range(len(rows["real"]))]


def _draw_error(axes: Axes, replay: Replay) -> None:
    truth, imagined = replay.latents()
    steps = replay.stride * np.arange(len(truth))
    axes.plot(steps, (imagined - truth).square().mean(1), "o-", label="rollout", markersize=3)
    axes.plot(steps, (truth[0] - truth).square().mean(1), "--", color="gray", label="no change")
    axes.set(xlabel="steps ahead", ylabel="latent MSE", title="Error against horizon")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 5, 10]))
    axes.legend(frameon=False)


def _draw_cost(axes: Axes, replay: Replay) -> None:
    solution = replay.plan_again()
    gap = abs(solution.mean[0, 0].numpy() - replay.chunks[replay.history - 1]).max()
    verdict = "as recorded" if gap < 2e-3 else f"differs from the record by {gap:.2g}"
    axes.plot(np.arange(1, solution.costs.shape[1] + 1), solution.costs[0], "o-", markersize=3)
    axes.set(
        xlabel="CEM iteration",
        ylabel="elites' mean cost",
        title=f"Planned again: first chunk {verdict}",
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def rollout_figure(replay: Replay) -> Picture:
    rows, titles = _frames(replay)
    side = min(1.9, 9 / min(len(titles), MOST_COLUMNS))
    heights = [0.3 + side * len(rows), *([2.3] if replay.trained else [])]
    figure = Picture((11, 0.4 + sum(heights)), layout="constrained")
    bands = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
    film, goal = bands[0].subfigures(1, 2, width_ratios=[9.3, 1.7])
    draw_strip(film, rows, titles)
    target = goal.subplots()
    if replay.task.needs_success_head:
        target.text(
            0.5,
            0.5,
            "No goal image:\na success head\nscores the plans",
            ha="center",
            va="center",
            fontsize=9,
        )
        target.axis("off")
    else:
        target.imshow(pixels(replay.goal_frame(SIZE)))
        target.set(xticks=[], yticks=[], title="goal")
    if replay.trained:
        error, cost = bands[1].subplots(1, 2)
        _draw_error(error, replay)
        _draw_cost(cost, replay)
    figure.suptitle(drawable(replay.title()), parse_math=False)
    return figure


def rollout_animation(replay: Replay) -> Animation:
    rows, titles = _frames(replay)
    goal = replay.goal_frame(SIZE).expand(len(titles), -1, -1, -1)
    return animate(
        {**rows, **({} if replay.task.needs_success_head else {"goal": goal})}, titles, 500
    )


def save_either(path: Path, gif: Callable[[], Animation], png: Callable[[], Picture]) -> None:
    if path.suffix.lower() not in (".gif", ".png"):
        raise DwmError(f"{path} must end in .gif or .png")
    write_bytes(path, gif().gif if path.suffix.lower() == ".gif" else png().png())


def save_rollout(replay: Replay, path: Path) -> None:
    save_either(path, partial(rollout_animation, replay), partial(rollout_figure, replay))
