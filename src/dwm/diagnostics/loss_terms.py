"""Each term of a trained model's loss, and its gradient's norm and angle to that of L_pred."""

import copy
from collections import defaultdict
from statistics import fmean

import torch
import torch.nn.functional as F

from dwm.core.seeds import rng_for, seed_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.diagnostics.sample import Metrics
from dwm.model.encoding import proprio_at
from dwm.training.batches import frames_ahead
from dwm.training.checkpoint import Checkpoint

BATCHES = 8


@torch.enable_grad()
def loss_terms(run: Checkpoint, store: Store) -> Metrics:
    """Means over training batches. Gradients are of the weighted term, on the world model."""
    # Copies, since training mode moves BatchNorm's statistics.
    model = copy.deepcopy(run.model).train().requires_grad_()
    objective = copy.deepcopy(run.objective).train()
    windows = Windows.of(store, "train", run.recipe.model, frames_ahead(run, store))
    parameters, found = list(model.parameters()), defaultdict(list)
    for batch in range(BATCHES):
        index = windows.sample(rng_for("loss terms", batch), run.recipe.train.batch_size)
        frames = windows.frames(index, model.image_size, model.device)
        proprio = proprio_at(model, windows.episodes, *windows.rows(index))
        bf16 = run.recipe.train.precision == "bf16"
        with torch.random.fork_rng(), torch.autocast(model.device.type, torch.bfloat16, bf16):
            torch.manual_seed(seed_for("loss terms", batch))
            terms = objective(model, frames, model.tensor(windows[index][1]), proprio)
        gradients = {}
        for name, (weight, value) in terms.items():
            found[f"term_{name}"].append(value.item())
            if weight:
                parts = torch.autograd.grad(
                    weight * value, parameters, retain_graph=True, materialize_grads=True
                )
                gradients[name] = torch.cat([part.flatten() for part in parts])
        del terms, value  # and their graph, which would otherwise be held beside the next one
        for name, gradient in gradients.items():
            found[f"gradient_{name}"].append(gradient.norm().item())
            if name != "pred" and "pred" in gradients:
                found[f"cosine_{name}"].append(
                    F.cosine_similarity(gradient, gradients["pred"], 0).item()
                )
    return {name: fmean(values) for name, values in found.items()}
