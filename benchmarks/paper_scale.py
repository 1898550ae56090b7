"""`make paper-scale`: LeWM and DWM on PushT-W at the paper's sizes, on a short budget of GPU time.

It runs the pipeline's own jobs, and keeps their records in benchmarks/paper_records. With `--table`
it only prints what those hold.
"""

import argparse
import shutil
from pathlib import Path

import pandas as pd

from dwm.analysis.results import read_table, select
from dwm.analysis.success import difference, rate
from dwm.config.load import load_params
from dwm.core.names import CONTROLS, PROTOCOLS, label
from dwm.core.records import PROVENANCE
from dwm.pipeline.cache import RECORDS
from dwm.pipeline.checks import checked_study
from dwm.pipeline.stages import run_stages
from dwm.pipeline.workers import Local

KEPT = Path(__file__).with_name("paper_records")
METHODS, EPOCHS = ("lewm", "dwm"), 2
SETTINGS = [
    *("study={tasks: [pusht_w], methods: [lewm, dwm], seeds: [0]}", "variants={}"),
    *("train.compile=true", "diagnostics.windows=1000"),
    *("tasks.pusht_w.shifts={}", "tasks.pusht_w.data.idle_episodes=0"),
    *("tasks.pusht_w.strict.cases=256", "tasks.pusht_w.strict.simulator_cases=10"),
    *("tasks.pusht_w.paper.planner_seeds=1", "tasks.pusht_w.paper.simulator_cases=1"),
]
JOBS = [
    *("controls@pusht_w", "shortcuts@pusht_w"),
    *(f"{job}@pusht_w-{m}-0" for job in ("train", "plan", "diagnose", "share") for m in METHODS),
]


def run(names: list[str], epochs: int, root: Path) -> None:
    params = load_params(scale="paper", overrides=[*SETTINGS, f"tasks.pusht_w.epochs={epochs}"])
    study = checked_study(params)
    run_stages(study, names, root, lambda jobs: Local(min(len(jobs), 6)))
    for name in names:
        (KEPT / name).mkdir(parents=True, exist_ok=True)
        for file in (root / study.jobs[name].folder).iterdir():
            if file.name in (PROVENANCE, *RECORDS):
                shutil.copyfile(file, KEPT / name / file.name)


def table() -> str:
    planning = pd.concat(map(read_table, sorted(KEPT.glob("*/planning.csv"))))
    lines = ["| | Paper protocol | Strict protocol |", "| --- | ---: | ---: |"]

    def rows(method: str) -> list[pd.DataFrame]:
        return [select(planning, method=method, protocol=protocol) for protocol in PROTOCOLS]

    def add(name: str, cells: list[str]) -> None:
        lines.append(f"| {' | '.join([name, *cells])} |".replace("-", "−"))

    for method in METHODS:
        found = map(rate, rows(method))
        add(label(method), [f"{r.value:.1f} [{r.low:.0f}, {r.high:.0f}]" for r in found])
    gains = map(difference, rows("dwm"), rows("lewm"))
    add("DWM − LeWM", [f"{g.value:+.1f} [{g.low:+.1f}, {g.high:+.1f}]" for g in gains])
    for control in CONTROLS:
        add(f"`{control}`", [f"{own.success.sum()} of {len(own)}" for own in rows(control)])
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS, help="default: all")
    parser.add_argument("--epochs", type=int, default=EPOCHS, help="the paper has 5")
    parser.add_argument("--output", type=Path, default=Path("runs/paper_scale"))
    parser.add_argument("--table", action="store_true")
    args = parser.parse_args()
    if not args.table:
        run(args.jobs, args.epochs, args.output)
    print(table())
