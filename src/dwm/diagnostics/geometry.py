"""How the distance between two latents grows with the true distance between their states."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from dwm.diagnostics.sample import Metrics, Sample
from dwm.tasks.environment import Environment

FRAMES = 600  # of which every two make a pair
# Of the pairs in order of true distance. The nearest are few, and have narrow groups of their own.
GROUP_ENDS = (0.003, 0.01, 0.03, 0.07, 0.15, 0.25, 0.4, 0.55, 0.7, 0.85)


def distances(task: Environment, sample: Sample, **measures: Callable[[Tensor], Tensor]) -> Metrics:
    """Each group's mean distances, and a rank correlation over the farther half of the pairs.

    A measure gives the distance of each difference (N, D) between two latents.
    """
    from scipy.stats import spearmanr  # slow to import

    first, second = np.triu_indices(len(sample.z), 1)
    states, z = sample.states[:, -1], sample.z[:, -1]
    true, gaps = task.distance(states[first], states[second]), z[first] - z[second]
    order = np.argsort(true, kind="stable")
    groups = np.split(order, np.unique(np.ceil(len(order) * np.array(GROUP_ENDS)).astype(int)))
    far = order[len(order) // 2 :]

    metrics = {f"pairs{n}_true": true[pairs].mean() for n, pairs in enumerate(groups)}
    metrics["far_pairs_true"] = true[far[0]]
    for name, measure in measures.items():
        latent = torch.cat([measure(block) for block in gaps.split(8192)]).cpu().numpy()
        metrics |= {f"pairs{n}_{name}": latent[pairs].mean() for n, pairs in enumerate(groups)}
        metrics[f"far_pairs_{name}"] = np.nan_to_num(spearmanr(true[far], latent[far]).statistic)
    return {name: float(value) for name, value in metrics.items()}
