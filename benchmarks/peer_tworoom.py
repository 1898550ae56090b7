"""`make peer`: train on stable-worldmodel's own recording of its TwoRoom, and plan in it."""

import json
import sys
import time
from pathlib import Path

import benchmarks.peer  # noqa: F401  # keeps the library quiet, and off the display

# isort: split
import stable_worldmodel as swm
from stable_worldmodel.envs.two_room import ExpertPolicy

from dwm.analysis.records import read_table, select
from dwm.analysis.success import difference, rate
from dwm.cli.main import main as dwm
from dwm.model.device import reproducible

ROOT = Path("runs/manual/peer")
RECORDING, EPISODES, PUBLISHED = ROOT / "swm.h5", 400, 87.0
SETTINGS = {
    "environment": "stable_worldmodel:swm/TwoRoom-v1",
    # Reaching the episode's own target ends it, and that is not the case's goal.
    "options": {"metric": "euclidean", "reset_option": "state", "endless": True},
    "encoder": {"latent": 4, "width": 16},
    "updates": 3000,
    "paper": {"cases": 200, "planner_seeds": 1, "offset": 25, "budget": 50, "tolerance": 16},
    "strict": {"cases": 200, "tolerance": 16},
}


def record() -> None:
    """With the noisy expert of the library's own collection script."""
    world = swm.World("swm/TwoRoom-v1", num_envs=8, image_shape=(64, 64), max_episode_steps=100)
    world.set_policy(ExpertPolicy(action_noise=2.0, seed=0))
    draft = RECORDING.with_name("draft.h5")
    draft.unlink(missing_ok=True)
    world.collect(draft, episodes=EPISODES, seed=0, format="hdf5", progress=False)
    draft.rename(RECORDING)


def main() -> None:
    reproducible()  # the library draws with torch, which is slower here on several threads
    ROOT.mkdir(parents=True, exist_ok=True)
    if not RECORDING.exists():
        record()
    common = [str(RECORDING), "--scale=cpu", f"--output={ROOT}"]
    common += [f"-Stasks.swm_h5={json.dumps(SETTINGS)}", "-Smodel.residual=true"]
    dwm(["collect", *common])
    began = time.process_time()
    dwm(["train", "--method=lewm", *common])
    print(f"training took {time.process_time() - began:.0f} s on one core")
    dwm(["controls", *common])
    dwm(["plan", "--method=lewm", *common])

    model, controls = (
        select(read_table(ROOT / f"data/records/swm_h5/{name}/planning.csv"), protocol="paper")
        for name in ("lewm/plan", "controls")
    )
    found = rate(model)
    print(f"LeWM: {found.value:.1f}% [{found.low:.1f}, {found.high:.1f}]; published: {PUBLISHED}%")
    leads = {name: difference(model, select(controls, method=name)) for name in ("idle", "random")}
    for name, lead in leads.items():
        print(f"over {name}: {lead.value:+.1f} [{lead.low:+.1f}, {lead.high:+.1f}]")
    sys.exit(any(lead.low <= 0 for lead in leads.values()))


if __name__ == "__main__":
    main()
