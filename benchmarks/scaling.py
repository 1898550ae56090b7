"""`make scaling`: time and peak memory with ten times the episodes and cases, or the recording."""

import os
import subprocess
import sys
import tempfile

TASK, EPISODES, CASES, RECORDED = "tworoom_w", 4000, 64, 150
MAX_GROWTH, MAX_MEMORY_GROWTH, MAX_BYTES = 11, 1.1, 4e9


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds of processor time, which other programs change little, and the peak of bytes."""
    command = [sys.executable, "-m", "dwm", *arguments, "--scale=cpu"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    seconds = usage.ru_utime + usage.ru_stime
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def of_task(stage: str, factor: int, folder: str) -> tuple[float, float]:
    sizes = {"data.episodes": EPISODES * factor, "epochs": 1}
    sizes |= {"strict.cases": CASES * factor, "paper.cases": CASES * factor}
    settings = (f"-Stasks.{TASK}.{key}={value}" for key, value in sizes.items())
    return measure(stage, TASK, f"--output={folder}/{factor}", *settings)


def of_recording(stage: str, factor: int, folder: str) -> tuple[float, float]:
    """The training has as many updates at either size."""
    file = f"{folder}/{factor}/mine.h5"
    if stage == "collect":
        measure("export", TASK, f"--to={file}", f"-Stasks.{TASK}.data.episodes={RECORDED * factor}")
    return measure(stage, file, f"--output={folder}/{factor}", "-Stasks.mine_h5.updates=200")


def of_lerobot(stage: str, factor: int, folder: str) -> tuple[float, float]:
    """Another process writes it, since a child's peak memory starts at its parent's."""
    path = f"{folder}/{factor}/arm"
    if stage == "collect":
        code = "import pathlib; from tests.recorded import episodes, lerobot; "
        code += f"lerobot(pathlib.Path({path!r}), episodes([50] * {RECORDED * factor}))"
        subprocess.run([sys.executable, "-c", code], check=True)
    return measure(stage, path, f"--output={folder}/{factor}", "-Stasks.arm.updates=200")


def main() -> None:
    parts = {
        "task": (of_task, ("collect", "train", "plan"), MAX_GROWTH),
        "recording": (of_recording, ("collect", "train"), MAX_MEMORY_GROWTH),
        "lerobot": (of_lerobot, ("collect", "train"), MAX_MEMORY_GROWTH),
    }
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or parts:
            run, stages, growth = parts[part]
            for stage in stages:
                (short, small), (long, large) = (run(stage, n, folder) for n in (1, 10))
                over = long / short > MAX_GROWTH or large > min(MAX_BYTES, growth * small)
                failed |= over
                print(
                    f"{part:10}{stage:8}{short:6.1f} s → {long:6.1f} s "
                    f"({long / short:.1f}×){small / 1e9:6.2f} GB → {large / 1e9:.2f} GB"
                    f"{', over its limit' if over else ''}",
                    flush=True,
                )
    sys.exit(failed)


if __name__ == "__main__":
    main()
