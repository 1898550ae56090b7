"""Quicker forms of the model's layers. Each has the plain one's weights, and gives its result.

tests/test_fast.py holds each equal to its plain form, gradients included.
"""

from torch import nn

from dwm.model.encoders import ConvEncoder, MomentEncoder, ViTEncoder
from dwm.model.fast.convolutions import SparseConvEncoder
from dwm.model.fast.linear import FoldedHead, Linear
from dwm.model.fast.moments import SparseMoments
from dwm.model.fast.predictor import FastBlock, FastPredictor
from dwm.model.fast.vit import ClassTokenViT
from dwm.model.layers import Head
from dwm.model.moments import Moments
from dwm.model.predictor import Block, Predictor

FASTER: dict[type[nn.Module], type[nn.Module]] = {
    nn.Linear: Linear,
    Head: FoldedHead,
    Block: FastBlock,
    Predictor: FastPredictor,
    ConvEncoder: SparseConvEncoder,
    Moments: SparseMoments,
    ViTEncoder: ClassTokenViT,
}
# Only layers within these change, so that other people's networks compute as they were written.
OURS = (Head, Predictor, ConvEncoder, MomentEncoder, ViTEncoder)


def accelerate(module: nn.Module) -> None:
    """Give each layer of ours in `module` its quicker class, in place."""
    for part in module.modules():
        if type(part) in OURS:
            for layer in part.modules():
                layer.__class__ = FASTER.get(type(layer), type(layer))
                if isinstance(layer, FastBlock):
                    layer.prepare()
