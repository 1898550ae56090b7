"""Table 1: how much each head moves when only the current action changes."""

import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.core.seeds import rng_for
from dwm.diagnostics.sample import Metrics, Sample
from dwm.training.checkpoint import Checkpoint


def response(name: str, outputs: Tensor) -> Metrics:
    """Of a head's outputs (K, B, D) under K actions; averaged over windows and dimensions."""
    return {
        f"{name}_variance": outputs.var(0).mean().item(),
        f"{name}_spread": (outputs.amax(0) - outputs.amin(0)).mean().item(),
        f"{name}_unit_variance": F.normalize(outputs, dim=-1).var(0).mean().item(),
        f"{name}_norm": outputs.norm(dim=-1).mean().item(),
    }


def action_sensitivity(run: Checkpoint, sample: Sample, alternatives: int) -> Metrics:
    rng = rng_for("sensitivity")
    pred, world = [], []  # each head's output, under each other action
    for _ in range(alternatives):
        actions = sample.actions.clone()
        others = torch.from_numpy(rng.permutation(len(actions)))
        # Targets count from the null action, or another window's would be a jump.
        actions[:, -1] = actions[others, -1] + (sample.null - sample.null[others])
        pred.append(run.model.predict(sample.history, actions)[:, -1])
        if run.has_world_head:
            world.append(run.split(sample.history, actions)[0])
    metrics = response("pred", torch.stack(pred))
    return metrics | response("world", torch.stack(world)) if world else metrics
