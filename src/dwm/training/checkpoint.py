"""A trained model with its recipe, in one safetensors file."""

from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.errors import DwmError
from dwm.core.files import as_path
from dwm.core.seeds import seed_for
from dwm.model import checks
from dwm.model.fast import accelerate
from dwm.model.weights import arrays_of, load_arrays
from dwm.model.world_model import WorldModel
from dwm.objectives.base import Objective
from dwm.tasks.registry import build_environment
from dwm.training.recipe import Recipe, recipe_in

STALE = "stale."  # before the names of those statistics, in the file


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    model: WorldModel
    objective: Objective
    # BatchNorm's statistics as training left them, if it then estimated them again.
    stale_statistics: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def task(self) -> Any:
        """Built when it is asked for, so that a model loads where its task or data is absent."""
        return build_environment(self.recipe.task)

    @classmethod
    def untrained(
        cls,
        recipe: Recipe,
        device: torch.device | str = "cpu",
        action_dim: int | None = None,
        proprio_dim: int | None = None,
    ) -> Self:
        """The same initial world model for every objective, given a task and a seed."""
        action_dim = action_dim or build_environment(recipe.task).action_dim
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed_for("init", recipe.task.name, recipe.seed))
            model = recipe.build_model(action_dim, proprio_dim or len(recipe.encoder.proprio))
            objective = recipe.build_objective(model.architecture)
        accelerate(model)
        accelerate(objective)
        try:
            return cls(recipe, model.to(device), objective.to(device))
        except (RuntimeError, TypeError, AssertionError) as error:
            raise DwmError(f"cannot use the device {device!r}: {error}") from error

    @classmethod
    def load(cls, path: str | Path, device: torch.device | str = "cpu") -> Self:
        """A checkpoint in evaluation mode, with gradients off."""
        header, arrays = read_arrays(as_path(path), "checkpoint")
        recipe = recipe_in(header, str(path))
        action_dim = len(arrays.get("model.action_mean", ())) // recipe.model.stride
        proprio_dim = len(arrays.get("model.proprio.0.weight", ()))
        checkpoint = cls.untrained(recipe, device, action_dim, proprio_dim)
        try:
            checkpoint.restore(arrays)
        except RuntimeError as error:
            raise DwmError(f"{path} does not fit today's model or plug-in: {error}") from error
        for name, values in arrays.items():
            if name.startswith(STALE):
                checkpoint.stale_statistics[name.removeprefix(STALE)] = values
        return checkpoint.frozen()

    def frozen(self) -> Self:
        for module in (self.model, self.objective):
            module.eval().requires_grad_(False)
        return self

    def arrays(self) -> dict[str, np.ndarray]:
        return arrays_of(self.model, "model.") | arrays_of(self.objective, "objective.")

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        load_arrays(self.model, arrays, "model.")
        load_arrays(self.objective, arrays, "objective.")

    def as_training_left_it(self) -> Self:
        """A copy with the stale statistics, as a training that keeps them would give it."""
        stale = deepcopy(self)
        stale.restore(self.arrays() | self.stale_statistics)
        return stale

    def save(self, path: str | Path) -> None:
        stale = {STALE + name: values for name, values in self.stale_statistics.items()}
        write_arrays(as_path(path), "checkpoint", self.recipe.header(), self.arrays() | stale)

    @property
    def has_world_head(self) -> bool:
        return type(self.objective).split is not Objective.split

    def split(self, z: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """(z_world, z_action), each (B, D), of the prediction after z (B, T, D) and T chunks."""
        checks.window(self.model, z, actions)
        r = self.model.states(z, actions)[:, -1]
        parts = self.objective.split(r, z[:, -1], self.model.read_out(r, z[:, -1]))
        if parts is None:
            raise DwmError(f"{self.recipe.objective.name} has no world head to split with")
        return parts
