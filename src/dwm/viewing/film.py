"""Frames as a film strip, or as a GIF."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.figure import Figure, SubFigure
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo
from torch import Tensor

from dwm.core.glyphs import drawable
from dwm.core.ownership import SIGNATURE

SIZE, MOST_COLUMNS, BANNER = 192, 9, 20
Rows = Mapping[str, Tensor]  # by name, uint8 frames (T, 3, H, W)


def pixels(frame: Tensor) -> np.ndarray:
    return frame.permute(1, 2, 0).cpu().numpy()


class Picture(Figure):
    """A figure that a notebook shows without pyplot."""

    def png(self, dpi: int = 90, small: bool = True) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=dpi, metadata={"Software": SIGNATURE})
        if small:  # git keeps some
            image, content = Image.open(content).convert("RGB"), io.BytesIO()
            signed = PngInfo()
            signed.add_text("Software", SIGNATURE)
            few_colours = image.quantize(dither=Image.Dither.NONE)
            few_colours.save(content, "PNG", optimize=True, pnginfo=signed)
        return content.getvalue()

    _repr_png_ = png


def draw_strip(figure: Figure | SubFigure, rows: Rows, titles: Sequence[str]) -> None:
    """One row for each name. A long episode is thinned, keeping its first and last frames."""
    columns = np.unique(
        np.linspace(0, len(titles) - 1, min(len(titles), MOST_COLUMNS)).round().astype(int)
    )
    grid = figure.subplots(len(rows), len(columns), squeeze=False)
    for (name, frames), row in zip(rows.items(), grid, strict=True):
        for axes, column in zip(row, columns, strict=True):
            axes.imshow(pixels(frames[column]))
            axes.set(xticks=[], yticks=[])
        row[0].set_ylabel(drawable(name), parse_math=False)
    for axes, column in zip(grid[0], columns, strict=True):
        axes.set_title(titles[column], fontsize=9)


def strip(rows: Rows, titles: Sequence[str]) -> Picture:
    height, width = next(iter(rows.values())).shape[-2:]
    size = 0.4 + 1.35 * min(len(titles), MOST_COLUMNS), 0.3 + 1.35 * len(rows) * height / width
    figure = Picture(size, layout="constrained")
    draw_strip(figure, rows, titles)
    return figure


@dataclass(frozen=True)
class Animation:
    gif: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        data = base64.b64encode(self.gif).decode()
        return f'<img alt="animation" src="data:image/gif;base64,{data}">'


def animate(rows: Rows, titles: Sequence[str], milliseconds: int) -> Animation:
    """The rows side by side, each under its name."""
    font, images = ImageFont.load_default(13), []
    for t, title in enumerate(titles):
        sheet = np.concatenate([pixels(frames[t]) for frames in rows.values()], 1)
        image = Image.fromarray(
            np.pad(sheet, ((BANNER, BANNER), (0, 0), (0, 0)), constant_values=255)
        )
        draw, width = ImageDraw.Draw(image), image.width / len(rows)
        for i, name in enumerate(rows):
            line = name.replace("\n", " ")
            draw.text(((i + 0.5) * width, BANNER / 2), line, "black", font, "mm")
        draw.text((image.width / 2, image.height - BANNER / 2), title, "black", font, "mm")
        images.append(image)
    content = io.BytesIO()
    images[0].info["comment"] = SIGNATURE
    images[0].save(
        content, "GIF", save_all=True, append_images=images[1:], duration=milliseconds, loop=0
    )
    return Animation(content.getvalue())
