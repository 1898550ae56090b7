"""The ViT, with no work spent on the last block's patch tokens, which nothing reads."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor

from dwm.model.encoders import ViTEncoder
from dwm.model.fast.linear import layers_of, linear


def _class_token(block: Any, x: Tensor) -> Tensor:
    """`block(x)[:, 0]`, of one of timm's blocks. The other tokens only give keys and values."""
    attention, width = block.attn, x.shape[-1]
    weight, bias, heads = attention.qkv.weight, attention.qkv.bias, attention.num_heads
    normed = block.norm1(x)
    q = linear(normed[:, :1], weight[:width], bias[:width]).unflatten(-1, (heads, -1))
    k, v = linear(normed, weight[width:], bias[width:]).unflatten(-1, (2, heads, -1)).unbind(2)
    attended = F.scaled_dot_product_attention(*(part.transpose(1, 2) for part in (q, k, v)))
    token = x[:, 0] + attention.proj(attended.flatten(1))
    return token + block.mlp(block.norm2(token))


class ClassTokenViT(ViTEncoder):
    def forward(self, frames: Tensor) -> Tensor:
        pixels, vit, projector = layers_of(self)
        stem, side = vit.patch_embed.proj, vit.patch_embed.patch_size[0]
        # As a product: cuDNN has no quick kernel for a large stride over three channels.
        patches = pixels(frames).unfold(2, side, side).unfold(3, side, side)
        patches = patches.permute(0, 2, 3, 1, 4, 5).flatten(3).flatten(1, 2)
        x = vit._pos_embed(linear(patches, stem.weight.flatten(1), stem.bias))
        *blocks, last = vit.blocks
        for block in blocks:
            x = block(x)
        return projector(vit.norm(_class_token(last, x)))
