"""What the study ran, and the diagnostics of each model as a mean over its seeds."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from dwm.analysis import reference as paper
from dwm.analysis.results import Results

Entry = dict[str, Any]


def runs(study: Entry, cells: list[Entry]) -> Iterator[Entry]:
    """Main runs and variants. A search's pick is its method's best on the tuning cases."""
    planned = {"experiment": "main", "variant": "", "zero_action": 0.0}
    found: list[Entry] = [
        planned | {"task": task, "method": method, "loss": study["methods"][method]}
        for task, method in product(study["tasks"], study["methods"])
    ]
    for name, loss in study["variants"].items():
        found.append(study["params"]["variants"][name] | {"variant": name, "loss": loss})
    tuning = (c for c in cells if (c["experiment"], c["split"]) == ("search", "tuning"))
    ranked = sorted(tuning, key=lambda c: (-c["value"], c["distance"]))
    picks = {(c["task"], c["method"]): c["variant"] for c in reversed(ranked)}
    for run in found:
        weights = {key: run["loss"].get(key, 0) for key in ("lambda_wc", "lambda_orth")}
        theirs = paper.ABLATION.get((*weights.values(), run["zero_action"]))
        known = run["task"] == paper.OOD_TASK and run["method"] in ("lewm", "dwm")
        picked = picks.get((run["task"], run["method"])) == run["variant"]
        yield run | weights | {"picked": picked, "reference": theirs if known else None}


def diagnostics(results: Results) -> Iterator[Entry]:
    """Table 2's `error` is physical where the paper's is, and otherwise a latent MSE."""
    keys = ["task", "method", "variant", "shift"]
    for key, rows in results.diagnostics.groupby(keys, sort=False):
        found = dict(zip(keys, key, strict=True)) | {"train_seeds": rows.train_seed.nunique()}
        found |= rows.groupby("metric", sort=False).value.mean().to_dict()
        facts = results.study["tasks"][found["task"]]
        physical = facts["physical_error"]
        for name in ("one_step", "rollout20"):
            found[f"{name}_error"] = found.get(f"{name}_pose_error" if physical else f"{name}_mse")
        audited = rows[rows.metric == "one_step_pose_error"].train_seed.nunique()
        found["audited_seeds"] = audited
        found["error_seeds"] = audited if physical else found["train_seeds"]
        found["error_unit"] = f"error ({facts['unit']})" if physical else "latent MSE"
        yield found
