"""Success against one setting, from the experiments that DVC has kept."""

import io
import json
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from ruamel.yaml import YAML

from dwm.analysis.baselines import in_git
from dwm.analysis.records import MAIN, select
from dwm.core.controls import CONTROLS
from dwm.core.documents import Document, dotted, merge
from dwm.core.errors import DwmError
from dwm.core.files import write_bytes
from dwm.core.layout import NUMBERS
from dwm.core.names import label
from dwm.core.ownership import SIGNATURE
from dwm.report.style import PALETTE

NOT_COMPARED = ("study.tasks", "variants")  # which numbers.json has in another form


def _experiments() -> list[str]:
    """The commits of those that started from HEAD, newest first."""
    listing = [sys.executable, "-m", "dvc", "exp", "list", "--sha-only"]
    commits = subprocess.run(listing, capture_output=True, text=True).stdout.split()
    if not commits:
        raise DwmError("this commit has no finished experiments; `dvc exp run` makes one")
    ordering = ["git", "rev-list", "--no-walk", *commits]
    return subprocess.run(ordering, capture_output=True, text=True, check=True).stdout.split()


def _take(params: Any, key: str) -> Any:
    """The value at `key`, which is taken out of `params`."""
    *above, last = key.split(".")
    try:
        for part in above:
            params = params[part]
        return params.pop(last)
    except (KeyError, TypeError, AttributeError):
        raise DwmError(f"the newest experiment's params.yaml has no key {key}") from None


def _numbers(commit: str, params: Document) -> Document | None:
    """The commit's, unless it has none, or those of other settings than its own."""
    text = in_git(commit, Path(params["output"], NUMBERS))
    if text is None:
        return None
    numbers = json.loads(text)
    study = numbers["study"]
    options = {name: {"options": t["component"]["options"]} for name, t in study["tasks"].items()}
    used, given = dotted(merge(study["params"], {"tasks": options})), dotted(params)
    compared = (key for key in given.keys() & used.keys() if not key.startswith(NOT_COMPARED))
    return numbers if all(given[key] == used[key] for key in compared) else None


def _has_same_code(commit: str, other: str) -> bool:
    return not subprocess.call(["git", "diff", "--quiet", commit, other, "--", "*.py", "plugins"])


def sweep_table(key: str) -> pd.DataFrame:
    """Strict success in the newest experiment, and in those that differ from it in `key` alone."""
    cells: dict[object, pd.DataFrame] = {}
    commits, shared = [*_experiments(), "HEAD"], None
    for commit in commits:
        params = YAML(typ="safe").load(in_git(commit, "params.yaml"))
        others = deepcopy(params)
        value = _take(others, key)
        shared = shared or others
        if others != shared or not _has_same_code(commit, commits[0]):
            continue
        if numbers := _numbers(commit, params):
            found = select(pd.DataFrame(numbers["cells"]), **MAIN, protocol="strict")
            shown = value if isinstance(value, int | float) else str(value)
            cells.setdefault(shown, found[~found.method.isin(list(CONTROLS))].assign(setting=shown))
        else:
            why = "it stopped before `ztests`, and so has no statistics of its own"
            print(f"dwm: the experiment with {key}={value} is left out: {why}", file=sys.stderr)
    if len(cells) < 2:
        raise DwmError(f"no two experiments differ in {key} alone, the newest among them")
    table = pd.concat(cells.values()).sort_values("setting", kind="stable")
    return table[["task", "method", "setting", "value", "low", "high", "cases", "train_seeds"]]


def write_sweep(key: str, path: Path) -> str:
    """Returns the plotted numbers, as text."""
    if path.suffix.lower() not in (".png", ".pdf"):
        raise DwmError(f"{path} must end in .png or .pdf")
    table = sweep_table(key)
    tasks = table.groupby("task", sort=False)
    figure = Figure((1.6 + 3 * len(tasks), 3.4), layout="constrained")
    row = figure.subplots(1, len(tasks), sharey=True, squeeze=False)[0]
    for axes, (task, of_task) in zip(row, tasks, strict=True):
        for i, (method, c) in enumerate(of_task.groupby("method", sort=False)):
            colour, errors = PALETTE[i % len(PALETTE)], [c.value - c.low, c.high - c.value]
            name = label(str(method))
            axes.errorbar(c.setting, c.value, errors, fmt="o-", capsize=4, c=colour, label=name)
        sizes = f"{of_task.cases.max()} cases; training seeds: {of_task.train_seeds.max()}"
        axes.set(xlabel=key, ylim=(-2, 102), title=f"{label(str(task))}\n{sizes}")
    row[0].set_ylabel("Strict success (%), with 95% intervals")
    row[0].legend(frameon=False)
    picture = io.BytesIO()
    figure.savefig(
        picture, format=path.suffix[1:].lower(), dpi=150, metadata={"Creator": SIGNATURE}
    )
    write_bytes(path, picture.getvalue())
    return table.rename(columns={"setting": key, "value": "success"}).to_string(index=False)
