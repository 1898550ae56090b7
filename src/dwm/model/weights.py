"""A module's weights as named arrays, and back."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn


def arrays_of(module: nn.Module, prefix: str = "") -> dict[str, np.ndarray]:
    return {prefix + name: value.cpu().numpy() for name, value in module.state_dict().items()}


def load_arrays(module: nn.Module, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
    chosen = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
    module.load_state_dict({name: torch.tensor(value) for name, value in chosen.items()})
