"""Whether the tests need a model, and the models' success where a reflex or a camera fails."""

from statistics import fmean

from dwm.analysis import validity as rules
from dwm.analysis.health import CAMERA_FAULTS
from dwm.analysis.numbers import Numbers
from dwm.analysis.success import POOLED
from dwm.core.controls import REFLEXES
from dwm.core.names import PROTOCOLS, label
from dwm.report.formats import DASH, Table, level, listing, number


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


def camera(numbers: Numbers) -> Table:
    rows = []
    for task in numbers.tasks:
        for method in numbers.methods:
            records = numbers.all("health", task=task, method=method, variant="")
            if seen := [record["camera"] for record in records if record.get("camera")]:
                clean, *faulty = (fmean(s[key] for s in seen) for key in ("clean", *CAMERA_FAULTS))
                kept = number(min(faulty) / clean if clean else None, ".0%")
                sizes = f"{seen[0]['cases']} × {len(seen)}"
                levels = (f"{value:.1f}" for value in (clean, *faulty))
                rows.append([label(task), label(method), sizes, *levels, kept])
    columns = ["Task", "Model", "Cases × seeds", "Clean", "Noise", "Dimmer", "Least kept"]
    caption = (
        "Success in percent on the first of the strict cases, with pixel noise of σ = 2 or with "
        f"frames 5% dimmer. The goal image has the fault too. {numbers.scale_note}"
    )
    return Table("camera", "Through a faulty camera", caption, columns, rows, labels=2)
