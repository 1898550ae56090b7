"""An example cost: the paper's distance to the goal, and a price on large actions."""

from torch import Tensor

PRICE = 0.1


def cost(imagined: Tensor, z_goal: Tensor, plans: Tensor) -> Tensor:
    distance = (imagined[:, :, -1] - z_goal[:, None]).square().mean(-1)
    return distance + PRICE * plans.square().mean((2, 3))
