"""The predictor g: a causal transformer whose blocks take the action through AdaLN-zero."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.settings import Model
from dwm.model.layers import Linear, linear, parts

DIFFERENCE_GAIN = 3.0  # brings one step's change to about the size of z itself

KeyValue = tuple[Tensor, Tensor]  # of one token in one block, each (..., heads · head_dim)
Modulation = Sequence[Tensor]  # shift, 1 + scale and gate of attention, then of the MLP
Stepper = Callable[[list[Tensor], Tensor], Tensor]  # the latest latents and a z-scored chunk, to r


def _modulate(x: Tensor, shift: Tensor, gain: Tensor) -> Tensor:
    return torch.addcmul(shift, F.layer_norm(x, x.shape[-1:], eps=1e-6), gain)


class Block(nn.Module):
    one: Tensor

    def __init__(self, settings: Model) -> None:
        super().__init__()
        width, inner = settings.width, settings.heads * settings.head_dim
        self.heads, self.dropout = settings.heads, settings.dropout
        self.ada = Linear(width, 6 * width)
        nn.init.zeros_(self.ada.weight)
        nn.init.zeros_(self.ada.bias)
        one = torch.tensor([0.0, 1, 0, 0, 1, 0]).repeat_interleave(width)
        self.register_buffer("one", one, persistent=False)
        self.norm = nn.LayerNorm(width)
        self.qkv = Linear(width, 3 * inner, bias=False)
        self.out = Linear(inner, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            Linear(width, settings.mlp),
            nn.GELU(),
            nn.Dropout(self.dropout),
            Linear(settings.mlp, width),
            nn.Dropout(self.dropout),
        )

    def modulation(self, condition: Tensor) -> Modulation:
        return linear(condition, self.ada.weight, self.ada.bias + self.one).chunk(6, -1)

    def attention_input(self, x: Tensor, modulation: Modulation) -> Tensor:
        return self.norm(_modulate(x, modulation[0], modulation[1]))

    def finish(self, x: Tensor, attended: Tensor, modulation: Modulation) -> Tensor:
        """Add the attention branch and the MLP branch."""
        _, _, gate, shift, gain, mlp_gate = modulation
        x = torch.addcmul(x, gate, F.dropout(self.out(attended), self.dropout, self.training))
        norm, first, _, dropout, second, _ = self.mlp
        hidden = dropout(first(norm(_modulate(x, shift, gain)), "gelu"))
        return torch.addcmul(x, mlp_gate, dropout(second(hidden)))

    def forward(self, x: Tensor, modulation: Modulation, visible: Tensor) -> Tensor:
        """A whole window (B, T, W) at once, in which token i attends to those of `visible[i]`."""
        qkv = self.qkv(self.attention_input(x, modulation)).unflatten(-1, (3, self.heads, -1))
        q, k, v = (part.transpose(1, 2) for part in qkv.unbind(2))
        dropout = self.dropout if self.training else 0.0
        attended = F.scaled_dot_product_attention(q, k, v, visible, dropout)
        return self.finish(x, attended.transpose(1, 2).flatten(2), modulation)

    def extend(
        self, x: Tensor, modulation: Modulation, past: Sequence[KeyValue]
    ) -> tuple[Tensor, KeyValue]:
        """One more token (..., W), after tokens whose keys and values broadcast against it."""
        if not past:  # a first token attends to itself alone, so it needs no query
            k, v = self.key_value(x, modulation)
            return self.finish(x, v, modulation), (k, v)
        q, k, v = self.qkv(self.attention_input(x, modulation)).chunk(3, -1)
        q_h = q.unflatten(-1, (self.heads, -1))
        tokens = [[t.unflatten(-1, (self.heads, -1)) for t in pair] for pair in (*past, (k, v))]
        scores = torch.stack([(q_h * key).sum(-1) for key, _ in tokens])
        weights = (scores * q_h.shape[-1] ** -0.5).softmax(0)[..., None]
        weights = F.dropout(weights, self.dropout, self.training)
        attended = weights[0] * tokens[0][1]
        for weight, (_, value) in zip(weights[1:], tokens[1:], strict=True):
            attended.addcmul_(weight, value)
        return self.finish(x, attended.flatten(-2), modulation), (k, v)

    def key_value(self, x: Tensor, modulation: Modulation) -> KeyValue:
        """What later tokens need of a token whose own output is not needed."""
        weight = self.qkv.weight[self.out.in_features :]
        k, v = linear(self.attention_input(x, modulation), weight).chunk(2, -1)
        return k, v


class Predictor(nn.Module):
    def __init__(self, settings: Model, latent: int, chunk: int) -> None:
        super().__init__()
        width = settings.width
        self.differences = settings.residual
        self.action = nn.Sequential(
            Linear(chunk, chunk), Linear(chunk, 4 * width), nn.SiLU(), Linear(4 * width, width)
        )
        inputs = 2 * latent if self.differences else latent
        self.entry = nn.Identity() if inputs == width else Linear(inputs, width)
        self.positions = nn.Parameter(torch.randn(settings.history, width))
        self.layers = nn.ModuleList(Block(settings) for _ in range(settings.depth))
        self.norm = nn.LayerNorm(width)

    @property
    def blocks(self) -> list[Block]:
        return [block for block in self.layers if isinstance(block, Block)]

    def condition(self, actions: Tensor) -> Tensor:
        first, second, _, third = parts(self.action)  # the first two make one linear map
        hidden = linear(actions, second.weight @ first.weight, second(first.bias), "swish")
        return third(hidden, "swish")

    def token(self, z: Tensor, before: Tensor) -> Tensor:
        """The input for latent `z`. `before` is the latent before it, or itself if it is first."""
        if self.differences:
            z = torch.cat(torch.broadcast_tensors(z, DIFFERENCE_GAIN * (z - before)), -1)
        return self.entry(z)

    def forward(self, z: Tensor, actions: Tensor) -> Tensor:
        """r (B, T + K, W) from latents (B, T, D) and z-scored chunks (B, T + K, 5·A).

        Any K further chunks are second views of the last K positions: each has that position's
        latent and history, and no other token sees it.
        """
        length, more = z.shape[1], actions.shape[1] - z.shape[1]
        before = torch.cat([z[:, :1], z[:, :-1]], 1) if self.differences else z
        x = self.token(z.contiguous(), before) + self.positions[:length]
        x = torch.cat([x, x[:, length - more :]], 1) if more else x
        token = torch.arange(length + more, device=z.device)
        position = token - more * (token >= length)
        visible = (token < position[:, None]) | (token == token[:, None])
        condition = self.condition(actions)
        for block in self.blocks:
            x = block(x, block.modulation(condition), visible)
        return self.norm(x)

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        """A rollout from this history, a step at a time.

        What depends on the history alone is computed once for all plans, and tokens and
        modulations are kept as the window slides.
        """

        def modulate(chunk: Tensor) -> list[Modulation]:
            condition = self.condition(chunk)
            return [block.modulation(condition) for block in self.blocks]

        modulations = list(map(modulate, past))
        tokens = list(map(self.token, latents[:-1], [latents[0], *latents]))

        def step(window: list[Tensor], chunk: Tensor) -> Tensor:
            tokens.append(self.token(window[-1], window[-2:][0]))
            modulations.append(modulate(chunk))
            del tokens[: -len(window)], modulations[: -len(window)]
            if self.differences:  # a window's first latent has none
                tokens[0] = self.token(window[0], window[0])
            return self.last_state(tokens, modulations)

        return step

    def last_state(
        self, tokens: Sequence[Tensor], modulations: Sequence[Sequence[Modulation]]
    ) -> Tensor:
        """The last position's r. Token by token, so one that many plans share is computed once."""
        blocks = self.blocks
        memory: list[list[KeyValue]] = [[] for _ in blocks]
        for i, token in enumerate(tokens):
            x = token + self.positions[i]
            for block, modulation, past in zip(blocks, modulations[i], memory, strict=True):
                if block is blocks[-1] and i < len(tokens) - 1:
                    pair = block.key_value(x, modulation)
                else:
                    x, pair = block.extend(x, modulation, past)
                past.append(pair)
        return self.norm(x)
