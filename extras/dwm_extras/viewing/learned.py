"""All the models that were trained on one recording, side by side."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dwm.core.errors import DwmError
from dwm.core.layout import MODEL_FILE
from dwm.core.names import METHOD_LABELS
from dwm.data.store import Store
from dwm.viewing.film import Animation, Picture, Rows, animate, strip
from dwm_extras.recordings.doubt import share_in_words
from dwm_extras.recordings.names import real_paths
from dwm_extras.recordings.store import footage_of
from dwm_extras.viewing.effect import CHUNKS, WorldEffect

GIF_FPS = 10


def trained_root(name: str, recording: str | list[str] | None, output: Path | None) -> Path:
    """`output`, or else wherever a model of it was trained last."""
    roots = [output] if output else [Path("runs/manual"), Path("runs", name, "study"), Path()]
    trainings = [
        (curve.stat().st_mtime, root)
        for root in roots
        for curve in root.joinpath("data/models", name).glob("*/*/curve.csv")
    ]
    for _, root in sorted(trainings, reverse=True):
        read = Store(root / "data/episodes" / name).task.options.get("recording")
        if not recording or real_paths(read or []) == real_paths(recording):
            return root
    where = " or ".join(map(str, roots))
    raise DwmError(f"no model of that data is under {where}; run `dwm train` on it first")


class Learned:
    def __init__(
        self, root: Path, name: str, method: str | None = None, seed: int | None = None
    ) -> None:
        self.root, self.name, found = root, name, dict[str, WorldEffect]()
        trained_at: dict[str, int] = {}
        pattern = f"*/seed{'*' if seed is None else seed}/{MODEL_FILE}"
        for file in sorted(root.joinpath("data/models", name).glob(pattern)):
            own = file.parts[-3]
            if own not in found and method in (None, own):
                try:
                    found[own] = WorldEffect(root, name, own, int(file.parent.name[4:]))
                    trained_at[own] = file.parent.stat().st_mtime_ns
                except DwmError as error:
                    print(f"dwm: {error}; it is left out", file=sys.stderr)
        if not found:
            raise DwmError(
                f"{root} has no {method or 'such'} model of {name}; run `dwm train` first"
            )
        # Rows and horizons are shown under one time, which is that of the latest training.
        timing = {m: (of.run.model.stride, of.run.model.history) for m, of in found.items()}
        latest = max(found, key=trained_at.__getitem__)
        for own in [own for own in found if timing[own] != timing[latest]]:
            other = "stride and history of {} and {}".format(*timing[own])
            print(f"dwm: {own} has a {other}, unlike {latest}; it is left out", file=sys.stderr)
            del found[own]
        self.models = [found[m] for m in dict.fromkeys([*METHOD_LABELS, *found]) if m in found]

    def film(
        self, episode: int = 0, start: int | None = None, chunks: int = CHUNKS, every: int = 0
    ) -> tuple[Rows, list[str]]:
        rows = {}
        for model in self.models:
            (rows["recorded"], acted, idle), titles = model.film(episode, start, chunks, every)
            rows |= {model.label: acted, f"{model.label},\n{model.null_name}": idle}
        return rows, titles

    def animation(self, episode: int, start: int | None, chunks: int) -> Animation:
        """In real time, where the recording has a rate."""
        fps = footage_of(self.models[0].store).get("fps")
        if not fps:
            return animate(*self.film(episode, start, chunks), milliseconds=500)
        every = max(1, round(fps / GIF_FPS))
        return animate(*self.film(episode, start, chunks, every), round(1000 * every / fps))

    def errors(self) -> Picture:
        figure = Picture((min(3 + 2 * len(self.models), 8), 2.3), layout="constrained")
        grid = figure.subplots(1, len(self.models), sharey=True, squeeze=False)[0]
        for model, axes in zip(self.models, grid, strict=True):
            of = model.assessment
            for name, errors in (("the model", of.error), ("actions ignored", of.blind_error)):
                value, low, high = zip(*errors, strict=True)
                axes.plot(of.horizons, value, "o-", label=name, markersize=3)
                axes.fill_between(of.horizons, low, high, alpha=0.2, linewidth=0)
            axes.axhline(1, color="gray", linestyle="--", linewidth=1, label="no change")
            axes.set(title=model.label, xlabel="seconds ahead" if of.fps else "steps ahead")
        grid[0].set(ylabel="error / no change's", ylim=(0, min(grid[0].get_ylim()[1], 2.5)))
        figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
        return figure

    def numbers(self) -> dict[str, Any]:
        models = [
            {"label": m.label, "verdict": m.assessment.verdict, "share": m.share}
            | {"share_in_words": share_in_words(m.share), "seed": m.run.recipe.seed}
            | {"quoted": m.assessment.quoted, "horizons": m.assessment.horizons}
            | asdict(m.assessment)
            for m in self.models
        ]
        notes = footage_of(self.models[0].store).get("notes", {})
        return {
            "name": self.name,
            "notes": notes,
            "models": models,
            "unit": self.models[0].assessment.unit,
            "size": self.models[0].run.model.image_size,
        }

    def pictures(self) -> dict[str, bytes]:
        pictures = {"errors": self.errors(), "frames": strip(*self.film())}
        return {name: picture.png(dpi=160, small=False) for name, picture in pictures.items()}
