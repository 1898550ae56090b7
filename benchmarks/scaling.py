"""`make scaling`: each stage's time and peak memory with ten times the episodes and the cases."""

import os
import subprocess
import sys
import tempfile
import time

TASK, EPISODES, CASES = "tworoom_w", 4000, 64
MAX_GROWTH, MAX_BYTES = 11, 4e9


def measure(stage: str, factor: int, output: str) -> tuple[float, float]:
    sizes = {
        "data.episodes": EPISODES * factor,
        "epochs": 1,
        "strict.cases": CASES * factor,
        "paper.cases": CASES * factor,
    }
    command = [sys.executable, "-m", "dwm", stage, TASK, "--scale", "cpu", "--output", output]
    command += [f"-Stasks.{TASK}.{key}={value}" for key, value in sizes.items()]
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{stage} failed")
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    print(f"{TASK}: {EPISODES} episodes and {CASES} cases, then ten times both")
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for stage in ("collect", "train", "plan"):
            (short, small), (long, large) = (measure(stage, n, f"{folder}/{n}") for n in (1, 10))
            failed |= long / short > MAX_GROWTH or large > MAX_BYTES
            print(
                f"{stage:8}{short:6.1f} s → {long:6.1f} s "
                f"({long / short:.1f}×){small / 1e9:6.2f} GB → {large / 1e9:.2f} GB",
                flush=True,
            )
    sys.exit(failed)


if __name__ == "__main__":
    main()
