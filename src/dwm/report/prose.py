"""The sentences that state what the study found of the paper. Each is computed from the numbers."""

from collections import Counter

from dwm.analysis import reference as paper
from dwm.analysis import validity as rules
from dwm.analysis.health import HOLDS_R2
from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.verdicts import CONTRADICTED, SUPPORTED
from dwm.core.names import PROTOCOLS, label
from dwm.report.formats import interval, level, listing, number, ratio
from dwm.report.ledger import PROVISIONAL, final_verdict
from dwm.report.paper_tables import w_tasks
from dwm.report.study_tables import search_runs

NEEDS_NO_MODEL = 50  # percent, by idling or by random actions
SMALL = 0.25  # of the prediction's norm


def _findings(numbers: Numbers, key: str, protocol: str) -> list[Entry]:
    (claim,) = numbers.all("claims", key=key)
    return [finding for finding in claim["findings"] if finding["protocol"] == protocol]


def answer(numbers: Numbers) -> str:
    if not (found := _findings(numbers, "mean", "strict")):
        return "This run cannot say whether DWM helps."
    answers = {
        SUPPORTED: "DWM plans better than LeWM here.",
        CONTRADICTED: "DWM plans worse than LeWM here.",
    }
    return answers.get(found[0]["verdict"], "We find no clear gain from DWM at this scale.")


def main_result(numbers: Numbers) -> str:
    found = [f for protocol in PROTOCOLS for f in _findings(numbers, "mean", protocol)]
    if len(found) < len(PROTOCOLS):
        return "The paper's mean gain needs both methods on all three W tasks."
    theirs, ours = found[0]["reference"], [interval(f["ours"], "+.1f") for f in found]
    return (
        f"The paper reports {theirs:.1f} more points of planning success than LeWM on its three W "
        f"tasks, in which the world moves by itself. We measure {ours[0]} under its protocol, and "
        f"{ours[1]} under a strict one that doing nothing cannot pass."
    )


def by_task(numbers: Numbers) -> str:
    gains = [
        f"{interval(c['gain'], '+.1f')} on {label(task)}"
        for task in w_tasks(numbers)
        if (c := numbers.comparison(task, "strict", "dwm"))
    ]
    if not gains:
        return ""
    family = numbers.all("comparisons", protocol="strict", method="dwm")
    sure = sum(c["gain_p_holm"] < 0.05 for c in family)
    return (
        f"Under the strict protocol DWM − LeWM is {listing(gains)}. After Holm's correction, "
        f"{sure or 'none'} of DWM's {len(family)} strict comparisons with LeWM "
        f"{'differ' if sure > 1 else 'differs'} from 0."
    )


def tally(numbers: Numbers) -> str:
    claims = numbers.all("claims")
    found = Counter(final_verdict(claim).removesuffix(PROVISIONAL) for claim in claims)
    counts = [f"{count} {'is' if count == 1 else 'are'} {v}" for v, count in found.most_common()]
    return (
        f"We test {len(claims)} claims of the paper. By the strict verdict, or the only one that a "
        f"claim has, {listing(counts)}."
    )


def baselines(numbers: Numbers) -> str:
    cells = {t: cell for t in paper.W_TASKS if (cell := numbers.cell(t, "paper", "lewm"))}
    missed = [t for t, c in cells.items() if not c["low"] <= paper.SUCCESS[t]["lewm"] <= c["high"]]
    pairs = [
        f"{level(c)}% on {label(t)} (the paper: {paper.SUCCESS[t]['lewm']:g})"
        for t, c in cells.items()
    ]
    if not missed:
        return f"LeWM scores {listing(pairs)}, each within our interval." * bool(cells)
    where = "" if len(missed) == len(cells) else f" on {listing(list(map(label, missed)))}"
    text = f"The paper's baseline numbers are not reproduced{where}: LeWM scores {listing(pairs)}."
    controls = {
        "tworoom_w": ("idle", "the drift carries the agent to the goal, so idling scores"),
        "reacher_w": (
            "random",
            "a pass within the tolerance at any step counts, so random actions score",
        ),
        "pusht_w": ("simulator", "our CEM on the true simulator scores only"),
    }
    for task in missed:
        control, reason = controls[task]
        cell, theirs = numbers.cell(task, "paper", control), paper.SUCCESS[task]["lewm"]
        if cell and (cell["value"] < 90 if control == "simulator" else cell["value"] > theirs):
            text += f" On {label(task)} {reason} {level(cell)}%."
            text += " That is more than the paper's LeWM." * (control != "simulator")
    return (
        f"{text} The paper has no code and reports no such controls, so we cannot tell how its "
        "tasks, data or models differ from ours beyond the differences that the appendix lists."
    )


