"""What a model has learned of a recording, and the world effect in it as the model has it."""

from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from scipy.interpolate import make_interp_spline
from threadpoolctl import threadpool_limits
from torch import Tensor

from dwm.analysis.health import flag
from dwm.analysis.records import read_table
from dwm.core.errors import DwmError
from dwm.core.layout import DIAGNOSTICS_FILE, MODEL_FILE, SCRATCH
from dwm.core.records import made_from
from dwm.data.store import Store
from dwm.diagnostics.nearest import NearestFrames
from dwm.diagnostics.null_future import predicted_null_future
from dwm.diagnostics.sample import Metrics, draw_sample, null_chunks
from dwm.model.encoding import encode_at, foresee
from dwm.training.checkpoint import Checkpoint
from dwm.viewing.film import Picture, strip
from dwm.viewing.models import flagged
from dwm_extras.recordings.assessment import Assessment
from dwm_extras.recordings.doubt import doubt
from dwm_extras.recordings.frames import FrameEpisodes
from dwm_extras.recordings.sketch import SIZE
from dwm_extras.recordings.store import footage_of, holds_positions
from dwm_extras.recordings.world_share import world_share
from dwm_extras.viewing.footage import footage

WINDOWS, CHUNKS = 2000, 6
MOST_SEARCHED = 1000  # steps of an episode, for its first motion


class WorldEffect:
    """From what `dwm train` left under `root`; after `dwm diagnose` it has a health flag too."""

    def __init__(self, root: str | Path, task: str, method: str, seed: int = 0) -> None:
        data, place = Path(root, "data"), Path(task, method)
        model, self.store = data / "models" / place / f"seed{seed}", Store(data / "episodes" / task)
        self.run = Checkpoint.load(model / MODEL_FILE)
        scratch = Path(root, SCRATCH)
        if not made_from(model, self.store.folder, scratch):
            raise DwmError(f"{model} was trained on other episodes than {self.store.folder}")
        measured, self.flag = data / "records" / place / "diagnose", ""
        if measured.exists() and made_from(measured, model, scratch):
            self.flag = flag(read_table(measured / DIAGNOSTICS_FILE).set_index("metric").value)
        self.label = flagged(method, self.flag)

    @cached_property
    def assessment(self) -> Assessment:
        return Assessment.of(self.run, self.store)

    @cached_property
    def share(self) -> Metrics:
        with threadpool_limits(1):
            return world_share(self.run, self.store, WINDOWS)

    @cached_property
    def decoder(self) -> NearestFrames:
        return NearestFrames(self.run, self.store)

    def summary(self) -> dict[str, float | str]:
        return {
            "health flag": self.flag or "none",
            "one-step error / no change": round(self.assessment.error[0].value, 3),
            "world's share of the motion": doubt(self.share) or round(self.share["world_share"], 3),
        }

    def _first_motion(self, episodes: FrameEpisodes, episode: int) -> int:
        """The first start after whose history the picture changes half as much as it ever does.

        It leaves room for a film, where the episode has that.
        """
        model = self.run.model
        rows = np.arange(0, episodes.lengths[episode] + 1, model.stride)[model.history - 1 :]
        frames = episodes.frames_at(episode, rows[:MOST_SEARCHED], SIZE).float()
        change = frames.diff(dim=0).square().mean((1, 2, 3)).numpy()
        first = int(np.argmax(change >= change.max() / 2))
        return model.stride * min(first, max(len(rows) - 1 - CHUNKS, 0))

    def film(
        self, episode: int = 0, start: int | None = None, chunks: int = CHUNKS, every: int = 0
    ) -> tuple[list[Tensor], list[str]]:
        """A held-out episode's frames: true, imagined for its actions, and for the null action.

        There is one for each step of the model, or for `every` few rows between its latents.
        """
        model, splits = self.run.model, [self.store.split(s) for s in ("validation", "tuning")]
        held_out = [(episodes, e) for episodes in splits for e in range(len(episodes))]
        if not 0 <= episode < len(held_out):
            raise DwmError(f"the held-out episodes are 0 to {len(held_out) - 1}, not {episode}")
        (episodes, e), last, stride = held_out[episode], model.history - 1, model.stride
        start = self._first_motion(episodes, e) if start is None else start
        latest = episodes.lengths[e] - model.history * stride
        if not 0 <= start <= latest:
            raise DwmError(f"that episode can be started at steps 0 to {latest}, not {start}")
        count = min(last + chunks, (episodes.lengths[e] - start) // stride)
        steps = start + stride * np.arange(count + 1)
        z = encode_at(model, episodes, np.full(last + 1, e), steps[: last + 1])
        taken = model.tensor(episodes.actions_at(e, np.arange(start, steps[-1]))).view(count, -1)
        null = null_chunks(self.run, self.store, episodes, e, steps[last])
        nulled = torch.cat([taken[:last], null.expand(count - last, -1)])

        rows = np.arange(steps[last], steps[-1] + 1, every or stride)
        films = [footage(self.store, episodes, np.full_like(rows, e), rows)]
        for actions in (taken, nulled):
            imagined = make_interp_spline(steps[last:], foresee(model, z, actions), k=1)(rows)
            places = self.decoder.path(model.tensor(imagined))
            films.append(footage(self.store, self.decoder.episodes, *places))
        fps = footage_of(self.store).get("fps")
        return films, [f"{row / fps:.1f} s" if fps else f"step {row}" for row in rows]

    @property
    def null_name(self) -> str:
        return "hold" if holds_positions(self.store) else "null action"

    def frames(self, episode: int = 0) -> Picture:
        rows, titles = self.film(episode)
        names = ("recorded", f"{self.label},\nits actions", f"{self.label},\n{self.null_name}")
        return strip(dict(zip(names, rows, strict=True)), titles)

    def figure(self) -> Picture:
        sample = draw_sample(self.run, self.store, WINDOWS)
        history, idle = sample.history, predicted_null_future(self.run, sample)
        acted = self.run.model.predict(history, sample.actions)[:, -1]
        figure = Picture((5.5, 3), layout="constrained")
        axes = figure.subplots()
        moves = [(idle - history[:, -1]).norm(dim=-1).numpy(), (acted - idle).norm(dim=-1).numpy()]
        axes.hist(moves, 30, histtype="step", label=["by the world", "by the action"])
        axes.set(title=self.label, xlabel="latent distance moved", ylabel="held-out windows")
        axes.legend(frameon=False)
        return figure
