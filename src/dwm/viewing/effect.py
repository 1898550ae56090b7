"""The world effect in a recording, as a model that was trained on it by hand has it."""

from pathlib import Path

import numpy as np

from dwm.analysis.health import flag, one_step_error
from dwm.analysis.results import read_table
from dwm.core.errors import DwmError
from dwm.core.layout import DECODER_FILE, DIAGNOSTICS_FILE, MODEL_FILE
from dwm.data.store import Store
from dwm.diagnostics.decoder import Decoder
from dwm.diagnostics.null_future import predicted_null_future
from dwm.diagnostics.sample import draw_sample
from dwm.diagnostics.world_share import world_share
from dwm.training.checkpoint import Checkpoint
from dwm.viewing.film import SIZE, Picture, strip
from dwm.viewing.models import flagged

WINDOWS, CHUNKS = 1000, 6


class WorldEffect:
    """From what `dwm train`, `dwm diagnose` and `dwm decode` left under `root`."""

    def __init__(self, root: str | Path, task: str, method: str, seed: int = 0) -> None:
        data, place = Path(root, "data"), Path(task, method)
        self.run = Checkpoint.load(data / "models" / place / f"seed{seed}" / MODEL_FILE)
        self.decoder = Decoder.load(data / "decoders" / place / DECODER_FILE)
        measured = read_table(data / "records" / place / "diagnose" / DIAGNOSTICS_FILE)
        self.metrics = measured.set_index("metric").value
        self.sample = draw_sample(self.run, Store(data / "episodes" / task), WINDOWS)
        self.flag = flag(self.metrics)
        self.label = flagged(method, self.flag)

    def summary(self) -> dict[str, float | str]:
        share = world_share(self.run, self.sample)["world_share"]
        return {
            "health flag": self.flag or "none",
            "one-step error / no change": round(one_step_error(self.metrics), 3),
            "world's share of the motion": round(share, 3),
        }

    def frames(self, episode: int = 0) -> Picture:
        model, episodes = self.run.model, self.sample.windows.episodes
        if not 0 <= episode < len(episodes):
            raise DwmError(f"episode must be from 0 to {len(episodes) - 1}, not {episode}")
        last, stride = model.history - 1, model.stride
        steps = stride * np.arange(min(last + CHUNKS, episodes.lengths[episode] // stride) + 1)
        z = model.encode_at(episodes, np.full(last + 1, episode), steps[: last + 1])
        taken = episodes.actions_at(episode, np.arange(steps[-1]))
        nulled = taken.copy()
        nulled[last * stride :] = self.run.task.idle_action(taken.shape[1])
        rows = {"recorded": episodes.frames_at(episode, steps[last:], SIZE)}
        for name, actions in (("its actions", taken), ("null action", nulled)):
            rows[f"{self.label},\n{name}"] = self.decoder.decode(model.foresee(z, actions), SIZE)
        return strip(rows, [f"step {step}" for step in steps[last:] - steps[last]])

    def figure(self) -> Picture:
        history, idle = self.sample.history, predicted_null_future(self.run, self.sample)
        acted = self.run.model.predict(history, self.sample.actions)[:, -1]
        figure = Picture((5.5, 3), layout="constrained")
        axes = figure.subplots()
        moves = [(idle - history[:, -1]).norm(dim=-1).numpy(), (acted - idle).norm(dim=-1).numpy()]
        axes.hist(moves, 30, histtype="step", label=["by the world", "by the action"])
        axes.set(title=self.label, xlabel="latent distance moved", ylabel="held-out windows")
        axes.legend(frameon=False)
        return figure
