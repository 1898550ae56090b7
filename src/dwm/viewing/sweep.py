"""An action sweep, in pictures."""

from typing import Any

import numpy as np
import torch
from matplotlib import colormaps

from dwm.diagnostics.action_sweep import ActionSweep
from dwm.tasks.render import render
from dwm.viewing.film import SIZE, Picture, strip
from dwm.viewing.models import Trained


class Sweep(ActionSweep):
    def __init__(self, trained: Trained, case: int = 0, **options: Any) -> None:
        super().__init__(trained.checkpoint, case, **options)
        self.trained = trained

    def figure(self) -> Picture:
        figure = Picture((11, 3.6), layout="constrained")
        plane, world, action = figure.subplots(1, 3)
        figure.suptitle(self.trained.label)
        colours, points = colormaps["viridis"](self.angles / (2 * np.pi)), self.in_plane()
        for name, marker in (("true next z", "o"), ("ẑ", "x"), ("z_world", "s")):
            plane.scatter(*points[name].T, c=colours, marker=marker, s=18, label=name)
        null = "true null future"
        plane.scatter(*points[null].T, c="#d55e00", marker="*", s=130, label=null)
        plane.scatter(0, 0, c="black", marker="+", s=90, label="now")
        plane.set(title="Next latents, by action direction", aspect="equal", adjustable="datalim")
        plane.legend(fontsize=7)

        degrees = np.degrees(self.angles)
        for axes, name, part, truth in (
            (world, "z_world", self.z_world, self.z_null.expand_as(self.z_world)),
            (action, "z_action", self.z_action, self.z_true - self.z_null),
        ):
            for d in range(min(part.shape[1], 8)):
                axes.plot(degrees, part[:, d], color=f"C{d}")
                axes.plot(degrees, truth[:, d], ":", color=f"C{d}")
            axes.set(
                xlabel="action direction (°)",
                ylabel="each dimension",
                title=f"{name} (dotted: true)",
            )
        return figure

    def frames(self) -> Picture:
        """The history and the true null-action future, then what the model's latents decode to."""
        frames = render(self.task, self.null_states, SIZE)
        titles = [*self.past_steps, "now", "true null future"]
        if self.trained.painter is not None:
            decoded = self.trained.painter.decode(
                torch.stack([self.z_hat_null, self.z_world.mean(0)]), SIZE
            )
            frames = torch.cat([frames, decoded])
            titles = [*titles, "ẑ at the null action", "z_world"]
        return strip({self.trained.label: frames}, titles)
