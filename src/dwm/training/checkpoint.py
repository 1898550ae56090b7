"""A trained model with its recipe, in one safetensors file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.errors import DwmError
from dwm.core.seeds import seed_for
from dwm.model.weights import arrays_of, load_arrays
from dwm.model.world_model import Architecture, WorldModel
from dwm.objectives.base import Objective
from dwm.objectives.registry import build_objective
from dwm.tasks.base import Task
from dwm.tasks.registry import build_task
from dwm.training.recipe import Recipe


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    task: Task
    model: WorldModel
    objective: Objective

    @classmethod
    def untrained(cls, recipe: Recipe, device: torch.device | str = "cpu") -> Self:
        """The same initial world model for every objective, given a task and a seed."""
        task = build_task(recipe.task)
        shape = Architecture(encoder=recipe.encoder, model=recipe.model, action_dim=task.action_dim)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed_for("init", recipe.task.name, recipe.seed))
            model = WorldModel(shape)
            objective = build_objective(recipe.objective, shape)
        return cls(recipe, task, model.to(device), objective.to(device))

    @classmethod
    def load(cls, path: str | Path, device: torch.device | str = "cpu") -> Self:
        """A checkpoint in evaluation mode, with gradients off."""
        header, arrays = read_arrays(Path(path), "checkpoint")
        checkpoint = cls.untrained(Recipe.parse(header["recipe"]), device)
        try:
            checkpoint.restore(arrays)
        except RuntimeError as error:
            raise DwmError(f"{path} does not fit today's model or plug-in: {error}") from error
        for module in (checkpoint.model, checkpoint.objective):
            module.eval().requires_grad_(False)
        return checkpoint

    def arrays(self) -> dict[str, np.ndarray]:
        return arrays_of(self.model, "model.") | arrays_of(self.objective, "objective.")

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        load_arrays(self.model, arrays, "model.")
        load_arrays(self.objective, arrays, "objective.")

    def save(self, path: Path) -> None:
        header = {"recipe": self.recipe.model_dump(mode="json")}
        write_arrays(path, "checkpoint", header, self.arrays())

    @property
    def has_world_head(self) -> bool:
        return type(self.objective).split is not Objective.split

    def split(self, z: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """(z_world, z_action), each (B, D), of the prediction after z (B, T, D) and T chunks."""
        r = self.model.predictor(z, self.model.z_score(actions))[0][:, -1]
        parts = self.objective.split(r, z[:, -1], self.model.pred_head(r, z[:, -1]))
        if parts is None:
            raise DwmError(f"{self.recipe.objective.name} has no world head to split with")
        return parts
