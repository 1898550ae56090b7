"""A model of actions that are targets for a position, and that move in small steps.

What such an action does lies in its change, which is tiny beside its value. So the predictor is
given the change, and the planner searches over it. Everyone else sees the actions as recorded.
"""

import numpy as np
import torch
from torch import Tensor, nn

from dwm.model.predictor import Stepper
from dwm.model.world_model import Architecture
from dwm_extras.recordings.bounds import wrapped


class OnChanges(nn.Module):
    """A predictor that sees how far each target has moved since the row before its chunk.

    A window's first chunk has no row before it, and counts from its own first.
    """

    relative: Tensor  # (A,), whether each dimension is such a target
    per_row: Tensor  # (A,), the usual change in one row, z-scored
    per_chunk: Tensor  # and in a whole chunk
    turn: Tensor  # of an angle, z-scored; or else 0

    def __init__(
        self, predictor: nn.Module, architecture: Architecture, targets: list[int], angles: bool
    ) -> None:
        super().__init__()
        self.predictor = predictor
        self.size, self.stride = architecture.action_dim, architecture.model.stride
        relative = torch.zeros(self.size, dtype=torch.bool)
        relative[targets] = True
        self.register_buffer("relative", relative, persistent=False)
        self.register_buffer("per_row", torch.ones(self.size))
        self.register_buffer("per_chunk", torch.ones(self.size))
        self.register_buffer("turn", torch.zeros(self.size), persistent=angles)

    def fit(self, episodes: list[np.ndarray], deviation: np.ndarray, turn: np.ndarray) -> None:
        """To each episode's actions, the deviation that they are z-scored with, and their turns."""
        self.turn.copy_(torch.from_numpy(turn / deviation))
        for usual, rows in ((self.per_row, 1), (self.per_chunk, self.stride)):
            changes = (wrapped(a[rows:] - a[:-rows], turn.astype(a.dtype)) for a in episodes)
            squares = np.sum([np.square(c).sum(0, np.float64) for c in changes], 0)
            count = sum(len(actions) - rows for actions in episodes)
            usual.copy_(torch.from_numpy(np.sqrt(squares / count) / deviation))

    def _changes(self, chunk: Tensor, previous: Tensor | None) -> Tensor:
        rows = chunk.unflatten(-1, (self.stride, self.size))
        before = chunk[..., : self.size] if previous is None else previous[..., -self.size :]
        # In this unit a steady move is about 1, and a joint's jitter, which cancels, is small.
        unit = torch.where(self.per_row > 0, self.per_row * self.stride, 1)
        changes = wrapped(rows - before[..., None, :], self.turn)
        return torch.where(self.relative, changes / unit, rows).flatten(-2)

    def _all_changes(self, chunks: list[Tensor]) -> list[Tensor]:
        return list(map(self._changes, chunks, [None, *chunks]))

    def forward(self, z: Tensor, actions: Tensor, second_views: int = 0, back: int = 1) -> Tensor:
        changes = torch.stack(self._all_changes(list(actions.unbind(1))), 1)
        return self.predictor(z, changes, second_views, back)

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        inner = self.predictor.stepper(latents, self._all_changes(past))  # type: ignore[operator]
        chunks: list[Tensor | None] = [None, *past]

        def step(window: list[Tensor], chunk: Tensor) -> Tensor:
            chunks.append(chunk)
            return inner(window, self._changes(chunk, chunks[-2]))

        return step
