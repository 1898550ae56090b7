"""What each method learns of a robot's recording with no settings, beside two controls.

One is Compact with no future actions. The other gives each episode the actions of another,
stretched to its length. It exits 1 if a target of extras/docs/own-data.md is missed.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from dwm.cli.main import main as dwm
from dwm.core.layout import MODEL_FILE
from dwm.core.names import label
from dwm.data.store import Store, write_manifest
from dwm.model.device import reproducible
from dwm.model.world_model import WorldModel
from dwm.training.checkpoint import Checkpoint
from dwm_extras.recipe import extended
from dwm_extras.recordings.assessment import Assessment
from dwm_extras.recordings.frames import SPLITS
from dwm_extras.recordings.names import task_name
from dwm_extras.recordings.store import footage_of
from dwm_extras.training import train

MOST_SECONDS, MOST_RATIO = 300, 0.7
LEARNED = "has learned what actions do"


def with_others_actions(store: Store, folder: Path) -> Store:
    shutil.copytree(store.folder, folder)
    for file in [folder / "actions.npy", *folder.glob("held.npy")]:
        own = np.load(file)
        swapped = own.copy()
        for table in (store.split(split).table[:, :2] for split in SPLITS):
            for (first, steps), (other, length) in zip(table, np.roll(table, 1, 0), strict=True):
                rows = other + np.linspace(0, length - 1, steps)
                below, share = rows.astype(int), rows[:, None] % 1
                swapped[first : first + steps] = own[below] * (1 - share) + own[below + 1] * share
        np.save(file, swapped)
    write_manifest(folder, store.task, store.hold, footage=footage_of(store))
    return Store(folder)


def without_future_actions(run: Checkpoint, store: Store) -> Assessment:
    """It learns from its own rollouts. Each of them gets the last action in place of its plan."""
    unroll, size = WorldModel.unroll, run.model.architecture.action_dim

    def holding(model, z, past, plans):
        last = past[:, None, -1:, -size:].tile(model.stride)
        return unroll(model, z, past, last.expand_as(plans))

    with patch.object(WorldModel, "unroll", holding):
        return Assessment.of(train(extended(run.recipe), store)[0], store)


def measure(recording: str, method: str, root: Path, settings: list[str]) -> list[str]:
    """Returns the targets that were missed."""
    name, missed, began = task_name(recording), [], time.process_time()
    dwm(["train", recording, f"--method={method}", f"--output={root}", "--cpu", *settings])
    seconds = time.process_time() - began
    print(f"That took {seconds:.0f} s of one core, with the reading and the verdict.")
    reproducible()
    store = Store(root / "data/episodes" / name)
    run = Checkpoint.load(root / "data/models" / name / method / "seed0" / MODEL_FILE)
    own = Assessment.of(run, store)
    has_learned = seconds <= MOST_SECONDS and own.verdict.startswith(LEARNED)
    if method != "lewm" and not has_learned:
        missed.append(f"{label(method)} must learn, within {MOST_SECONDS} s")

    if extended(run.recipe).encoder.is_components:
        error, blind = (
            a.error[own.quoted].value for a in (own, without_future_actions(run, store))
        )
        print(
            f"With no future actions its error is {blind:.3f}, for {error:.3f}: {error / blind:.2f}"
        )
        if error > MOST_RATIO * blind:
            missed.append(f"the actions must bring its error down to {MOST_RATIO}")

    swapped = with_others_actions(store, root / "swapped")
    wrong = Assessment.of(train(extended(run.recipe), swapped)[0], swapped)
    print(wrong.line(f"With other episodes' actions, {label(method)}"), flush=True)
    if wrong.verdict.startswith("has learned"):
        missed.append(f"{label(method)} must not learn from other episodes' actions")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording")
    args, settings = parser.parse_known_args()  # the others go to `dwm train`
    missed = []
    for method in ("compact", "dwm", "lewm"):
        with tempfile.TemporaryDirectory() as folder:
            missed += measure(args.recording, method, Path(folder), settings)
    if missed:
        sys.exit("Missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
