"""The predictor with less work.

In training, second views are more tokens of one pass, which no other token attends to. In a
rollout, what depends on the history alone is computed once for all plans.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.model.fast.linear import layers_of, linear
from dwm.model.predictor import Block, Predictor, Stepper
from dwm.model.window_predictor import view_indices

FEW_TOKENS = 6  # up to which plain products beat torch's attention, on a CPU or when compiled

KeyValue = tuple[Tensor, Tensor]  # of one token in one block, each (..., heads · head_dim)
Modulation = Sequence[Tensor]  # shift, 1 + scale and gate of attention, then of the MLP


def _modulate(x: Tensor, shift: Tensor, gain: Tensor) -> Tensor:
    ones = x.new_ones(x.shape[-1])  # with no weight, LayerNorm takes twice as long
    return torch.addcmul(shift, F.layer_norm(x, ones.shape, ones, eps=1e-6), gain)


class FastBlock(Block):
    plus_one: Tensor  # added to the bias, it turns each scale into 1 + scale

    def prepare(self) -> None:
        pattern = self.ada.bias.new_tensor([0, 1, 0, 0, 1, 0])
        plus_one = pattern.repeat_interleave(self.ada.in_features)
        self.register_buffer("plus_one", plus_one, persistent=False)

    def modulation(self, condition: Tensor, rows: Tensor | None = None) -> Modulation:
        values = linear(condition, self.ada.weight, self.ada.bias + self.plus_one)
        if rows is not None:
            values = values.index_select(0, rows)
        return values.chunk(6, -1)

    def attention_input(self, x: Tensor, modulation: Modulation) -> Tensor:
        return self.norm(_modulate(x, modulation[0], modulation[1]))

    def finish(self, x: Tensor, attended: Tensor, modulation: Modulation) -> Tensor:
        """Add the attention branch and the MLP branch."""
        _, _, gate, shift, gain, mlp_gate = modulation
        x = torch.addcmul(x, gate, F.dropout(self.out(attended), self.dropout, self.training))
        norm, first, _, dropout, second, _ = self.mlp
        hidden = dropout(first(norm(_modulate(x, shift, gain)), "gelu"))
        return torch.addcmul(x, mlp_gate, dropout(second(hidden)))

    def by_window(self, x: Tensor, modulation: Modulation, mask: Tensor) -> Tensor:
        """Whole windows (B·T, W). `mask` (T, T) is 0 where a token attends, and −∞ elsewhere."""
        length = len(mask)
        qkv = self.qkv(self.attention_input(x, modulation))
        q, k, v = qkv.view(len(x) // length, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        dropout = self.dropout if self.training else 0.0
        attended = F.scaled_dot_product_attention(q, k, v, mask == 0, dropout)
        return self.finish(x, attended.transpose(1, 2).reshape(len(x), -1), modulation)

    def by_token(self, x: Tensor, modulation: Modulation, mask: Tensor) -> Tensor:
        """The same on (T·B, W), by plain products with the batch innermost."""
        length = len(mask)
        qkv = linear(self.qkv.weight, self.attention_input(x, modulation))
        q, k, v = qkv.view(3, self.heads, -1, length, 1, len(x) // length).unbind()
        scores = (q * k.transpose(2, 3)).sum(1, keepdim=True)
        weights = mask[..., None].add(scores, alpha=q.shape[1] ** -0.5).softmax(3)
        weights = F.dropout(weights, self.dropout, self.training)
        attended = (weights * v.transpose(2, 3)).sum(3)
        return self.finish(x, attended.view(-1, len(x)).T, modulation)

    def extend(
        self, x: Tensor, modulation: Modulation, past: Sequence[KeyValue]
    ) -> tuple[Tensor, KeyValue]:
        """One more token (..., W), after tokens whose keys and values broadcast against it."""
        if not past:  # a first token attends to itself alone, so it needs no query
            k, v = self.key_value(x, modulation)
            return self.finish(x, v, modulation), (k, v)
        q, k, v = self.qkv(self.attention_input(x, modulation)).chunk(3, -1)
        heads = (self.heads, -1)
        query = q.unflatten(-1, heads)
        tokens = [(a.unflatten(-1, heads), b.unflatten(-1, heads)) for a, b in (*past, (k, v))]
        scores = torch.stack([(query * key).sum(-1) for key, _ in tokens])
        weights = (scores * query.shape[-1] ** -0.5).softmax(0)[..., None]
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


class FastPredictor(Predictor):
    @property
    def blocks(self) -> list[FastBlock]:
        return layers_of(self.layers)

    def condition(self, actions: Tensor) -> Tensor:
        first, second, _, third = layers_of(self.action)  # the first two make one linear map
        weight = (first.weight.T @ second.weight.T).T  # by columns, its gradient is far quicker
        hidden = linear(actions, weight, second(first.bias), "swish")
        return third(hidden, "swish")

    def states(self, z: Tensor, actions: Tensor) -> Tensor:
        return self(z, actions)

    def forward(self, z: Tensor, actions: Tensor, second_views: int = 0, back: int = 1) -> Tensor:
        batch, length, _ = z.shape
        before = torch.cat([z[:, :1], z[:, :-1]], 1) if self.differences else z
        x = self.token(z.contiguous(), before) + self.positions[:length]
        x = torch.cat([x, x[:, length - second_views :]], 1)

        position, rows = view_indices(z, second_views, back)
        token = torch.arange(len(position), device=z.device)
        attends = (token < position[:, None]) | (token == token[:, None])  # the history, and itself
        mask = attends.float().log()

        by_token = (z.is_cpu or torch.compiler.is_compiling()) and len(token) <= FEW_TOKENS
        if by_token:
            x, rows = x.transpose(0, 1), rows.transpose(0, 1)
        x, rows, chunks = x.flatten(0, 1), rows.flatten(), actions.flatten(0, 1)
        # With second views each chunk is used twice, so its modulation is computed once.
        condition = self.condition(chunks if second_views else chunks[rows])
        for block in self.blocks:
            modulation = block.modulation(condition, rows if second_views else None)
            attend = block.by_token if by_token else block.by_window
            x = attend(x, modulation, mask)
        if by_token:
            return self.norm(x).unflatten(0, (len(token), batch)).transpose(0, 1)
        return self.norm(x).unflatten(0, (batch, len(token)))

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        """It keeps the tokens and the modulations as the window slides."""

        def modulate(chunk: Tensor) -> list[Modulation]:
            condition = self.condition(chunk)
            return [block.modulation(condition) for block in self.blocks]

        modulations = [modulate(chunk) for chunk in past]
        tokens = [self.token(z, latents[max(t - 1, 0)]) for t, z in enumerate(latents[:-1])]

        def step(window: list[Tensor], chunk: Tensor) -> Tensor:
            before = window[-2] if len(window) > 1 else window[-1]
            tokens.append(self.token(window[-1], before))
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
