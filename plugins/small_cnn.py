"""An encoder: three strided convolutions. Use it with `encoder.kind: small_cnn`."""

from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.backbones import Backbone


class SmallCnn(Backbone):
    def __init__(self, settings: Encoder) -> None:
        super().__init__(settings)
        width = settings.width
        self.layers = nn.ModuleList(nn.Conv2d(c, width, 4, 2, 1) for c in (3, width, width))

    def forward(self, pixels: Tensor) -> Tensor:
        for layer in self.layers:
            pixels = layer(pixels).relu()
        return pixels
