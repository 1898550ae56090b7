"""Whether the tests need a model, and the models' success where a reflex or a camera fails."""

from statistics import fmean
from typing import Any

from dwm.analysis import validity as rules
from dwm.analysis.health import CAMERA_FAULTS
from dwm.analysis.numbers import Numbers
from dwm.analysis.success import POOLED
from dwm.core.controls import REFLEXES
from dwm.core.names import PROTOCOLS, label
from dwm.report.formats import DASH, Table, level, listing, number, ratio
from dwm.report.study_tables import model_label


def validity(numbers: Numbers) -> Table:
    rows = [
        [
            label(v["task"]) + ", new gravities" * bool(v["shift"]),
            protocol,
            *(level(v, key) for key in ("simulator", "blind")),
            f"{level(v, 'rule')} ({v['best_rule']})",
            *(level(v, key) for key in ("unused_reflex", "lewm")),
            listing(v["failures"]) or DASH,
        ]
        for protocol in reversed(PROTOCOLS)
        for v in numbers.all("validity", protocol=protocol)
        if v["shift"] in ("", POOLED)
    ]
    columns = ["Task", "Protocol", "Simulator", "Blind", "Best rule", "Other reflex", "LeWM"]
    caption = f"Success in percent. {rules.RULE} {numbers.scale_note}"
    title = "Which tests need a model"
    return Table("validity", title, caption, [*columns, "Fails on"], rows, labels=2)


def reflexes(numbers: Numbers) -> Table:
    rows = []
    for task in numbers.tasks:
        if reflex := numbers.cell(task, "strict", "reflex"):
            rules = (level(numbers.cell(task, "strict", name)) for name in REFLEXES)
            models = (numbers.cell(task, "strict", player) for player in numbers.players)
            left = f"{reflex['reflex_fails_cases']} of {reflex['cases']}"
            rows.append([label(task), *rules, left, *(level(c, "reflex_fails") for c in models)])
    names = [name.removeprefix("reflex_").replace("_", " ").capitalize() for name in REFLEXES]
    columns = ["Task", *names, "Reflex fails", *map(label, numbers.players)]
    caption = (
        "Strict success in percent of each reflex, and of each model on the cases that the plain "
        "reflex fails. A reflex that filtered a task's cases solves none of them. "
        f"{numbers.scale_note}"
    )
    return Table("reflexes", "Where the reflex fails", caption, columns, rows)


def kept_through(numbers: Numbers, task: str, method: str, variant: str = "") -> dict[str, Any]:
    """Clean success, and the share of it that is left under each fault, over the seeds with it."""
    records = numbers.all("health", task=task, method=method, variant=variant)
    if not (seen := [record["camera"] for record in records if record.get("camera")]):
        return {}
    kept = {}
    for fault in CAMERA_FAULTS:
        tried = [s for s in seen if s.get(fault) is not None]
        kept[fault] = ratio(*(sum(s[key] for s in tried) for key in (fault, "clean")))
    sizes = f"{seen[0]['cases']} × {len(seen)}"
    return {"sizes": sizes, "clean": fmean(s["clean"] for s in seen), "kept": kept}


def camera(numbers: Numbers) -> Table:
    runs = [(task, method, "") for task in numbers.tasks for method in numbers.methods]
    runs += [(v["task"], v["method"], name) for name, v in numbers.variants("camera").items()]
    rows = [
        [
            *(label(run[0]), model_label(numbers, *run[1:]), found["sizes"], level(found, "clean")),
            *(number(share, ".0%") for share in found["kept"].values()),
        ]
        for run in runs
        if (found := kept_through(numbers, *run))
    ]
    columns = ["Task", "Model", "Cases × seeds", "Clean", *CAMERA_FAULTS.values()]
    caption = (
        "Success in percent on the first of the strict cases, and the share of it that is kept: "
        "with pixel noise of σ = 2; with frames 5% dimmer; with 224² frames that are resized; and "
        "with those frames also moved, blurred, tinted and saved as JPEG. The last two have the "
        f"first seed alone. The goal image has the fault too. {numbers.scale_note}"
    )
    return Table("camera", "Through a faulty camera", caption, columns, rows, labels=2)
