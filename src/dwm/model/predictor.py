"""The predictor g (§3.1): a causal transformer whose blocks take the action through AdaLN-zero."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.settings import Model
from dwm.model.layers import Head

DIFFERENCE_GAIN = 3.0  # with `model.residual`, it brings one step's change to about the size of z

# One step of a rollout: from the latest latents and the next chunk, to the state r.
Stepper = Callable[[list[Tensor], Tensor], Tensor]


class Block(nn.Module):
    """Attention and an MLP. The action sets a shift, a scale and a gate for each."""

    def __init__(self, settings: Model) -> None:
        super().__init__()
        width, inner = settings.width, settings.heads * settings.head_dim
        self.heads = settings.heads
        self.dropout = settings.dropout
        self.ada = nn.Linear(width, 6 * width)
        nn.init.zeros_(self.ada.weight)  # the gates start closed, so a new block changes nothing
        nn.init.zeros_(self.ada.bias)
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * inner, bias=False)
        self.out = nn.Linear(inner, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, settings.mlp),
            nn.GELU(),
            nn.Dropout(self.dropout),
            nn.Linear(settings.mlp, width),
            nn.Dropout(self.dropout),
        )

    def attention(self, x: Tensor) -> Tensor:
        dropout = self.dropout if self.training else 0.0
        qkv = self.qkv(self.norm(x)).unflatten(-1, (3, self.heads, -1))
        q, k, v = qkv.permute(2, 0, 3, 1, 4)  # each (B, heads, T, head_dim)
        attended = F.scaled_dot_product_attention(q, k, v, dropout_p=dropout, is_causal=True)
        return F.dropout(self.out(attended.transpose(1, 2).flatten(2)), dropout)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        """Tokens and their embedded actions, both (B, T, W)."""
        shift, scale, gate, mlp_shift, mlp_scale, mlp_gate = self.ada(condition).chunk(6, -1)
        normed = F.layer_norm(x, x.shape[-1:], eps=1e-6)
        x = x + gate * self.attention(normed * (1 + scale) + shift)
        normed = F.layer_norm(x, x.shape[-1:], eps=1e-6)
        return x + mlp_gate * self.mlp(normed * (1 + mlp_scale) + mlp_shift)


class Predictor(nn.Module):
    """Its chunks of actions are z-scored."""

    head: Callable[[int, int, int], nn.Module] = Head  # the kind of head that reads its state

    def __init__(self, settings: Model, latent: int, chunk: int) -> None:
        super().__init__()
        width = settings.width
        self.differences = settings.residual
        self.action = nn.Sequential(
            nn.Linear(chunk, chunk),
            nn.Linear(chunk, 4 * width),
            nn.SiLU(),
            nn.Linear(4 * width, width),
        )
        inputs = 2 * latent if self.differences else latent
        self.entry = nn.Identity() if inputs == width else nn.Linear(inputs, width)
        self.positions = nn.Parameter(torch.randn(settings.history, width))
        self.layers = nn.ModuleList(Block(settings) for _ in range(settings.depth))
        self.norm = nn.LayerNorm(width)

    def token(self, z: Tensor, before: Tensor) -> Tensor:
        """The input for latent `z`. `before` is the latent before it, or itself if it is first."""
        if self.differences:
            z = torch.cat(torch.broadcast_tensors(z, DIFFERENCE_GAIN * (z - before)), -1)
        return self.entry(z)

    def states(self, z: Tensor, actions: Tensor) -> Tensor:
        """r (B, T, W), from latents (B, T, D) and the chunk (B, T, 5·A) that is taken at each."""
        before = torch.cat([z[:, :1], z[:, :-1]], 1)
        x = self.token(z, before) + self.positions[: z.shape[1]]
        condition = F.silu(self.action(actions))
        for block in self.layers:
            x = block(x, condition)
        return self.norm(x)

    def forward(self, z: Tensor, actions: Tensor, second_views: int = 0, back: int = 1) -> Tensor:
        """`states`, followed by a second view of each of the last few positions (§4.2).

        A second view has the same history, and the current chunk of the window `back` before it.
        """
        states, length = [self.states(z, actions)], z.shape[1]
        for t in range(length - second_views, length):
            swapped = torch.cat([actions[:, :t], actions[:, t : t + 1].roll(back, 0)], 1)
            states.append(self.states(z[:, : t + 1], swapped)[:, -1:])
        return torch.cat(states, 1)

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        """For a rollout from these latents and the chunks between them. All of them broadcast."""
        chunks = list(past)

        def step(window: list[Tensor], chunk: Tensor) -> Tensor:
            chunks.append(chunk)
            z = stacked(window, like=chunk)
            actions = stacked(chunks[-len(window) :], like=chunk)
            return self.states(z, actions)[:, -1].unflatten(0, chunk.shape[:-1])

        return step


def stacked(sequence: list[Tensor], like: Tensor) -> Tensor:
    """T tensors (..., K) as (N, T, K), where N counts the leading dimensions of `like`."""
    expanded = [x.expand(*like.shape[:-1], -1) for x in sequence]
    return torch.stack(expanded, -2).flatten(0, -3)
