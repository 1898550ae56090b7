"""Encoders φ (§3.1): uint8 frames (N, 3, H, W) to latents z (N, D).

The paper's is the ViT. The other two are cheap enough to train on one core in a minute.
"""

from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.backbones import BackboneEncoder
from dwm.model.layers import Head
from dwm.model.moments import Moments
from dwm.model.pixels import Pixels


class ViTEncoder(nn.Sequential):
    """timm's Vision Transformer, read at its class token, and the projector."""

    def __init__(self, settings: Encoder, hidden: int) -> None:
        from timm.models.vision_transformer import VisionTransformer  # slow to import

        super().__init__(
            Pixels(settings.image_size, settings.background),
            VisionTransformer(
                img_size=settings.image_size,
                patch_size=settings.patch,
                embed_dim=settings.width,
                depth=settings.depth,
                num_heads=settings.heads,
                num_classes=0,
            ),
            Head(settings.width, hidden, settings.latent),
        )


class ConvEncoder(nn.Sequential):
    """A feature for each patch; a cell for 3×3 patches, at a stride of 2; and the projector."""

    def __init__(self, settings: Encoder, hidden: int) -> None:
        size, patch, width = settings.image_size, settings.patch, settings.width
        cells = ((size // patch + 1) // 2) ** 2
        convolutions = nn.Sequential(
            nn.Conv2d(3, width, patch, stride=patch),
            nn.ReLU(inplace=True),
            nn.Conv2d(width, width, 3, stride=2, padding=1),
            nn.ReLU(inplace=True),
        )
        projector = Head(width * cells, hidden, settings.latent)
        super().__init__(Pixels(size, background=True), convolutions, projector)

    def forward(self, frames: Tensor) -> Tensor:
        pixels, convolutions, projector = self
        return projector(convolutions(pixels(frames)).flatten(1))


class MomentEncoder(nn.Sequential):
    """Image moments, and a linear projector.

    An MLP is free to drop what is hard to predict, and now and then it drops the T's angle.
    """

    def __init__(self, settings: Encoder, hidden: int) -> None:
        moments = Moments(settings.image_size, settings.width)
        projector = nn.Sequential(
            nn.BatchNorm1d(moments.outputs), nn.Linear(moments.outputs, settings.latent)
        )
        super().__init__(moments, projector)


def build_encoder(settings: Encoder, hidden: int) -> nn.Module:
    """`hidden` is the width of the projector."""
    if settings.kind == "keypoints":
        from dwm.model.keypoints import KeypointEncoder  # which uses a quicker form of ours

        return KeypointEncoder(settings, hidden)
    kinds = {"vit": ViTEncoder, "conv": ConvEncoder, "moments": MomentEncoder}
    return kinds.get(settings.kind, BackboneEncoder)(settings, hidden)
