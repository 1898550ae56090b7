"""The paper's encoder: timm's Vision Transformer, read at its class token."""

from typing import Any

import torch.nn.functional as F
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.layers import Linear, linear, parts


def _class_token(block: Any, x: Tensor) -> Tensor:
    """`block(x)[:, 0]`. The other tokens give keys and values, and nothing more is needed."""
    attention, normed, width = block.attn, block.norm1(x), x.shape[-1]
    weight, bias, heads = attention.qkv.weight, attention.qkv.bias, attention.num_heads
    q = linear(normed[:, :1], weight[:width], bias[:width]).unflatten(-1, (heads, -1))
    k, v = linear(normed, weight[width:], bias[width:]).unflatten(-1, (2, heads, -1)).unbind(2)
    attended = F.scaled_dot_product_attention(*(part.transpose(1, 2) for part in (q, k, v)))
    token = x[:, 0] + attention.proj(attended.flatten(1))
    return token + block.mlp(block.norm2(token))


class ViT(VisionTransformer):
    def __init__(self, settings: Encoder) -> None:
        super().__init__(
            img_size=settings.image_size,
            patch_size=settings.patch,
            embed_dim=settings.width,
            depth=settings.depth,
            num_heads=settings.heads,
            num_classes=0,
        )
        for layer in self.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = Linear  # the same weights and result, by the faster library

    def forward(self, pixels: Tensor) -> Tensor:  # type: ignore[override]
        """What timm's gives, with less work."""
        stem, (*blocks, last) = self.patch_embed.proj, parts(self.blocks)
        side = self.patch_embed.patch_size[0]
        # As a product: cuDNN has no quick kernel for a large stride over three channels.
        patches = pixels.unfold(2, side, side).unfold(3, side, side).permute(0, 2, 3, 1, 4, 5)
        x = self._pos_embed(
            linear(patches.flatten(3).flatten(1, 2), stem.weight.flatten(1), stem.bias)
        )
        for block in blocks:
            x = block(x)
        return self.norm(_class_token(last, x))
