"""Whether a model has learned what actions do, on held-out episodes and with no simulator."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.diagnostics.ridge import Ridge, rows_of
from dwm.diagnostics.sample import Sample, draw_sample, longest_rollout
from dwm.training.checkpoint import Checkpoint

WINDOWS, FITTED, FEATURES = 500, 1500, 256
MOST_AHEAD, PLAN, RIVALS = 8, 5, 32  # chunks of a rollout and of a plan; other episodes' plans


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


def _above(sample: Sample, costs: np.ndarray) -> Estimate:
    """How often the first of each window's plans costs less than another. A tie counts half."""
    wins = (np.sign(costs[:, 1:] - costs[:, :1]).mean(1) + 1) / 2
    return Estimate.of(sample, wins, np.ones_like(wins))


def _ranks(run: Checkpoint, training: Sample, sample: Sample) -> list[Estimate]:
    """By the model's cost; and by likeness to the usual actions, which needs no world model."""
    last = run.model.history - 1

    def plan(of: Sample) -> torch.Tensor:
        """Targets count from the position, or any other episode's would be a jump."""
        return of.actions[:, last : last + PLAN] - of.null[:, None]

    def known(of: Sample) -> torch.Tensor:
        return torch.cat(
            [of.history.flatten(1), (of.actions[:, :last] - of.null[:, None]).flatten(1)], 1
        )

    drawn = rng_for("rivals").integers(len(training.index), size=(len(sample.index), RIVALS))
    plans = torch.cat([plan(sample)[:, None], plan(training)[torch.from_numpy(drawn)]], 1)
    ends = run.model.rollout(
        sample.history, sample.actions[:, :last], plans + sample.null[:, None, None]
    )[:, :, -1]
    costs = (ends - sample.z[:, None, last + plans.shape[2]]).square().sum(-1)
    scored = rows_of((plan(training) / run.model.action_std).flatten(1))
    usual = Ridge(known(training), scored, FEATURES, validated=True)(known(sample))
    offered = rows_of((plans / run.model.action_std).flatten(2)).reshape(len(usual), RIVALS + 1, -1)
    return [_above(sample, c) for c in (rows_of(costs), np.square(offered - usual[:, None]).sum(2))]


@dataclass(frozen=True)
class Assessment:
    steps: list[int]  # ahead, of each error
    error: list[Estimate]  # over that of no change
    blind_error: list[Estimate]  # of a regression from the same latents, with no actions
    gain: Estimate  # the model's error over that regression's, one chunk ahead
    rank: Estimate
    blind_rank: Estimate
    windows: int
    episodes: int

    @classmethod
    @torch.no_grad()
    @threadpool_limits.wrap(1)  # as in a job, so that its numbers repeat
    def of(cls, run: Checkpoint, store: Store) -> Self:
        model, splits = run.model, {"train": FITTED, "validation": WINDOWS}
        longest = min(longest_rollout(store, run.recipe.model, split) for split in splits)
        ahead = min(MOST_AHEAD, math.ceil(longest / 2))  # which leaves an episode many windows
        training, sample = (
            draw_sample(run, store, n, s, ahead, ordered=True) for s, n in splits.items()
        )
        fitted, moved = (s.z[:, model.history :] - s.history[:, -1:] for s in (training, sample))
        blind = Ridge(training.history.flatten(1), rows_of(fitted.flatten(1)), FEATURES, True)
        guesses = (
            model.imagine(sample.history, sample.actions) - sample.history[:, -1:],
            model.tensor(blind(sample.history.flatten(1))).view_as(moved),
            0,
        )
        own, without, still = (rows_of((g - moved).square().mean(-1)).T for g in guesses)
        rank, blind_rank = _ranks(run, training, sample)
        return cls(
            [model.stride * (h + 1) for h in range(ahead)],
            [Estimate.of(sample, *pair) for pair in zip(own, still, strict=True)],
            [Estimate.of(sample, *pair) for pair in zip(without, still, strict=True)],
            Estimate.of(sample, own[0], without[0]),
            rank,
            blind_rank,
            windows=len(sample.index),
            episodes=len(set(sample.windows.locate(sample.index)[0])),
        )

    @property
    def verdict(self) -> str:
        if self.error[0].high >= 1:
            return "predicts no better than no change"
        if self.gain.high >= 1 or self.rank.low <= max(self.blind_rank.value, 0.5):
            return "predicts motion, but nothing shows that it knows what actions do"
        if self.error[0].value >= 0.5:
            return "has learned a little of what actions do"
        return "has learned what actions do"

    def line(self, name: str) -> str:
        own, blind = self.error[0].value, self.blind_error[0].value
        return (
            f"{name} {self.verdict}. On held-out episodes its error is {own:.2g} of no change's "
            f"({blind:.2g} with the action ignored), and it ranks the recorded actions above "
            f"others {self.rank.value:.0%} of the time ({self.blind_rank.value:.0%} by habit)."
        )
