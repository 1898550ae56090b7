"""Whole DWM trainings by today's code and by the first release's, with the same settings."""

import os
import statistics
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.data.collect import collect

RELEASE, EPISODES, ROUNDS = "90769ff", 600, 5


def _rate(trainer: "subprocess.Popen[str]") -> float:
    print(file=trainer.stdin, flush=True)
    return float(trainer.stdout.readline())


def windows_a_second(task: str) -> tuple[float, float]:
    """Ours and the release's: medians of short trainings that take turns, after a first one."""
    params = load_params(scale="cpu")
    planned = recipe(params, task, "dwm", 0)
    known = {k: v for k, v in planned.task.options.items() if k != "yielding_pusher"}
    conv = params.tasks["reacher_w"].encoder  # the release has no moments
    planned = planned.but(task=planned.task.but(options=known), encoder=conv)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        archive = subprocess.check_output(["git", "archive", RELEASE, "src"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        data = params.tasks[task].data.but(episodes=EPISODES, held_out_episodes=4, idle_episodes=0)
        collect(Path(folder), planned.task, data)
        script = Path(__file__).with_name("release_training.py")
        command = [sys.executable, str(script), planned.model_dump_json(), folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        trainers = [
            stack.enter_context(
                subprocess.Popen(command, env=os.environ | {"PYTHONPATH": code}, **pipes)
            )
            for code in ("src", f"{folder}/src")
        ]
        _, *pairs = [[_rate(trainer) for trainer in trainers] for _ in range(1 + ROUNDS)]
    ours, theirs = zip(*pairs, strict=True)
    return statistics.median(ours), statistics.median(theirs)
