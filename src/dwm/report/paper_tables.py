"""Tables 1 to 5, in the paper's layout, each with the paper's values as a reference."""

from dwm.analysis import reference as paper
from dwm.analysis.numbers import Entry, Numbers
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import label
from dwm.report.formats import DASH, Table, interval, level, listing, number, ratio, success

PAIR = ("lewm", "dwm")
REFERENCE = "Paper (reference)"


def w_tasks(numbers: Numbers) -> list[str]:
    """The tasks with a world effect of their own making: the paper's three, and any plug-in."""
    return [task for task in numbers.tasks if task not in (*paper.FLAT_TASKS, "ball_in_cup")]


def sample_note(numbers: Numbers) -> str:
    windows = numbers.params["diagnostics"]["windows"]
    seeds = sorted(
        {len(numbers.study["tasks"][t]["seeds"]) for t in w_tasks(numbers) or numbers.tasks}
    )
    return (
        f"Up to {windows} held-out windows; mean over {listing(seeds, 'or')} training "
        f"seed{'s' * (seeds != [1])}. {numbers.scale_note}"
    )


def audit_note(numbers: Numbers) -> str:
    counts = {t: numbers.params["tasks"][t].get("audited_seeds") for t in w_tasks(numbers)}
    trained = {t: len(numbers.study["tasks"][t]["seeds"]) for t in counts}
    fewer = [f"{n} on {label(t)}" for t, n in counts.items() if n is not None and n < trained[t]]
    return f"Physical errors have fewer seeds: {listing(fewer)}. " * bool(fewer)


def table1(numbers: Numbers) -> Table:
    rows = []
    for task in w_tasks(numbers):
        lewm, dwm = (numbers.diagnostics(task, method) for method in PAIR)
        ours = [lewm.get("pred_variance"), dwm.get("pred_variance"), dwm.get("world_variance")]
        ours += [
            ratio(dwm.get(f"world_{m}"), dwm.get(f"pred_{m}"))
            for m in ("variance", "spread", "unit_variance")
        ]
        ours += [dwm.get("world_norm"), dwm.get("pred_norm")]
        rows.append([label(task) + numbers.mark(task), "Ours", *map(number, ours)])
        if task in paper.SENSITIVITY:
            rows.append(["", REFERENCE, *map(number, paper.SENSITIVITY[task]), *[DASH] * 3])
    columns = [
        "Task",
        "Source",
        "Pred var (LeWM)",
        "Pred var (DWM)",
        "World var (DWM)",
        "Var ratio",
    ]
    columns += ["Spread ratio", "Var ratio, unit vectors", "World norm", "Pred norm"]
    caption = (
        f"Response of each head to {numbers.params['diagnostics']['actions']} other current "
        "actions, "
        "with the history fixed. Ratios are world over pred. The world head's scale is free, "
        "so the "
        f"last three columns take it out or show it. {sample_note(numbers)}"
    )
    return Table("table1", "Table 1", caption, columns, rows, labels=2)


def _change(lewm: float | None, dwm: float | None) -> str:
    share = ratio(dwm, lewm)
    return number(None if share is None else share - 1, "+.0%")


HORIZONS = {"one_step": "One step", "rollout20": "Rollout@20"}


def table2(numbers: Numbers) -> Table:
    rows = []
    for task in w_tasks(numbers):
        facts = numbers.study["tasks"][task]
        metric, unit = (
            ("pose_error", f"error ({facts['unit']})")
            if facts["physical_error"]
            else ("mse", "latent MSE")
        )
        for name, title in HORIZONS.items():
            ours = [numbers.diagnostics(task, method).get(f"{name}_{metric}") for method in PAIR]
            theirs = paper.ERROR.get((task, name), (None, None))
            if shorter := numbers.diagnostics(task, numbers.methods[0]).get(f"{name}_chunks"):
                title = f"Rollout@{shorter:g}, the longest that is held out"
            numbers_ = [*map(number, ours), _change(*ours), *map(number, theirs), _change(*theirs)]
            rows.append([label(task) + numbers.mark(task), f"{title}, {unit}", *numbers_])
    columns = [
        "Task",
        "Metric",
        "LeWM",
        "DWM",
        "Change",
        "Paper: LeWM",
        "Paper: DWM",
        "Paper: change",
    ]
    caption = (
        "Prediction error, with the paper's as a reference. Each model has a latent space of its "
        f"own, so latent errors do not compare; the companion table's do. {audit_note(numbers)}"
        f"{sample_note(numbers)}"
    )
    return Table("table2", "Table 2", caption, columns, rows, labels=2)


def table2_companion(numbers: Numbers) -> Table:
    rows = []
    for task in w_tasks(numbers):
        for method in numbers.methods:
            d = numbers.diagnostics(task, method)
            values = [ratio(d[f"{name}_mse"], d[f"{name}_still_mse"]) for name in HORIZONS]
            values += [d.get(f"{name}_pose_{k}") for k in ("error", "floor") for name in HORIZONS]
            name = f"{label(task)} ({numbers.study['tasks'][task]['unit']})"
            rows.append([name, label(method) + numbers.mark(task, method), *map(number, values)])
    columns = [
        "Task",
        "Model",
        "One step / no change",
        "Rollout@20 / no change",
        "One step, physical",
    ]
    columns += ["Rollout@20, physical", "Floor, one step", "Floor, at 20"]
    caption = (
        "Latent MSE over that of predicting no change, and the distance from the true state to "
        "the pose that the encodings nearest to the prediction have. The floor is that distance "
        f"for the true frame's latent. {audit_note(numbers)}"
        f"Training episodes may be shorter than a 20-step rollout. {sample_note(numbers)}"
    )
    return Table("table2_companion", "Table 2, companion", caption, columns, rows, labels=2)


