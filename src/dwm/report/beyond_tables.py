"""What goes past the paper: the methods' standings, their parts, new physics and adaptation."""

from dwm.analysis.adaptation import COSTLY
from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.reference import W_TASKS
from dwm.analysis.regimes import in_words
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label
from dwm.report.formats import Table, interval, level, number, one_seed, ratio, success
from dwm.report.study_tables import ONE_SEED, shift_label


def standings(numbers: Numbers) -> Table:
    tasks, others = [t for t in W_TASKS if t in numbers.tasks], ("lewm", "dwm")
    rows = [
        [
            label(e["method"]) + ", paper's planner" * (e["experiment"] == "planner"),
            *(level(e["tasks"].get(task)) + numbers.mark(task, e["method"]) for task in tasks),
            success(e["mean"]),
            *(interval(e["leads"].get(other), "+.1f") for other in others),
        ]
        for e in numbers.all("standings")
    ]
    columns = ["Method", *map(label, tasks), "Mean", *(f"Over {label(o)}" for o in others)]
    caption = (
        "Strict success in percent, and paired leads in points, with 95% intervals over cases and "
        "training seeds. The paper's planner is the CEM that LeWM and DWM have at this scale. "
        f"{numbers.scale_note}"
    )
    return Table("standings", "The W tasks", caption, columns, rows)


def parts(numbers: Numbers) -> Table:
    entries = numbers.all("parts")
    tasks = list(dict.fromkeys(task for e in entries for task in e["tasks"]))
    rows = [
        [
            f"{label(e['method'])}, {in_words(e['changes'])}{one_seed(e['train_seeds'])}",
            *(interval(e["tasks"].get(task), "+.1f") for task in tasks),
        ]
        for e in entries
    ]
    caption = (
        "The change in strict success, in points, when one part is taken out or swapped; paired "
        "by case and seed. A row with clutter is set against the whole method in that clutter. "
        f"{ONE_SEED} {numbers.scale_note}"
    )
    return Table("parts", "What each part is worth", caption, ["Change", *map(label, tasks)], rows)


def clutter(numbers: Numbers) -> Table:
    entries, rows = numbers.all("clutter"), []
    methods = [m for m in numbers.methods if any(m in e["methods"] for e in entries)]
    for e in entries:
        row = [f"{label(e['task'])}, {e['view']}"]
        for method in methods:
            own = e["methods"].get(method)
            mark = numbers.mark(e["task"], variant=own["variant"]) if own else ""
            kept = ratio(own["value"], own["clean"]) if own else None
            row += [level(own) + mark + one_seed(own and own["train_seeds"]), number(kept, ".0%")]
        rows.append([*row, interval(e["gain"], "+.1f")])
    columns = ["View", *(name for m in methods for name in (label(m), "Kept")), "DWM − LeWM"]
    caption = (
        "Strict success in percent of models that train and plan in clutter, and the share that "
        "this is of the same seeds' success with none. Only the last column tests DWM's idea, "
        f"since Compact was tuned for clutter and the others were not. {numbers.scale_note}"
    )
    return Table("clutter", "Through clutter", caption, columns, rows)


def shifts(numbers: Numbers) -> Table:
    rows = []
    for task, shift in dict.fromkeys((e["task"], e["shift"]) for e in numbers.all("recoveries")):
        cells = [
            numbers.cell(task, "strict", name, experiment="adapt", shift=shift)
            for name in (*numbers.players, *SHOWN_CONTROLS)
        ]
        before = {e["method"]: e["before"] for e in numbers.all("recoveries", task=task)}
        was = [
            f"{before[m]:.1f} to " if m in before else ""
            for m in (*numbers.players, *SHOWN_CONTROLS)
        ]
        name = f"{label(task)}{numbers.mark(task)}, {shift_label(numbers, task, shift, named=True)}"
        rows.append([name, *(start + level(cell) for start, cell in zip(was, cells, strict=True))])
    columns = ["Shift", *map(label, numbers.players), *map(str.capitalize, SHOWN_CONTROLS)]
    caption = (
        "Strict success in percent, from the training physics to the shifted ones, with no "
        f"adaptation. {numbers.scale_note}"
    )
    return Table("shifts", "New physics", caption, columns, rows)


def worst_change(numbers: Numbers, method: str, way: str) -> Entry:
    runs = (run for e in numbers.all("recoveries", method=method) for run in e["adapted"])
    return min((run["change"] for run in runs if run["way"] == way), key=lambda c: c["value"])


def won_back(numbers: Numbers) -> Table:
    entries = sorted(numbers.all("won_back"), key=lambda e: numbers.methods.index(e["method"]))
    amounts = sorted({(e["kind"], e["count"]) for e in entries})
    shares = {(e["method"], e["way"], e["kind"], e["count"]): e["share"] for e in entries}
    leads = {(e["method"], e["way"]): e["gain"] for e in numbers.all("adapted_leads")}
    seeds = {e["method"]: e["train_seeds"] for e in numbers.all("recoveries")}
    rows = [
        [
            f"{label(method)}, {way}",
            f"{count} × {seeds[method]}",
            *(number(shares.get((method, way, *amount)), "z.0f") for amount in amounts),
            interval(worst_change(numbers, method, way), "+z.1f", "+z.0f"),
            interval(leads.get((method, way)), "+.1f", "+z.0f"),
        ]
        for method, way, count in dict.fromkeys(
            (e["method"], e["way"], e["shifts"]) for e in entries
        )
    ]
    columns = ["Model", "Shifts × seeds", *(f"{count} {kind}" for kind, count in amounts)]
    caption = (
        "The percentage of its lost success that a model wins back, as a mean over the shifts that "
        f"cost it {COSTLY:g} points or more; rows with other shifts do not compare. Then, in "
        "points and over all shifts and amounts: the worst change in success, with an interval "
        "that allows for their number, and success less LeWM's on the seeds that both have. Each "
        f"seed has its own draw of experience. {numbers.scale_note}"
    )
    return Table("adaptation", "Adaptation", caption, [*columns, "Worst", "Over LeWM"], rows)


def choices(numbers: Numbers) -> Table:
    runs = [(e, r) for e in numbers.all("recoveries") for r in e["adapted"] if r["chose"]]
    amounts = list(dict.fromkeys(f"{r['count']} {r['kind']}" for _, r in runs))
    rows: dict[tuple[str, str], list[str]] = {}
    for e, r in runs:
        shift = f"{label(e['task'])}, {shift_label(numbers, e['task'], e['shift'], named=True)}"
        chosen = "/".join(dict.fromkeys(r["chose"]))
        cell = f"{number(r['change']['value'], '+z.0f')} {chosen}"
        rows.setdefault((shift, label(e["method"])), []).append(cell)
    caption = (
        "The change in strict success, in points, and the methods that the seeds chose on held-out "
        f"experience. {numbers.scale_note}"
    )
    columns, body = ["Shift", "Model", *amounts], [[*key, *row] for key, row in rows.items()]
    return Table("choices", "What adaptation chose", caption, columns, body, labels=2)
