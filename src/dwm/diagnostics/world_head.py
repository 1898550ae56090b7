"""Controls for the comparison of z_world with the null-action future.

No loss fixes the scale of z_world, so its distance from that future may show only that it is small.
The zero vector shows what smallness alone scores, an MLP what z_world holds, and the same head,
trained on the true futures, what such a head can reach.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.lr_scheduler import CosineAnnealingLR

from dwm.core.seeds import seed_for
from dwm.data.store import Store
from dwm.diagnostics.null_future import predicted_null_future, true_null_future
from dwm.diagnostics.sample import Metrics, Sample, draw_sample, needs
from dwm.model.fast import accelerate
from dwm.model.fit import fit, mse
from dwm.model.layers import Head
from dwm.training.checkpoint import Checkpoint

FITTED_PER_HELD_OUT = 4  # windows
PASSES, BATCH, LR, PROBE_HIDDEN = 40, 256, 0.01, 256


def _inputs(run: Checkpoint, sample: Sample) -> dict[str, Tensor]:
    return {
        "world": run.split(sample.history, sample.actions)[0],
        "present": sample.history[:, -1],
        "state": run.model.states(sample.history, sample.actions)[:, -1],
    }


def _fitted(x: Tensor, target: Tensor, hidden: int) -> nn.Module:
    """A head from `x` to `target`. Its BatchNorm makes the scale of `x` count for nothing."""
    head = Head(x.shape[1], hidden, target.shape[1]).to(x.device)
    accelerate(head)
    steps = PASSES * math.ceil(len(x) / BATCH)

    def loss(step: int) -> Tensor:
        rows = torch.randint(len(x), (BATCH,))
        return F.mse_loss(head(x[rows]), target[rows])

    optimiser = torch.optim.AdamW(head.parameters(), LR, fused=True)
    fit("a probe", CosineAnnealingLR(optimiser, steps), steps, loss)
    return head.eval()


@needs("states")
def world_head_probes(run: Checkpoint, store: Store, windows: int) -> Metrics:
    """The MSE of each guess at the encoded frame that the null action leads to."""
    training = draw_sample(run, store, FITTED_PER_HELD_OUT * windows, "train")
    held_out = draw_sample(run, store, windows)
    target, truth = true_null_future(run, training), true_null_future(run, held_out)
    fitted_on, given = _inputs(run, training), _inputs(run, held_out)
    guesses = {
        "zero": torch.zeros_like(truth),
        "world": given["world"],
        "present": given["present"],
        "pred": predicted_null_future(run, held_out),
    }
    with torch.random.fork_rng():
        torch.manual_seed(seed_for("world head probes"))
        for name, x in fitted_on.items():
            # The head that reads the state has the world head's input and its shape.
            hidden = run.recipe.model.head_hidden if name == "state" else PROBE_HIDDEN
            guesses[f"{name}_mlp"] = _fitted(x, target, hidden)(given[name])
    return {f"probe_{name}_mse": mse(guess, truth) for name, guess in guesses.items()}
