"""Quicker forms of the model's layers. Each has the plain one's weights, and gives its result.

tests/test_fast.py holds each equal to its plain form, gradients included. A plain form that has
been edited runs in place of the quicker one: see plain.py.
"""

from collections.abc import Callable

from torch import nn

from dwm.model.encoders import ConvEncoder, MomentEncoder, ViTEncoder
from dwm.model.fast.convolutions import SparseConvEncoder
from dwm.model.fast.linear import FoldedHead, Linear
from dwm.model.fast.moments import SparseMoments
from dwm.model.fast.plain import is_edited
from dwm.model.fast.predictor import FastBlock, FastPredictor
from dwm.model.fast.vit import ClassTokenViT
from dwm.model.layers import Head
from dwm.model.moments import Moments
from dwm.model.pixels import Pixels
from dwm.model.predictor import Block, Predictor, stacked

# For a layer: its quicker class, and all the plain code whose work that does.
FASTER: dict[type[nn.Module], tuple[type[nn.Module], list[Callable]]] = {
    nn.Linear: (Linear, []),
    Head: (FoldedHead, [Head]),
    Block: (FastBlock, [Block, Predictor, stacked]),
    Predictor: (FastPredictor, [Block, Predictor, stacked]),
    ConvEncoder: (SparseConvEncoder, [ConvEncoder, Pixels, Head]),
    Moments: (SparseMoments, [Moments]),
    ViTEncoder: (ClassTokenViT, [ViTEncoder, Pixels]),
}
# Only layers within these change, so that other people's networks compute as they were written.
OURS = (Head, Predictor, ConvEncoder, MomentEncoder, ViTEncoder)


def accelerate(module: nn.Module) -> None:
    """Give each layer of ours in `module` its quicker class, in place."""
    layers = [layer for part in module.modules() if type(part) in OURS for layer in part.modules()]
    for layer in layers:
        if type(layer) in FASTER:
            quicker, replaced = FASTER[type(layer)]
            if not any(map(is_edited, replaced)):
                layer.__class__ = quicker
            if isinstance(layer, FastBlock):
                layer.prepare()
