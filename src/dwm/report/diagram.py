"""Figure 2: the model, and what DWM adds to it in training."""

from itertools import pairwise

from matplotlib.figure import Figure

from dwm.report.style import PALETTE, WIDTH

INK, ADDED = "#333333", PALETTE[1]
LAYER, LOSS, VALUE = "round,pad=0.5", "square,pad=0.4", "square,pad=0.15"
# name: (x, y, text, shape, whether DWM adds it)
NODES = {
    "frames": (0.5, 2, "three\nframes", VALUE, False),
    "encoder": (2.1, 2, "encoder φ", LAYER, False),
    "predictor": (4.2, 2, "predictor g", LAYER, False),
    "r": (5.6, 2, "$r$", VALUE, False),
    "pred": (7.0, 2, "pred head", LAYER, False),
    "z_hat": (8.6, 2, r"$\hat z$", VALUE, False),
    "l_pred": (8.6, 3, r"$L_\mathrm{pred}$", LOSS, False),
    "next": (0.5, 3, "next\nframe", VALUE, False),
    "twin": (2.1, 3, "encoder φ", LAYER, False),
    "target": (5.6, 3, "$z$′", VALUE, False),
    "sigreg": (5.6, 3.75, r"$L_\mathrm{sig}$, on every latent", LOSS, False),
    "actions": (2.1, 1.1, "actions", VALUE, False),
    "other": (2.1, 0.3, "the same, with\nanother last action", VALUE, True),
    "world": (7.0, 1.1, "world head", LAYER, True),
    "z_world": (8.6, 1.1, r"$z_\mathrm{world}$", VALUE, True),
    "z_action": (10.6, 2, r"$z_\mathrm{action} = \hat z - z_\mathrm{world}$", VALUE, True),
    "l_orth": (10.6, 1.1, r"$L_\mathrm{orth}$", LOSS, True),
    "l_wc": (8.6, 0.3, r"$L_\mathrm{wc}$: the two views agree", LOSS, True),
}
PATHS = (
    "frames encoder predictor r pred z_hat l_pred",
    *("next twin target l_pred", "target sigreg", "actions predictor", "other predictor"),
    *("r world z_world l_orth", "z_world l_wc", "z_hat z_action l_orth", "z_world z_action"),
)


def figure2() -> Figure:
    figure = Figure((WIDTH, 2.05), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(0, 11.8), ylim=(-0.1, 4.1))
    axes.axis("off")
    boxes = {}
    for name, (x, y, text, shape, added) in NODES.items():
        colour = ADDED if added else INK
        fill = {LAYER: "#fdeed3" if added else "#e8e8e8"}.get(shape, "white")
        box = {"boxstyle": shape, "fc": fill, "ec": "none" if shape == VALUE else colour, "lw": 0.8}
        ink = "#9a6200" if added else INK
        label = axes.text(
            x, y, text, color=ink, ha="center", va="center", bbox=box, parse_math=True
        )
        boxes[name] = label.get_bbox_patch()
    for a, b in (pair for path in PATHS for pair in pairwise(path.split())):
        style = {"arrowstyle": "-|>", "color": ADDED if NODES[a][4] or NODES[b][4] else INK}
        ends = {"patchA": boxes[a], "patchB": boxes[b], "shrinkA": 1, "shrinkB": 1, "lw": 0.8}
        axes.annotate("", NODES[b][:2], NODES[a][:2], arrowprops=style | ends, zorder=4)
    return figure
