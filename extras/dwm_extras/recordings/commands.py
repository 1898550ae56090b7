"""The numbers that a planner searches over, and the actions within bounds that they stand for."""

import numpy as np
import torch
from torch import Tensor

from dwm.model.world_model import WorldModel
from dwm_extras.recordings.bounds import Bounds, wrapped
from dwm_extras.recordings.changes import OnChanges

FASTEST = 3.0  # times its usual pace, at which a plan may move a target


class Commands:
    """Those numbers are a target's change per row, and any other dimension's value.

    `mean`, `deviation` and `limits` are theirs.
    """

    def __init__(self, model: WorldModel, bounds: Bounds, last: np.ndarray) -> None:
        """`last` (B, A) is the action before each plan, and is NaN if that is not known."""
        self.bounds = of = {name: model.tensor(values) for name, values in bounds}
        is_known = ~np.isnan(last)
        self.last = model.tensor(np.where(is_known, bounds.unwrapped(last), bounds.middle))
        self.first_step = model.tensor(np.where(is_known, bounds.step, bounds.first_step.clip(0)))

        size, is_angle = model.architecture.action_dim, of["turn"] > 0
        mean = torch.where(is_angle, model.tensor(bounds.middle), model.action_mean[:size])
        deviation = torch.where(is_angle, (of["high"] - of["low"]) / 4, model.action_std[:size])
        self.ramps, pace = torch.zeros_like(is_angle), deviation
        if isinstance(model.predictor, OnChanges):
            self.ramps = model.predictor.relative & (of["switch"] == 0)
            pace = model.predictor.per_chunk * model.action_std[:size] / model.stride
        self.mean = torch.where(self.ramps, 0, mean).tile(model.stride)
        self.deviation = torch.where(self.ramps, pace, deviation).tile(model.stride)
        fastest = (FASTEST * pace).minimum(of["step"])
        least = torch.where(self.ramps, -fastest, of["low"])
        greatest = torch.where(self.ramps, fastest, of["high"])
        self.limits = least.cpu().numpy(), greatest.cpu().numpy()

    def plans(self, searched: Tensor) -> Tensor:
        """(B, N, H, 5·A). From beyond its range, a dimension comes back a step at a time."""
        of, rows = self.bounds, []
        low, high, middle = of["low"], of["high"], (of["low"] + of["high"]) / 2
        last, step = self.last[:, None], self.first_step[:, None]
        for wanted in searched.reshape(*searched.shape[:2], -1, len(low)).unbind(2):
            wanted = torch.where(self.ramps, last + wanted, wanted).clamp(low, high)
            wanted = wanted.clamp(last - step, last + step)
            last = torch.where(of["switch"] > 0, torch.where(wanted > middle, high, low), wanted)
            rows.append(last)
            step = of["step"]
        actions = torch.stack(rows, 2)
        as_recorded = of["centre"] + wrapped(actions - of["centre"], of["turn"])
        return torch.where(of["turn"] > 0, as_recorded, actions).reshape(searched.shape)
