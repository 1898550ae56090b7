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
    if model.has_world_head:
        sample = draw_sample(model, episodes, windows)
        shifts = {trial.shift: trial.changes for trial in planning.trials}
        for shift, changes in shifts.items():
            shifted = build_environment(episodes.task, **changes)
            by_shift[shift] = action_stability(model, shifted, sample)
    write_metrics(out, model, "", by_shift)
