"""Figure 4: planning under physics that training never saw, and the stability of z_action."""

from pathlib import Path

from dwm.data.store import Store
from dwm.diagnostics.sample import draw_sample, write_metrics
from dwm.diagnostics.shift import action_stability
from dwm.jobs.plan import Planning, plan
from dwm.tasks.registry import build_environment
from dwm.training.checkpoint import Checkpoint


def ood(out: Path, episodes: Store, model: Checkpoint, planning: Planning, windows: int) -> None:
    plan(out, episodes, model, planning)
    by_shift = {}
    if model.has_world_head and "states" in model.task.capabilities:
        shifts = {t.shift: build_environment(episodes.task, **t.changes) for t in planning.trials}
        by_shift = action_stability(model, shifts, draw_sample(model, episodes, windows))
    write_metrics(out, model, "", by_shift)