def no_model(numbers: Numbers) -> str:
    passed = [
        f"{who} {level(cell)}% of {label(task)}'s cases"
        for task in numbers.tasks
        for control, who in (("idle", "doing nothing solves"), ("random", "random actions solve"))
        if (cell := numbers.cell(task, "paper", control)) and cell["value"] >= NEEDS_NO_MODEL
        if control == "idle"
        or (numbers.cell(task, "paper", "idle") or cell)["value"] < NEEDS_NO_MODEL
    ]
    if not passed:
        return ""
    passed.sort()
    return (
        f"Under the paper's protocol {listing(passed)}. Such a test says little of a world model: "
        "report controls that have no model, and drop the cases that they solve."
    )


def _invalid(test: Entry) -> str:
    bars = {
        "simulator": f"the simulator must solve {rules.SOLVABLE:g}%",
        "blind": f"the blind one must solve {rules.BLIND_GAP:g} points less than the true one",
        "reflex": f"no reflex may solve over {rules.MOST_REFLEX:g}%",
        "LeWM": f"LeWM must lead every rule by {rules.MODEL_GAP:g} points",
    }
    return (
        f"On {label(test['task'])} the true simulator solves {level(test, 'simulator')}%, the "
        f"blind one {level(test, 'blind')}% and the best rule with no model "
        f"{level(test, 'rule')}%. As {listing([bars[name] for name in test['failures']])}, "
        "claims that rest on that test count as untestable here."
    )


def shortcuts(numbers: Numbers) -> str:
    """Whether the strict tests need the physics, and where a reflex does better than LeWM."""
    tests = numbers.all("validity", protocol="strict", shift="")
    valid = [label(v["task"]) for v in tests if not v["failures"]]
    said = [
        f"The strict tests of {listing(valid)} need a world model: the true simulator passes them, "
        "and neither a reflex nor a simulator that is blind to the world effect does."
    ] * bool(valid)
    said += [_invalid(v) for v in tests if v["failures"]]
    beaten = []
    for task in numbers.tasks:
        reflex, lewm = (numbers.cell(task, "strict", name) for name in ("reflex", "lewm"))
        if reflex and lewm and reflex["value"] > lewm["value"]:
            text = f"{label(task)}, by {level(reflex)}% to {level(lewm)}%"
            if count := lewm["reflex_fails_cases"]:
                rest = level(lewm, "reflex_fails")
                text += f" (of the {count} cases that it fails, LeWM solves {rest}%)"
            beaten.append(text)
    said += [f"A reflex with no model beats LeWM on {listing(beaten)}."] * bool(beaten)
    return " ".join(said)


def new_gravities(numbers: Numbers) -> str:
    task, text = paper.OOD_TASK, ""
    main = numbers.cell(task, "strict", "lewm")
    cells = numbers.all("cells", task=task, experiment="ood", protocol="strict", method="lewm")
    if main and cells:
        rates = [cell["value"] for cell in cells]
        text = (
            f"LeWM's strict success is {level(main)}% at the training gravity, and from "
            f"{min(rates):.1f}% to {max(rates):.1f}% at the new ones."
        )
        text += " So these shifts are too mild to test much." * (main["value"] - min(rates) < 10)
    for f in _findings(numbers, "ood", "strict"):
        text += f" On the two of the paper's §5.4, DWM − LeWM is {interval(f['ours'], '+.1f')}."
    return text


def ablation(numbers: Numbers) -> str:
    gains = [
        f"{interval(f['ours'], '+.1f')} {f['part']}"
        for f in _findings(numbers, "both_losses", "strict")
    ]
    return f"Under the strict protocol, DWM's gain is {listing(gains)}." * bool(gains)


