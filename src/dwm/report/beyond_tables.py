"""What goes past the paper: the methods' standings, their parts, new physics and adaptation."""

from dwm.analysis.adaptation import COSTLY
from dwm.analysis.numbers import Numbers
from dwm.analysis.reference import W_TASKS
from dwm.analysis.regimes import in_words
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label
from dwm.report.formats import Table, interval, level, number, one_seed, success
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
            *(number(e["tasks"].get(task, {}).get("value"), "+.1f") for task in tasks),
            interval(e["mean"], "+.1f"),
        ]
        for e in entries
    ]
    caption = (
        "The change in strict success, in points, when one part is taken out or swapped; paired "
        f"by case and seed. {ONE_SEED} {numbers.scale_note}"
    )
    return Table(
        "parts", "What each part is worth", caption, ["Change", *map(label, tasks), "Mean"], rows
    )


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
        "Strict success in percent of the first training seed, from the training physics to the "
        f"shifted ones, with no adaptation. {numbers.scale_note}"
    )
    return Table("shifts", "New physics", caption, columns, rows)


def won_back(numbers: Numbers) -> Table:
    entries = sorted(numbers.all("won_back"), key=lambda e: numbers.methods.index(e["method"]))
    amounts = sorted({(e["kind"], e["count"]) for e in entries})
    shares = {(e["method"], e["way"], e["kind"], e["count"]): e["share"] for e in entries}
    leads = {(e["method"], e["way"]): e["gain"] for e in numbers.all("adapted_leads")}
    rows = [
        [
            f"{label(method)}, {way}",
            str(count),
            *(number(shares.get((method, way, *amount)), "z.0f") for amount in amounts),
            interval(leads.get((method, way)), "+.1f"),
        ]
        for method, way, count in dict.fromkeys(
            (e["method"], e["way"], e["shifts"]) for e in entries
        )
    ]
    columns = [
        "Model and way",
        "Shifts",
        *(f"{count} {kind}" for kind, count in amounts),
        "Over LeWM",
    ]
    caption = (
        "The percentage of its lost success that a model wins back, as a mean over the shifts that "
        f"cost it {COSTLY:g} points or more; rows with other shifts do not compare. The last "
        "column is its success less LeWM's by the "
        "same way, or by tuning where LeWM has none, in points, over all shifts and amounts. One "
        f"training seed, and one draw of experience. {numbers.scale_note}"
    )
    return Table("adaptation", "Adaptation", caption, columns, rows)
