"""The figures that a study can have. Any other file in their folder is the user's."""

FIGURES = (
    *("figure1", "figure2", "figure3", "figure3_strict", "figure4", "figure4_strict"),
    *("adaptation", "curves", "regime", "sweep", "tasks", "tolerance", "vit", "world_effect"),
)
FIGURE_FILES = {f"{name}.{suffix}" for name in FIGURES for suffix in ("pdf", "png")}
