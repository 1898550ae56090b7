"""Whether a model has learned what actions do, on held-out episodes and with no simulator."""

import math
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from dwm.core.records import is_collapsed
from dwm.data.store import Store
from dwm.diagnostics.probes import spread
from dwm.diagnostics.ridge import Ridge, rows_of
from dwm.diagnostics.sample import Sample, draw_sample, longest_rollout
from dwm.training.checkpoint import Checkpoint
from dwm_extras.recordings.rivals import FEATURES, known_before, recorded_wins
from dwm_extras.recordings.store import footage_of

WINDOWS = {"train": 3000, "validation": 1000}
MOST_AHEAD = 8  # chunks
LEAST_RANK = 0.6  # where people repeat a task, even another episode's actions tell its stage
MOST_ERROR = 0.5  # of no change's; with more, a model has learned only a little


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, sample: Sample, part: np.ndarray, whole: np.ndarray) -> Self:
        """A ratio of two sums over windows, with its 95% interval."""
        weights = sample.resamples()
        ratios = (weights @ part + 1e-12) / (weights @ whole + 1e-12)
        value = (part.sum() + 1e-12) / (whole.sum() + 1e-12)
        return cls(float(value), *np.quantile(ratios, [0.025, 0.975]).tolist())


@dataclass(frozen=True)
class Assessment:
    """Each list has an entry for each horizon."""

    steps: list[int]  # ahead
    fps: float | None
    error: list[Estimate]  # over that of no change
    blind_error: list[Estimate]  # of a regression from the same history, with no later action
    gain: list[Estimate]  # the model's error over that regression's
    rank: Estimate  # how often the recorded plan comes before its rival
    blind_rank: Estimate  # and by habit
    windows: int
    episodes: int
    collapsed: bool = False

    @classmethod
    @torch.no_grad()
    @threadpool_limits.wrap(1)  # as in a job, so that its numbers repeat
    def of(cls, run: Checkpoint, store: Store) -> Self:
        model = run.model
        longest = min(longest_rollout(store, run.recipe.model, split) for split in WINDOWS)
        ahead = min(MOST_AHEAD, math.ceil(longest / 2))  # which leaves an episode many windows
        training, sample = (
            draw_sample(run, store, count, split, ahead, ordered=True)
            for split, count in WINDOWS.items()
        )
        fitted, moved = (s.z[:, model.history :] - s.history[:, -1:] for s in (training, sample))
        blind = Ridge(known_before(training), rows_of(fitted.flatten(1)), FEATURES, validated=True)
        guesses = (
            model.imagine(sample.history, sample.actions) - sample.history[:, -1:],
            model.tensor(blind(known_before(sample))).view_as(moved),
            0,
        )
        own, without, still = (rows_of((g - moved).square().mean(-1)).T for g in guesses)
        wins, by_habit = recorded_wins(model, training, sample)

        def ratios(parts: np.ndarray, wholes: np.ndarray) -> list[Estimate]:
            return [Estimate.of(sample, *pair) for pair in zip(parts, wholes, strict=True)]

        return cls(
            steps=[model.stride * (h + 1) for h in range(ahead)],
            fps=footage_of(store).get("fps"),
            error=ratios(own, still),
            blind_error=ratios(without, still),
            gain=ratios(own, without),
            rank=Estimate.of(sample, wins, np.ones_like(wins)),
            blind_rank=Estimate.of(sample, by_habit, np.ones_like(wins)),
            windows=len(sample.index),
            episodes=len(set(sample.windows.locate(sample.index)[0])),
            collapsed=is_collapsed(spread(sample.z[:, -1])),
        )

    @property
    def unit(self) -> str:
        return "s" if self.fps else "steps"

    @property
    def horizons(self) -> list[float]:
        return [round(steps / self.fps, 2) if self.fps else steps for steps in self.steps]

    @property
    def clear(self) -> list[int]:
        """The longest run of horizons at which it clearly beats no change and the regression."""

        def is_clear(h: int) -> bool:
            return self.error[h].high < 1 and self.gain[h].high < 1

        runs = [list(run) for yes, run in groupby(range(len(self.steps)), is_clear) if yes]
        return max(runs, key=len, default=[])

    @property
    def quoted(self) -> int:
        """The horizon whose errors are given in words: a second, or else one step."""
        return int(np.abs(np.array(self.steps) - (self.fps or 0)).argmin())

    @property
    def verdict(self) -> str:
        clear = self.clear
        if self.collapsed:
            return "has a collapsed latent, so its errors mean nothing"
        if all(error.high >= 1 for error in self.error):
            return "predicts no better than no change"
        if not clear or self.rank.low <= LEAST_RANK:
            return "predicts motion, but nothing shows that it knows what actions do"
        first, last = self.horizons[clear[0]], self.horizons[clear[-1]]
        span = f"from {first:g} to {last:g}" if last > first else f"{last:g}"
        error = fmean(self.error[h].value for h in clear)
        is_little = 2 * len(clear) < len(self.steps) or error >= MOST_ERROR
        learned = "a little of what actions do" if is_little else "what actions do"
        return f"has learned {learned}, {span} {self.unit} ahead"

    def line(self, name: str) -> str:
        own, blind = self.error[self.quoted].value, self.blind_error[self.quoted].value
        return (
            f"{name} {self.verdict}. On held-out episodes its error "
            f"{self.horizons[self.quoted]:g} {self.unit} ahead is {own:.2g} of no change's "
            f"({blind:.2g} with the actions ignored). It ranks the recorded plan above the most "
            f"similar episode's {self.rank.value:.0%} of the time "
            f"({self.blind_rank.value:.0%} by habit)."
        )
