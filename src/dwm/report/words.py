"""The fields of tables.yaml that are words, each from the numbers and the keys of one cell."""

from collections.abc import Callable

from dwm.analysis import reference as paper
from dwm.analysis.numbers import Entry, Numbers, control_label
from dwm.analysis.records import MAIN
from dwm.analysis.success import DESIGN, POOLED
from dwm.analysis.variants import changes_of, in_words
from dwm.analysis.vit import MODELS
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.documents import leaves
from dwm.core.names import label
from dwm.report.formats import DASH, number, shown

SPECS = {"points": "+.1f", "ratio": ".3g", "cosine": ".4f"}
PARTS = "; "  # between the parts of one claim
COST_LABELS = {
    "goal": "last step (paper's)",
    "nearest": "nearest step",
    "slow": "slow features",
    "chosen": "each task's chosen one",
}


def _option(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    return f"({', '.join(number(v) if isinstance(v, int | float) else _option(v) for v in value)})"


def shift_label(numbers: Numbers, task: str, shift: str, named: bool = False) -> str:
    if shift in ("", POOLED):
        return shift or "training"
    changes = numbers.params["tasks"][task]["shifts"][shift]
    if named:
        return ", ".join(f"{key} {_option(value)}" for key, value in changes.items())
    return ", ".join(map(_option, changes.values()))


def _in_vit(numbers: Numbers, variant: str) -> tuple[str, str] | None:
    """The names of its model and of its rung, if it is a run of the `vit` experiment."""
    for rung in numbers.all("vit"):
        for model, name in rung["variants"].items():
            if name == variant:
                return MODELS.get(model, label(model)), rung["name"]
    return None


def model_label(numbers: Numbers, keys: Entry, say: Callable[[Entry], str] = in_words) -> str:
    """A variant is told by how it differs from its method's main run."""
    if not keys["variant"]:
        return label(keys["method"])
    names = _in_vit(numbers, keys["variant"])
    if names:
        return "{}, ViT, {}".format(*names)
    planned, main = (
        numbers.params["variants"][keys["variant"]],
        numbers.study["methods"][keys["method"]],
    )
    loss = {key: value for key, value in planned["loss"].items() if main.get(key) != value}
    idle = f"{planned['zero_action']:.0%} idle windows" if planned["zero_action"] else ""
    words = list(filter(None, [say(changes_of(planned)), shown(loss, "loss"), idle]))
    return ", ".join([label(keys["method"]), *(words or [planned["experiment"]])])


def _changes(numbers: Numbers, keys: Entry) -> str:
    variant = numbers.params["variants"][keys["variant"]]
    changes = {key: variant[key] for key in ("loss", "zero_action") if variant[key]}
    listed = (*leaves(changes), *leaves(variant.get("overrides", {})))
    return ", ".join(f"{'.'.join(key)} = {value}" for key, value in listed) or DASH


def _windows(numbers: Numbers, keys: Entry) -> str:
    """For a table of both scales."""
    counts = [scale.params["diagnostics"]["windows"] for scale in numbers.scales]
    if len(counts) == 1:
        return f"Up to {counts[0]} held-out windows."
    return f"Up to {counts[0]} held-out windows at the paper scale, and {counts[1]} elsewhere."


def _test(numbers: Numbers, keys: Entry) -> str:
    """Which cases a row has."""
    cell = numbers.find("cells", keys | {"method": "lewm"})
    if keys["experiment"] == DESIGN:
        return f"the paper's {cell['cases']} cases × {cell['planner_seeds']} planner seeds"
    if keys["shift"]:
        return f"two new gravities, {cell['cases']} cases"
    protocol = "its protocol" if keys["protocol"] == "paper" else "strict"
    return f"{protocol}, {cell['cases']} cases"


def papers_success(numbers: Numbers, test: Entry) -> dict[str, float]:
    """What the paper prints for each method. Where its own design is a test, it goes with that."""
    has_design = numbers.all("cells", task=test["task"], experiment=DESIGN)
    if test["protocol"] != "paper" or (has_design and test["experiment"] == "main"):
        return {}
    if test["shift"]:
        return paper.OOD_SUCCESS if test["shift"] == POOLED else {}
    return paper.SUCCESS.get(test["task"], {})


def _printed(numbers: Numbers, keys: Entry) -> str:
    theirs = papers_success(numbers, keys)
    return ", ".join(number(theirs.get(m), ".1f") for m in ("lewm", "dwm")) if theirs else DASH


def _controls(numbers: Numbers, keys: Entry) -> str:
    test = MAIN | {"task": keys["task"], "protocol": keys["protocol"]}
    cells = {control_label(name): numbers.control(test, name) for name in SHOWN_CONTROLS}
    levels = [f"{name} {c['value']:.1f}% (n = {c['cases']})" for name, c in cells.items() if c]
    return f"Controls: {', '.join(levels)}." if levels else f"{label(keys['task'])} was not run."


def _rollout(numbers: Numbers, keys: Entry) -> str:
    chunks = keys["row"].get("rollout20_chunks")
    return f"Rollout@{chunks:g}, the longest that is held out" if chunks else "Rollout@20"


def _episodes(numbers: Numbers, keys: Entry) -> str:
    """A dash for a task that is never acted in, whose episodes we did not collect."""
    data = numbers.params["tasks"][keys["task"]]["data"]
    return (
        "{episodes} × {steps}".format(**data) if numbers.all("cells", task=keys["task"]) else DASH
    )


def _goals(numbers: Numbers, keys: Entry) -> str:
    protocol = numbers.params["tasks"][keys["task"]][keys["protocol"]]
    return f"{protocol['goals']}, filtered" if protocol.get("drop") else protocol["goals"]


def _cem(numbers: Numbers, keys: Entry) -> str:
    cem = numbers.study["tasks"][keys["task"]]["cem"]
    usual = {"solver": "cem", "cost": "goal"}
    plugins = (f", {key} {cem[key]}" for key, name in usual.items() if cem.get(key, name) != name)
    return "{samples} × {iterations}, top {elites}".format(**cem) + "".join(plugins)


def _findings(claim: Entry, protocol: str) -> list[Entry]:
    return [finding for finding in claim["findings"] if finding["protocol"] == protocol]


def verdict_of(claim: Entry, protocol: str) -> str:
    """A dash where a claim that was tested has no twin under this protocol."""
    if claim["findings"] and not _findings(claim, protocol):
        return DASH
    verdict = claim["verdicts"][protocol]
    return f"{verdict}, provisional" if claim["provisional"][protocol] else verdict


def _theirs(numbers: Numbers, keys: Entry) -> str:
    found = (f for f in _findings(keys["row"], "paper") if f["reference"] is not None)
    parts = (f"{f['part']} {number(f['reference'], SPECS[f['kind']])}".strip() for f in found)
    return PARTS.join(parts) or DASH


def _source_mark(numbers: Numbers, finding: Entry) -> str:
    """A dagger for a flagged model, and the scale if that is not the study's."""
    scale = numbers.scales[0] if finding["paper_scale"] else numbers
    variants = ("", finding["variant"])
    mark = max(scale.mark(task, variant=v) for task in finding["tasks"] for v in variants)
    return f"{mark} at the paper scale" if finding["paper_scale"] else mark


def _scale_of_claim(numbers: Numbers, keys: Entry) -> str:
    """For which of its two verdicts, or of their parts, a claim has the paper scale's evidence."""
    findings = keys["row"]["findings"]
    ways = {"paper": "its way", "strict": "strictly"}
    large = [f"{f['part']} {ways[f['protocol']]}".strip() for f in findings if f["paper_scale"]]
    return PARTS.join(large) or DASH


def _ours(numbers: Numbers, keys: Entry) -> str:
    parts = (
        f"{f['part']} {shown(f['ours'], SPECS[f['kind']])}{shown(f['train_seeds'], 'star')}".strip()
        + _source_mark(numbers, f)
        for f in _findings(keys["row"], keys["protocol"])
    )
    return PARTS.join(parts) or DASH


Words = dict[str, Callable[[Numbers, Entry], str | float | None]]
WORDS: Words = {
    **{f.__name__[1:]: f for f in (_changes, _controls, _rollout)},
    **{f.__name__[1:]: f for f in (_episodes, _goals, _cem, _theirs, _ours)},
    **{f.__name__[1:]: f for f in (_windows, _test, _printed, _scale_of_claim)},
    "model": model_label,
    "cost": lambda n, k: COST_LABELS[k["row"]["cost"]],
    "scale": lambda n, k: f"{n.scale} scale",
    "best_rule": lambda n, k: (n.control(k, "rule") or {}).get("value"),
    "mark": lambda n, k: n.mark(k["task"], k["method"], k["variant"]),
    "any_mark": lambda n, k: n.mark(k["task"]),
    "cases": lambda n, k: str(n.find("cells", k | {"method": k["row"]["method"]})["cases"]),
    "physics": lambda n, k: shift_label(n, k["task"], k["shift"]),
    "verdict": lambda n, k: verdict_of(k["row"], k["protocol"]),
}
