"""Rollouts in float16, which a GPU runs quicker. A model that this would change keeps float32."""

import sys
from collections.abc import Callable
from copy import deepcopy
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from dwm.model.predictor import Predictor
from dwm.model.world_model import WorldModel

MOST_ERROR = 0.01  # of the rollouts' norm
TRIAL_CASES, TRIAL_PLANS = 16, 64
Unroll = Callable[[Tensor, Tensor, Tensor], Tensor]  # as `WorldModel.unroll`

_AGREES: WeakKeyDictionary[WorldModel, bool] = WeakKeyDictionary()


def _agrees(model: WorldModel, unroll: Unroll, z: Tensor, past: Tensor, horizon: int) -> bool:
    """Whether `unroll` gives the model's own rollouts, of plans such as CEM starts with."""
    z, past = z[:TRIAL_CASES], past[:TRIAL_CASES]
    shape = (len(z), TRIAL_PLANS, horizon, model.architecture.chunk)
    noise = model.tensor(torch.randn(shape, generator=torch.Generator().manual_seed(0)))
    plans = model.action_mean + model.action_std * noise
    exact = model.unroll(z, past, plans)
    error = float((unroll(z, past, plans) - exact).norm() / exact.norm())
    if error <= MOST_ERROR:
        return True
    print(f"In float16 a rollout is off by {error:.1%}, so planning uses float32.", file=sys.stderr)
    return False


def half_unroll(model: WorldModel, z: Tensor, past: Tensor, horizon: int) -> Unroll:
    """`model.unroll`, on a float16 copy of its present weights if that gives the same.

    The two are compared once for each model, from the histories `z` and `past`. Do not compile
    this: on an H100 with torch 2.11, that gave wrong rollouts for 40 cases or more.
    """
    if not isinstance(model.predictor, Predictor):  # someone else's may need its float32
        return model.unroll
    half = deepcopy(model, {id(model.encoder): nn.Identity()}).half()  # with no encoder

    def unroll(z: Tensor, past: Tensor, plans: Tensor) -> Tensor:
        return half.unroll(z.half(), past.half(), plans.half()).float()

    if model not in _AGREES:
        _AGREES[model] = _agrees(model, unroll, z, past, horizon)
    return unroll if _AGREES[model] else model.unroll
