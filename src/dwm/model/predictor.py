"""The predictor g: a causal transformer whose blocks take the action through AdaLN-zero."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.settings import Model
from dwm.model.layers import Linear, linear, parts

DIFFERENCE_GAIN = 3.0  # brings one step's change to about the size of z itself
FEW_TOKENS = 6  # up to which plain products beat torch's attention on a CPU

KeyValue = tuple[Tensor, Tensor]  # of one token in one block, each (..., heads · head_dim)
Modulation = Sequence[Tensor]  # shift, 1 + scale and gate of attention, then of the MLP
Stepper = Callable[[list[Tensor], Tensor], Tensor]  # the latest latents and a z-scored chunk, to r


def _modulate(x: Tensor, shift: Tensor, gain: Tensor) -> Tensor:
    ones = x.new_ones(x.shape[-1])  # with no weight, LayerNorm takes twice as long
    return torch.addcmul(shift, F.layer_norm(x, ones.shape, ones, eps=1e-6), gain)


def views(z: Tensor, more: int) -> tuple[Tensor, Tensor]:
    """Each token's position (T + more,), and the row of its chunk among all B·T, (B, T + more).

    `more` are second views of the last positions. Each has that position's latent and history,
    and the chunk of the batch's previous window.
    """
    (batch, length, _), token = z.shape, torch.arange(z.shape[1] + more, device=z.device)
    second, window = token // length, torch.arange(batch, device=z.device)[:, None]
    return (position := token - more * second), (window - second) % batch * length + position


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

    def modulation(self, condition: Tensor, rows: Tensor | None = None) -> Modulation:
        found = linear(condition, self.ada.weight, self.ada.bias + self.one)
        return (found if rows is None else found.index_select(0, rows)).chunk(6, -1)

    def attention_input(self, x: Tensor, modulation: Modulation) -> Tensor:
        return self.norm(_modulate(x, modulation[0], modulation[1]))

    def finish(self, x: Tensor, attended: Tensor, modulation: Modulation) -> Tensor:
        """Add the attention branch and the MLP branch."""
        _, _, gate, shift, gain, mlp_gate = modulation
        x = torch.addcmul(x, gate, F.dropout(self.out(attended), self.dropout, self.training))
        norm, first, _, dropout, second, _ = self.mlp
        hidden = dropout(first(norm(_modulate(x, shift, gain)), "gelu"))
        return torch.addcmul(x, mlp_gate, dropout(second(hidden)))

    def forward(self, x: Tensor, modulation: Modulation, mask: Tensor, by_token: bool) -> Tensor:
        """Whole windows at once: (B·T, W), or (T·B, W) if `by_token`. `mask` adds to the scores."""
        seen, length, batch = self.attention_input(x, modulation), len(mask), len(x) // len(mask)
        if by_token:  # plain products, with the batch innermost
            qkv = linear(self.qkv.weight, seen).view(3, self.heads, -1, length, 1, batch)
            q, k, v = qkv.unbind()
            scores = (q * k.transpose(2, 3)).sum(1, keepdim=True)
            weights = mask[..., None].add(scores, alpha=q.shape[1] ** -0.5).softmax(3)
            attended = (weights * v.transpose(2, 3)).sum(3)
            return self.finish(x, attended.view(-1, len(x)).T, modulation)
        q, k, v = self.qkv(seen).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(q, k, v, mask == 0, self.dropout * self.training)
        return self.finish(x, attended.transpose(1, 2).reshape(len(x), -1), modulation)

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
        weight = (first.weight.T @ second.weight.T).T  # by columns, its gradient is far quicker
        hidden = linear(actions, weight, second(first.bias), "swish")
        return third(hidden, "swish")

    def token(self, z: Tensor, before: Tensor) -> Tensor:
        """The input for latent `z`. `before` is the latent before it, or itself if it is first."""
        if self.differences:
            z = torch.cat(torch.broadcast_tensors(z, DIFFERENCE_GAIN * (z - before)), -1)
        return self.entry(z)

    def forward(self, z: Tensor, actions: Tensor, more: int = 0) -> Tensor:
        """r (B, T + more, W) of latents (B, T, D) and z-scored chunks (B, T, 5·A). See `views`."""
        (batch, length, _), (position, rows) = z.shape, views(z, more)
        before = torch.cat([z[:, :1], z[:, :-1]], 1) if self.differences else z
        x = self.token(z.contiguous(), before) + self.positions[:length]
        token, blocks = torch.arange(length + more, device=z.device), self.blocks
        mask = ((token < position[:, None]) | (token == token[:, None])).float().log()
        by_token = z.is_cpu and len(token) <= FEW_TOKENS and not blocks[0].dropout
        x = torch.cat([x, x[:, length - more :]], 1)
        x, rows = (t.transpose(0, int(by_token)).flatten(0, 1) for t in (x, rows))
        chunks = actions.flatten(0, 1)  # two views of one share its modulation
        condition = self.condition(chunks if more else chunks[rows])
        for block in blocks:
            x = block(x, block.modulation(condition, rows if more else None), mask, by_token)
        r = self.norm(x).unflatten(0, (len(token), batch) if by_token else (batch, len(token)))
        return r.transpose(0, int(by_token))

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