def curves(numbers: Numbers) -> str:
    ends = {
        (c["task"], c["method"]): c["terms"].get("pred", [0])[-1] for c in numbers.all("curves")
    }
    ratios = [
        f"{number(ratio(ends[task, 'dwm'], ends[task, 'lewm']), '.2g')} on {label(task)}"
        for task in w_tasks(numbers)
        if {(task, "dwm"), (task, "lewm")} <= ends.keys()
    ]
    return f"DWM's prediction loss ends at this multiple of LeWM's: {listing(ratios)}." * bool(
        ratios
    )


def null_future(numbers: Numbers) -> str:
    found = {
        t: d for t in w_tasks(numbers) if "null_world_mse" in (d := numbers.diagnostics(t, "dwm"))
    }
    if not found:
        return ""
    world, pred = (
        [ratio(d[f"null_{head}_mse"], d["null_still_mse"]) or 0 for d in found.values()]
        for head in ("world", "pred")
    )
    named = [f"{error:.3g} on {label(task)}" for task, error in zip(found, world, strict=True)]
    text = (
        "Against the true null-action future, and over the error of predicting no change, "
        f"z_world's error is {listing(named)}; "
        f"that of the pred head at the null action is {listing([f'{r:.3g}' for r in pred])}."
    )
    if (size := max(ratio(d["world_norm"], d["pred_norm"]) or 0 for d in found.values())) < SMALL:
        text += (
            f" z_world stays near the origin: its norm is at most {size:.0%} of the prediction's."
        )
    better = all(p < w for p, w in zip(pred, world, strict=True))
    return (
        text + " To learn what the world does alone, give the pred head the null action." * better
    )


def later_is_easier(numbers: Numbers) -> str:
    """Why an error can be lower after twenty steps than after one."""
    found = {t: numbers.diagnostics(t, "lewm") for t in w_tasks(numbers)}
    odd = [
        t
        for t, d in found.items()
        if d.get("rollout20_pose_error", 0) < d.get("one_step_pose_error", 0)
    ]
    if not odd:
        return ""
    return (
        f"On {listing(list(map(label, odd)))}, LeWM's physical error is lower after twenty steps "
        "than after one. The two are not taken at the same states: one-step windows come from "
        "early in an episode, and the twentieth step from its end. Where an arm comes to hang, or "
        "an agent to lie along a wall, late states are fewer and depend on the last actions, which "
        "the model is given, and not on the start."
    )


def searched(numbers: Numbers) -> str:
    """How far the comparison depends on the loss settings."""
    parts = []
    for run in (r for r in search_runs(numbers) if r["picked"]):
        if main := numbers.cell(run["task"], "strict", run["method"]):
            parts.append(
                f"{label(run['method'])} on {label(run['task'])} from "
                f"{level(main['first_seed'])}% to {level(run['validation'])}%"
            )
    if not parts:
        return ""
    return (
        "The best loss weights of a small search, with one seed, take the strict success of "
        f"{listing(parts)}."
    )


def blind_spots(numbers: Numbers) -> str:
    """The quantities that a method misses with every seed."""
    lost: dict[str, list[str]] = {}
    for method in numbers.methods:
        names = []
        for task in numbers.tasks:
            lacks = [
                set(r.get("lacks", ()))
                for r in numbers.all("health", task=task, method=method, variant="")
            ]
            names += [
                f"the {name} on {label(task)}"
                for name in sorted(set.intersection(*lacks or [set()]))
            ]
        if names:
            lost.setdefault(listing(names, "or"), []).append(label(method))
    return " ".join(
        f"No probe recovers {what} from the latents of {listing(who, 'or')} (R² below {HOLDS_R2}), "
        "so that part of a picture is arbitrary, and that test is a weak one."
        for what, who in lost.items()
    )


def health(numbers: Numbers) -> str:
    records = numbers.all("health")
    flagged = sum(bool(record["flag"]) for record in records)
    return (
        f"Of the {len(records)} trained models, {flagged or 'none'} "
        f"{'are' if flagged > 1 else 'is'} flagged."
    )
