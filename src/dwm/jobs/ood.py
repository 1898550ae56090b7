"""Figure 4: planning under physics that training never saw, and the stability of z_action."""

from pathlib import Path
from typing import Any

from dwm.data.store import Store
from dwm.diagnostics.sample import draw_sample, write_metrics
from dwm.diagnostics.shift import action_stability
from dwm.jobs.plan import plan
from dwm.tasks.registry import build_environment
from dwm.training.checkpoint import Checkpoint


def ood(out: Path, episodes: Store, model: Checkpoint, windows: int, **planning: Any) -> None:
    plan(out, episodes, model, **planning)
    found = {}
    if model.has_world_head:
        sample = draw_sample(model, episodes, windows)
        for shift, changes in {t.shift: t.changes for t in planning["trials"]}.items():
            shifted = build_environment(episodes.task, **changes)
            found[shift] = action_stability(model, shifted, sample)
    write_metrics(out, model, "", found)
