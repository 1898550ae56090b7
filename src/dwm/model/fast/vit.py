"""The ViT with less work.

Nothing reads the last block's patch tokens, so they are never made. On a CPU, a patch that repeats
that of the frame before it is embedded once.
"""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from dwm.model.encoders import ViTEncoder
from dwm.model.fast.linear import layers_of, linear

WORD_SIZES = (1, 2, 4, 8)  # in bytes, of numpy's integers
# The first that can take the tokens is used. A CPU has only the second and the last.
ATTENTION = [
    SDPBackend.CUDNN_ATTENTION,
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.MATH,
]


def _patches(frames: Tensor, side: int) -> Tensor:
    """(N, P, 3·side²) of frames (N, 3, H, W), in the order of the patch embedding's weights."""
    squares = frames.unfold(2, side, side).unfold(3, side, side)
    return squares.permute(0, 2, 3, 1, 4, 5).flatten(3).flatten(1, 2)


def _distinct_patches(frames: Tensor, side: int) -> tuple[Tensor, Tensor, Tensor]:
    """Those that differ from the previous frame's, and the place of each in its frame.

    The third result says which of them stands for each patch of each frame, (N, P).
    """
    count, _, size, _ = frames.shape
    across = size // side
    # Each row of a patch is one integer to numpy, which then moves and compares it whole.
    rows = frames.contiguous().numpy().view(f"u{side}").reshape(count, 3, across, side, across)
    patches = rows.transpose(2, 4, 0, 1, 3).reshape(across**2, count, 3 * side)
    is_new = np.ones((across**2, count), bool)
    is_new[:, 1:] = (patches[:, 1:] != patches[:, :-1]).any(-1)
    source = is_new.cumsum().reshape(is_new.shape).T - 1
    distinct, place = patches[is_new].view(np.uint8), is_new.nonzero()[0]
    return torch.from_numpy(distinct), torch.from_numpy(place), torch.from_numpy(source)


def _at(rows: Tensor, index: Tensor) -> Tensor:
    """`rows[index]`, whose gradient is far quicker to sum this way."""
    return rows.index_select(0, index.flatten()).unflatten(0, index.shape)


def _norm_then_linear(norm: Any, layer: Any, x: Tensor) -> Tensor:
    """`layer(norm(x))`, with the norm's gain and bias moved into the layer's weights.

    Their gradients then take no pass over the tokens.
    """
    bias = layer.bias + (layer.weight * norm.bias).sum(1)
    return F.linear(F.layer_norm(x, x.shape[-1:], eps=norm.eps), layer.weight * norm.weight, bias)


def _folded_block(block: Any, x: Tensor) -> Tensor:
    """One of timm's blocks on tokens (N, T, W), in the form that compiles best."""
    qkv = _norm_then_linear(block.norm1, block.attn.qkv, x)
    q, k, v = (
        part.transpose(1, 2) for part in qkv.unflatten(-1, (3, block.attn.num_heads, -1)).unbind(2)
    )
    with sdpa_kernel(ATTENTION, set_priority=True):
        attended = F.scaled_dot_product_attention(q, k, v)
    x = x + block.attn.proj(attended.transpose(1, 2).flatten(2))
    return x + block.mlp.fc2(F.gelu(_norm_then_linear(block.norm2, block.mlp.fc1, x)))


def _class_token(block: Any, token: Tensor, normed: Tensor) -> Tensor:
    """What one of timm's blocks makes of the class `token`, (N, W) or (1, W).

    `normed` (N, T, W) is all tokens after the block's first norm. No key or value is made: the one
    query is taken back through the keys' weights, whose bias the softmax ignores, and the tokens
    are pooled before the values' weights.
    """
    attention, width = block.attn, token.shape[-1]
    heads = attention.num_heads
    to_query, to_key, to_value = attention.qkv.weight.view(3, heads, -1, width)
    query_bias, _, value_bias = attention.qkv.bias.view(3, width)
    query = attention.scale * F.linear(block.norm1(token), to_query.flatten(0, 1), query_bias)
    sought = torch.einsum("nhd,hdw->nwh", query.unflatten(1, (heads, -1)), to_key)
    weights = (normed @ sought.squeeze(0)).softmax(1)  # (N, T, heads)
    attended = torch.einsum("nhw,hdw->nhd", weights.mT @ normed, to_value).flatten(1) + value_bias
    token = token + attention.proj(attended)
    return token + block.mlp(block.norm2(token))


class ClassTokenViT(ViTEncoder):
    def distinct_tokens(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Tokens (M, W), the class token first, and which of them each frame has, (N, T)."""
        pixels, vit, _ = layers_of(self)
        stem, side = vit.patch_embed.proj, vit.patch_embed.patch_size[0]
        patches, place, source = _distinct_patches(frames, side)
        centres = _patches(pixels.centre.expand_as(frames[:1]), side)[0]
        centred = patches.float().sub_(_at(centres, place))
        positions = vit.pos_embed[0]
        embedded = linear(centred, (stem.weight * pixels.scale).flatten(1), stem.bias)
        tokens = [vit.cls_token[0] + positions[:1], embedded + _at(positions, 1 + place)]
        return torch.cat(tokens), F.pad(1 + source, (1, 0))

    def forward(self, frames: Tensor) -> Tensor:
        pixels, vit, projector = layers_of(self)
        stem, side = vit.patch_embed.proj, vit.patch_embed.patch_size[0]
        *blocks, last = vit.blocks
        if frames.is_cpu and side in WORD_SIZES and not torch.compiler.is_compiling():
            tokens, source = self.distinct_tokens(frames)
            if not blocks:  # so the tokens are still distinct at the last block's norm
                normed = _at(last.norm1(tokens), source)
                return projector(vit.norm(_class_token(last, tokens[:1], normed)))
            x = _at(tokens, source)
        else:
            # As a product: cuDNN has no quick kernel for a large stride over three channels.
            patches, weight = _patches(pixels(frames), side), stem.weight.flatten(1)
            if frames.is_cuda:  # the paper's 588 columns would miss the quick matrix kernels
                zeros = (0, -weight.shape[1] % 16)
                patches, weight = F.pad(patches, zeros), F.pad(weight, zeros)
            x = vit._pos_embed(linear(patches, weight, stem.bias))
        for block in blocks:
            x = _folded_block(block, x) if torch.compiler.is_compiling() else block(x)
        return projector(vit.norm(_class_token(last, x[:, 0], last.norm1(x))))
