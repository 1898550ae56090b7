"""The tables that the paper does not have: controls, tests, diagnostics, health and the search."""

from itertools import product

from dwm.analysis import health
from dwm.analysis import reference as paper
from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.regimes import changes_of, in_words
from dwm.analysis.success import POOLED
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import PROTOCOLS, label
from dwm.core.share import has_share, share_in_words
from dwm.report.formats import (
    DASH,
    Table,
    interval,
    level,
    number,
    one_seed,
    p_value,
    ratio,
    success,
)
from dwm.report.paper_tables import REFERENCE, sample_note, w_tasks

ONE_SEED = "* rests on one training seed."


def _option(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    return f"({', '.join(number(v) if isinstance(v, int | float) else _option(v) for v in value)})"


def shift_label(numbers: Numbers, task: str, shift: str, named: bool = False) -> str:
    if shift in ("", POOLED):
        return shift or "training"
    changes = numbers.params["tasks"][task]["shifts"][shift]
    return ", ".join(f"{key} " * named + _option(value) for key, value in changes.items())


def planning(numbers: Numbers, protocol: str) -> Table:
    rows, single = [], False
    for task in numbers.tasks:
        models = {m: cell for m in numbers.players if (cell := numbers.cell(task, protocol, m))}
        if first := next(iter(models.values()), None):
            row = [label(task) + one_seed(first["train_seeds"]), str(first["cases"])]
            row += [success(models.get(m)) + numbers.mark(task, m) for m in numbers.players]
            rows.append([*row, *(level(numbers.cell(task, protocol, c)) for c in SHOWN_CONTROLS)])
            single |= first["train_seeds"] == 1
    columns = ["Task", "Cases", *map(label, numbers.players), *map(str.capitalize, SHOWN_CONTROLS)]
    caption = (
        "Success in percent, with 95% intervals over cases"
        f"{' and training seeds' * (len(numbers.params['study']['seeds']) > 1)}. The blind and "
        f"simulator controls run on the first of the cases. "
        f"{f'{ONE_SEED} ' * single}{numbers.scale_note}"
    )
    return Table(f"planning_{protocol}", f"Planning, {protocol} protocol", caption, columns, rows)


def idle_fails(numbers: Numbers) -> Table:
    rows = []
    for task in numbers.tasks:
        cells = [numbers.cell(task, "paper", player) for player in numbers.players]
        if first := next(filter(None, cells), None):
            counts = (str(first[key]) for key in ("cases", "idle_fails_cases"))
            rows.append([label(task), *counts, *(level(cell, "idle_fails") for cell in cells)])
    columns = ["Task", "Cases", "That idling fails", *map(label, numbers.players)]
    caption = (
        "Success in percent under the paper protocol, on the cases that the null action does not "
        f"solve, over all training and planner seeds. {numbers.scale_note}"
    )
    return Table("idle_fails", "Where idling fails", caption, columns, rows)


def distances(numbers: Numbers) -> Table:
    players, rows = [*numbers.players, *SHOWN_CONTROLS], []
    for task in numbers.tasks:
        if any(cells := [numbers.cell(task, "strict", player) for player in players]):
            name = f"{label(task)} ({numbers.study['tasks'][task]['unit']})"
            rows.append([name, *(number((cell or {}).get("distance")) for cell in cells)])
    columns = ["Task", *map(label, numbers.players), *map(str.capitalize, SHOWN_CONTROLS)]
    caption = f"The mean distance from the goal at the strict deadline. {numbers.scale_note}"
    return Table("distances", "Distance left", caption, columns, rows)


def with_pusher(numbers: Numbers) -> Table:
    players, rows = [*numbers.players, *SHOWN_CONTROLS], []
    for task, protocol in product(numbers.tasks, PROTOCOLS):
        cells = [numbers.cell(task, protocol, player) or {} for player in players]
        if any("with_pusher" in cell for cell in cells):
            rows.append([label(task), protocol, "the T alone", *map(level, cells)])
            rows.append(["", "", "and the pusher", *(level(c.get("with_pusher")) for c in cells)])
    columns = ["Task", "Protocol", "Judged on", *map(label, numbers.players)]
    columns += map(str.capitalize, SHOWN_CONTROLS)
    caption = (
        "Success in percent of the same episodes, at their last step. LeWM's own rule counts the "
        "pusher's offset and the T's as one distance. The simulator control minimises the T's "
        f"alone. {numbers.scale_note}"
    )
    return Table("with_pusher", "PushT with the pusher counted", caption, columns, rows, labels=3)


def tests(numbers: Numbers, protocol: str) -> Table:
    rows, several = [], len(numbers.players) > 2
    compared = numbers.all("comparisons", protocol=protocol)
    for c in sorted(compared, key=lambda c: numbers.players.index(c["method"])):
        where = [label(c["task"]), shift_label(numbers, c["task"], c["shift"]) * bool(c["shift"])]
        name = " ".join(filter(None, [*where, label(c["method"]) * several]))
        rows.append(
            [
                name + one_seed(c["train_seeds"]) + numbers.mark(c["task"]),
                "{} : {} of {}".format(*c["successes"], c["cases"]),
                number(c["z"], "+.2f"),
                *map(p_value, (c["z_p"], c["z_p_holm"])),
                interval(c["gain"], "+.1f"),
                p_value(c["gain_p_holm"]),
                interval(c["distance"], "+.2g"),
            ]
        )
    columns = [
        "Task",
        "Successes",
        "z",
        "p",
        "Holm p",
        "Gain, points",
        "Holm p",
        "Change in distance",
    ]
    caption = (
        f"Against LeWM under the {protocol} protocol; LeWM's successes stand second. The z-test "
        "counts "
        "the first training and planner seed only, and takes its cases as independent. "
        "The gain and the change in distance are paired, "
        f"over all cases and seeds. Holm's family is one method's rows. "
        f"{ONE_SEED} {numbers.scale_note}"
    )
    return Table(f"tests_{protocol}", f"Tests, {protocol} protocol", caption, columns, rows)


def zero_action(numbers: Numbers) -> Table:
    rows = []
    for name, variant in numbers.variants("zero_action").items():
        task, method = variant["task"], variant["method"]
        for share, which in (
            (0, {}),
            (variant["zero_action"], {"experiment": "zero_action", "variant": name}),
        ):
            cells = [numbers.cell(task, protocol, method, **which) for protocol in PROTOCOLS]
            theirs = {0: paper.SUCCESS["pusht_w"]["lewm"], 0.3: paper.ZERO_ACTION_SUCCESS}.get(
                share
            )
            model = (
                f"{label(method)} on "
                f"{label(task)}{numbers.mark(task, method, which.get('variant', ''))}"
            )
            rows.append(
                [
                    model,
                    f"{share:.0%}",
                    str(max((cell["train_seeds"] for cell in cells if cell), default=DASH)),
                    *map(success, cells),
                    number(theirs if (task, method) == ("pusht_w", "lewm") else None, ".1f"),
                ]
            )
    columns = [
        "Model",
        "Idle windows",
        "Seeds",
        "Paper protocol, %",
        "Strict protocol, %",
        f"{REFERENCE}, %",
    ]
    caption = f"Idle windows in place of others, at the same budget. {numbers.scale_note}"
    return Table("zero_action", "Zero-action mix", caption, columns, rows)


def stability(numbers: Numbers) -> Table:
    keys = ("cosine", "shuffled_cosine", "centred_cosine", "effect_mse", "shuffled_effect_mse")
    rows = [
        [
            f"{label(d['task'])} {shift_label(numbers, d['task'], d['shift'])}",
            label(d["method"]) + numbers.mark(d["task"], d["method"]),
            *(number(d[key], ".4f") for key in keys),
        ]
        for d in numbers.all("diagnostics")
        if d["shift"]
    ]
    if rows:
        rows.append(
            [
                f"{REFERENCE}, pooled",
                "DWM",
                *(number(paper.OOD_STABILITY.get(k), ".4f") for k in keys),
            ]
        )
    columns = ["Physics", "Model", "Cosine", "Shuffled", "Centred", "Effect MSE", "Shuffled"]
    caption = (
        "z_action under new physics against z_action under the training physics, from the same "
        "state "
        f"and actions. Shuffled pairs show what an offset alone would score. {sample_note(numbers)}"
    )
    return Table("stability", "Stability of z_action", caption, columns, rows, labels=2)


def null_future(numbers: Numbers) -> Table:
    rows = []
    for task in w_tasks(numbers):
        for method in numbers.methods:
            d = numbers.diagnostics(task, method)
            values = [
                ratio(d.get(f"null_{k}_mse"), d.get("null_still_mse"))
                for k in ("world", "world_mapped", "still_mapped", "pred")
            ]
            rows.append(
                [label(task), label(method) + numbers.mark(task, method), *map(number, values)]
            )
    columns = [
        "Task",
        "Model",
        "z_world",
        "z_world, linear map",
        "No change, linear map",
        "Pred head, null action",
    ]
    caption = (
        "MSE to the encoded frame that the simulator reaches under the null action, over that of "
        f"predicting no change. Linear maps are fitted on training windows. {sample_note(numbers)}"
    )
    return Table("null_future", "The null-action future", caption, columns, rows, labels=2)


def world_share(numbers: Numbers) -> Table:
    rows = [
        [
            label(task),
            label(method) + numbers.mark(task, method),
            share_in_words(d).partition(" (")[0],
            number(d.get("true_world_share"), ".1%"),
        ]
        for task in numbers.tasks
        for method in numbers.methods
        if has_share(d := numbers.diagnostics(task, method))
    ]
    caption = (
        "The squared change of the latent under the null action, over that plus the squared change "
        "that the action adds. Intervals allow for the episodes and for the model's error. The "
        "simulator's is measured in the same model's latents. Held-out windows, and the first "
        f"training seed. {numbers.scale_note}"
    )
    columns = ["Task", "Model", "As predicted", "In the simulator"]
    return Table("world_share", "The world's share of the motion", caption, columns, rows, labels=2)


def model_label(numbers: Numbers, method: str, variant: str) -> str:
    """A variant is told by how it differs from its method's main run."""
    if not variant:
        return label(method)
    planned, main = numbers.params["variants"][variant], numbers.study["methods"].get(method, {})
    loss = {key: value for key, value in planned["loss"].items() if main.get(key) != value}
    idle = f"{planned['zero_action']:.0%} idle windows" * bool(planned["zero_action"])
    words = list(filter(None, [in_words(changes_of(planned)), loss_label(loss), idle]))
    return ", ".join([label(method), *(words or [planned["experiment"]])])


def health_table(numbers: Numbers) -> Table:
    rows = [
        [
            label(r["task"]),
            f"{model_label(numbers, r['method'], r['variant'])}, seed {r['train_seed']}",
            ", ".join(f"{name} {number(value, '.3f')}" for name, value in r["r2"].items()),
            f"{r['effective_rank']:.1f} of {r['latent_size']}",
            number(r["rollout_ratio"], ".3f"),
            r["flag"] or DASH,
        ]
        for r in numbers.all("health")
    ]
    columns = [
        "Task",
        "Model",
        "Held-out probe R²",
        "Effective rank",
        "Rollout / no change",
        "Flag",
    ]
    return Table(
        "health",
        "Health of every model",
        f"{health.RULE} {numbers.scale_note}",
        columns,
        rows,
        labels=3,
    )


def search_runs(numbers: Numbers) -> list[Entry]:
    """Each search run with its cells, and whether it is its method's best on the tuning cases."""
    runs: list[Entry] = []
    for name, variant in numbers.variants("search").items():
        which = {"experiment": "search", "variant": name}
        cells = {
            s: numbers.cell(variant["task"], "strict", variant["method"], split=s, **which)
            for s in ("tuning", "validation")
        }
        runs.append(variant | cells | {"name": name})
    for run in runs:
        rivals = [r for r in runs if (r["task"], r["method"]) == (run["task"], run["method"])]
        run["picked"] = run is max(
            rivals, key=lambda r: (r["tuning"]["value"], -r["tuning"]["distance"])
        )
    return runs


def loss_label(loss: Entry) -> str:
    symbols = {
        "lambda_sig": "λ_sig",
        "lambda_wc": "λ_wc",
        "lambda_orth": "λ_orth",
        "temperature": "τ",
        "sigreg": "λ_sig",
        "frames_ahead": "frames ahead",
    }
    return ", ".join(f"{symbols.get(k, k)} {v}" for k, v in loss.items() if k != "directions")


def search(numbers: Numbers) -> Table:
    rows = [
        [
            f"{label(r['method'])} on "
            f"{label(r['task'])}{numbers.mark(r['task'], variant=r['name'])}",
            loss_label(r["loss"]),
            level(r["tuning"]),
            "yes" if r["picked"] else "",
            success(r["validation"]),
        ]
        for r in search_runs(numbers)
    ]
    columns = ["Model", "Loss", "Tuning cases, %", "Picked", "Evaluation cases, %"]
    caption = (
        "Each method's search over its loss settings: strict protocol, one training seed. "
        "The pick "
        f"is made on the tuning cases, and changes no default. {numbers.scale_note}"
    )
    return Table("search", "Loss search", caption, columns, rows, labels=2)


def protocols(numbers: Numbers) -> Table:
    rows = []
    for task in (task for task in numbers.tasks if numbers.all("cells", task=task)):
        for name in PROTOCOLS:
            p, facts = numbers.params["tasks"][task][name], numbers.study["tasks"][task]
            cem = "{samples} × {iterations}, top {elites}".format(**facts["cem"])
            cem += "".join(
                f", {k} {facts['cem'][k]}" for k in ("solver", "cost") if k in facts["cem"]
            )
            sizes = (
                p["offset"],
                p["budget"],
                f"{p['tolerance']:g} {facts['unit']}",
                f"{p['cases']} × {p['planner_seeds']}",
                (numbers.cell(task, name, "simulator") or {"cases": DASH})["cases"],
                cem,
            )
            rows.append(
                [
                    label(task),
                    name,
                    p["goals"] + ", filtered" * ("drop" in p),
                    p["judged"].replace("_", " "),
                    *map(str, sizes),
                ]
            )
    columns = [
        "Task",
        "Protocol",
        "Goals",
        "Judged at",
        "Offset",
        "Budget",
        "Tolerance",
        "Cases × seeds",
        "Simulator cases",
        "CEM",
    ]
    caption = (
        "Offsets and budgets are in simulator steps; seeds are the planner's. Filtered goals are "
        f"those that some reflexes fail. {numbers.scale_note}"
    )
    return Table("protocols", "Protocols", caption, columns, rows, labels=4)
