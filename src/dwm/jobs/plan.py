"""Planning with one model."""

from pathlib import Path

from dwm.core.layout import head_file, slow_features_file
from dwm.core.records import Row
from dwm.core.schema import Settings
from dwm.core.settings import Cem, Fit
from dwm.data.store import Store
from dwm.planning.planner import Planner
from dwm.planning.records import Planned, write_planned
from dwm.planning.slow_features import fit_slow_features
from dwm.planning.success_head import fit_success_head
from dwm.planning.trials import Evaluation, Trial
from dwm.training.checkpoint import Checkpoint


class Planning(Settings):
    """What a model plans, and with what."""

    trials: list[Trial]
    cem: Cem
    success_head: Fit | None  # for a task that needs one
    variant: str

    @property
    def fits(self) -> bool:
        """Whether it fits something to the model, which its job then stores."""
        return bool(self.success_head) or self.cem.cost == "slow"

    def planner(self, run: Checkpoint, store: Store) -> Planner:
        head = None
        if self.success_head:
            head = fit_success_head(run.model, run.task, store, self.cem.horizon, self.success_head)
        slow = fit_slow_features(run.model, store) if self.cem.cost == "slow" else None
        return Planner(run.model, self.cem, head, slow_features=slow)


def who(run: Checkpoint, variant: str) -> Row:
    """The columns of the records that say which model planned."""
    return {"method": run.recipe.objective.name, "train_seed": run.recipe.seed, "variant": variant}


def plan(out: Path, episodes: Store, model: Checkpoint, planning: Planning) -> None:
    planner = planning.planner(model, episodes)
    if planner.success_head is not None:
        planner.success_head.save(out / head_file(model.recipe.seed))
    if planner.slow_features is not None:
        planner.slow_features.save(out / slow_features_file(model.recipe.seed))
    columns = dict(who(model, planning.variant))
    if (planning.cem.solver, planning.cem.cost) != ("cem", "goal"):
        columns |= {"solver": planning.cem.solver, "cost": planning.cem.cost}
    planned: list[Planned] = []
    for trial in planning.trials:
        test = Evaluation.of(trial, episodes)
        planned += test.run(planner.agent(test.task), columns, trial.protocol.planner_seeds)
    write_planned(out, planned)