def controls_note(numbers: Numbers, task: str, protocol: str) -> str:
    cells = {control: numbers.cell(task, protocol, control) for control in SHOWN_CONTROLS}
    levels = [
        f"{name} {level(cell)}% (n = {cell['cases']})" for name, cell in cells.items() if cell
    ]
    return f"Controls: {', '.join(levels)}." if levels else f"{label(task)} was not run."


def _twin(name: str, title: str, protocol: str) -> tuple[str, str]:
    return (name, title) if protocol == "paper" else (f"{name}_strict", f"{title}, strict")


def table3(numbers: Numbers, protocol: str) -> Table:
    """Columns are labelled with the weights that their runs recorded."""
    task, runs = "pusht_w", list[tuple[Entry, Entry | None, str]]()
    for method, options in numbers.study["methods"].items():
        if method in PAIR:
            runs.append((options, numbers.cell(task, protocol, method), numbers.mark(task, method)))
    for name, variant in numbers.variants("ablation").items():
        cell = numbers.cell(task, protocol, variant["method"], experiment="ablation", variant=name)
        runs.append((variant["loss"], cell, numbers.mark(task, variant=name)))
    columns = [
        ((o.get("lambda_wc", 0), o.get("lambda_orth", 0)), cell, mark)
        for o, cell, mark in runs
        if cell
    ]
    columns.sort(key=lambda column: column[0])
    rows = [
        ["λ_orth", *(f"{weights[1]:g}" for weights, _, _ in columns)],
        ["CEM success, %", *(level(cell) + mark for _, cell, mark in columns)],
        [
            "95% interval",
            *(interval(cell, ".0f").partition(" ")[2] for _, cell, _ in columns),
        ],
        ["Distance left, px", *(number(cell["distance"]) for _, cell, _ in columns)],
        ["Training seeds", *(str(cell["train_seeds"]) for _, cell, _ in columns)],
    ]
    if protocol == "paper":
        rows.append(
            [f"{REFERENCE}, %", *(number(paper.ABLATION.get(w), ".1f") for w, _, _ in columns)]
        )
    caption = (
        f"Loss weights on PushT-W under the {protocol} protocol. "
        "(0, 0) is "
        "the main LeWM run, and DWM's own weights its main run. "
        f"{controls_note(numbers, task, protocol)} "
        f"{numbers.scale_note}"
    )
    header = ["λ_wc", *(f"{weights[0]:g}" for weights, _, _ in columns)]
    return Table(*_twin("table3", "Table 3", protocol), caption, header, rows)


def table4(numbers: Numbers, protocol: str) -> Table:
    task, rows = "ball_in_cup", []
    errors = dict(zip(PAIR, paper.ERROR[task, "horizon"], strict=True))
    players = numbers.papers_players() if protocol == "paper" else numbers.players
    for method in (*players, *SHOWN_CONTROLS):
        if cell := numbers.cell(task, protocol, method):
            d = numbers.diagnostics(task, method)
            error = d.get("horizon_mean_mse")
            row = [label(method) + numbers.mark(task, method), str(cell["cases"]), success(cell)]
            row += [number(error), number(ratio(error, d.get("horizon_mean_still_mse")))]
            if protocol == "paper":
                row += [number(paper.SUCCESS[task].get(method), ".1f"), number(errors.get(method))]
            rows.append(row)
    columns = ["Model", "n", "CEM success, %", "Rollout MSE", "MSE / no change"]
    columns += ["Paper: success, %", "Paper: MSE"] if protocol == "paper" else []
    seeds = len(numbers.study["tasks"].get(task, {}).get("seeds", ()))
    caption = (
        f"Ball-in-Cup under the {protocol} protocol, with 95% intervals; training seeds: "
        f"{seeds}. Each "
        "model plans with its own success head, and every case starts with the ball outside "
        "the cup. "
        f"The rollout runs for the planning horizon. {numbers.scale_note}"
    )
    return Table(*_twin("table4", "Table 4", protocol), caption, columns, rows)


def table5(numbers: Numbers) -> Table:
    rows = []
    for task in sorted(numbers.tasks, key=lambda t: [*paper.PHYSICS, t].index(t)):
        facts, data = numbers.study["tasks"][task], numbers.params["tasks"][task]["data"]
        recorded = "recording" in facts["component"]["options"]
        size = DASH if recorded else f"{data['episodes']} × {data['steps']}"
        rows.append(
            [
                label(task),
                facts["world_effect"],
                facts["physics"],
                paper.PHYSICS.get(task, DASH),
                size,
            ]
        )
    columns = ["Task", "World effect", "Physical setting", REFERENCE, "Episodes × steps"]
    return Table(
        "table5",
        "Table 5",
        f"The tasks, from the parameters of this run. {numbers.scale_note}",
        columns,
        rows,
        labels=4,
    )
