"""Each claim of the paper, and what would show it: by the paper's measure, and by a strict one."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from statistics import fmean

from dwm.analysis import reference as paper
from dwm.analysis.evidence import Evidence, Finding, Range
from dwm.analysis.reference import FLAT_TASKS, OOD_TASK, POOLED_SHIFTS, W_TASKS
from dwm.analysis.statistics import independent_mean, independent_sum, seed_interval
from dwm.analysis.success import POOLED, rate
from dwm.analysis.verdicts import (
    IGNORES,
    MARGIN,
    OWN_PART,
    STABLE,
    UNTESTABLE,
    at_ceiling,
    beats,
    verdict,
    verdict_on_gain,
)
from dwm.core.names import PROTOCOLS, label

SAME = (-MARGIN, MARGIN)
TEST = ("offset", "budget", "tolerance", "judged", "goals")  # what sets a protocol's difficulty
DWM, LEWM = {"method": "dwm"}, {"method": "lewm"}
Findings = Iterator[Finding]
CLAIMS: dict[str, tuple[dict[str, str], Callable[[Evidence], Findings]]] = {}


def claim(
    key: str, text: str, measure: str = "DWM − LeWM, in points", stage: str = "plan"
) -> Callable:
    """Adds a claim to the report's list. `stage` is the kind of job that measures it."""
    words = {"key": key, "claim": text, "measure": measure, "stage": stage}
    return lambda find: CLAIMS.setdefault(key, (words, find))[1]


@claim(
    "drop",
    "LeWM does worse on PushT-W than on PushT",
    "PushT − PushT-W, in points, where both have one protocol",
)
def drop(e: Evidence) -> Findings:
    """It has no strict twin: each task's strict test has a difficulty of its own."""
    tasks = ("pusht", "pusht_w")
    pair = [e.rows(task=task, protocol="paper", **LEWM) for task in tasks]
    if all(len(rows) for rows in pair):
        flat, tilted = (e.study["params"]["tasks"][task]["paper"] for task in tasks)
        fair = all(flat.get(key) == tilted.get(key) for key in TEST)
        telling = not at_ceiling(pair) and any(beats(rows, e.controls(rows)) for rows in pair)
        ours = independent_sum([rate(pair[0], e.level), rate(pair[1], e.level).scaled(-1)]).within(
            -100, 100
        )
        reference = paper.SUCCESS["pusht"]["lewm"] - paper.SUCCESS["pusht_w"]["lewm"]
        can_tell = fair and telling and e.valid(pair[1])
        found = verdict_on_gain(ours, reference) if can_tell else UNTESTABLE
        seeds = min(rows.train_seed.nunique() for rows in pair)
        yield Finding("paper", "", "points", reference, ours, found, seeds, tasks)


def gain(task: str, e: Evidence, within: Range | None = None, part: str = "") -> Findings:
    theirs = paper.SUCCESS.get(task, {})
    reference = theirs["dwm"] - theirs["lewm"] if "dwm" in theirs else None
    return e.contrast(task, DWM, LEWM, reference, part, within)


for _task in W_TASKS:
    claim(_task, f"DWM plans better on {label(_task)}")(partial(gain, _task))


@claim("mean", "DWM plans better on the W tasks' mean")
def mean_gain(e: Evidence) -> Findings:
    gains = [finding for task in W_TASKS for finding in gain(task, e)]
    for protocol in PROTOCOLS:
        parts = [finding for finding in gains if finding.protocol == protocol]
        if len(parts) == len(W_TASKS):
            ours = independent_mean([f.ours for f in parts])
            telling = all(f.verdict != UNTESTABLE for f in parts)
            theirs = fmean(f.reference or 0 for f in parts)
            found = verdict_on_gain(ours, theirs) if telling else UNTESTABLE
            seeds = min(f.train_seeds for f in parts)
            yield Finding(protocol, "", "points", theirs, ours, found, seeds, W_TASKS)


@claim("flat", "DWM loses nothing on flat tasks")
def flat(e: Evidence) -> Findings:
    return (finding for task in FLAT_TASKS for finding in gain(task, e, SAME, label(task)))


@claim("zero_action", "Zero-action data does not help LeWM", "With − without, in points")
def zero_action(e: Evidence) -> Findings:
    reference = paper.ABLATION[0, 0, 0.3] - paper.SUCCESS["pusht_w"]["lewm"]
    for name in e.variants("zero_action"):
        mixed = LEWM | {"experiment": "zero_action", "variant": name}
        yield from e.contrast("pusht_w", mixed, LEWM, reference, within=SAME)


@claim(
    "invariance",
    "The world head ignores the action",
    f"World over pred variance, below {IGNORES}. Strict: of unit vectors",
    "diagnose",
)
def invariance(e: Evidence) -> Findings:
    for task in W_TASKS:
        for protocol, metric in zip(PROTOCOLS, ("variance", "unit_variance"), strict=True):
            heads = ("dwm", f"world_{metric}"), ("dwm", f"pred_{metric}")
            theirs = paper.SENSITIVITY[task]["variance_ratio"]
            yield from e.ratio(task, protocol, heads, (0, IGNORES), theirs, with_vit=True)


@claim(
    "response",
    "The pred head still responds to it",
    f"DWM's variance over LeWM's, within {IGNORES} to {1 / IGNORES:g}",
    "diagnose",
)
def response(e: Evidence) -> Findings:
    for task in W_TASKS:
        theirs = paper.SENSITIVITY[task]["dwm"] / paper.SENSITIVITY[task]["lewm"]
        pair = ("dwm", "pred_variance"), ("lewm", "pred_variance")
        yield from e.ratio(task, "paper", pair, (IGNORES, 1 / IGNORES), theirs)


def error(name: str, e: Evidence) -> Findings:
    for task, protocol in product((t for t in W_TASKS if t in e.study["tasks"]), PROTOCOLS):
        physical = protocol == "strict" or e.study["tasks"][task]["physical_error"]
        metric = f"{name}_pose_error" if physical else f"{name}_mse"
        pair, theirs = (("dwm", metric), ("lewm", metric)), paper.ERROR[task][name]["ratio"]
        yield from e.ratio(task, protocol, pair, (0, 1), theirs, with_vit=True)


ERRORS = "DWM's error over LeWM's, below 1. Strict: in physical units"
claim("one_step", "DWM has lower one-step error", ERRORS, "diagnose")(partial(error, "one_step"))
claim("rollout", "DWM has lower Rollout@20 error", ERRORS, "diagnose")(partial(error, "rollout20"))


@claim(
    "stability",
    "z_action is stable under new gravity",
    f"Cosine, above {STABLE}. Strict: after centring",
    "ood",
)
def stability(e: Evidence) -> Findings:
    metrics = e.metrics(OOD_TASK, "dwm", shift=list(POOLED_SHIFTS))
    sizes = e.metrics(OOD_TASK, "dwm").mean()
    is_whole = sizes.get("world_norm", 0) < OWN_PART * sizes.get("pred_norm", 0)
    for protocol, metric in zip(PROTOCOLS, ("cosine", "centred_cosine"), strict=True):
        if metric in metrics:
            ours = seed_interval(metrics[metric].to_numpy(), e.level)
            theirs = paper.OOD_STABILITY.get(metric)
            found = UNTESTABLE if is_whole else verdict(ours, STABLE)
            yield Finding(protocol, "", "cosine", theirs, ours, found, len(metrics), (OOD_TASK,))


@claim("ood", "DWM plans better under new gravity", stage="ood")
def ood(e: Evidence) -> Findings:
    pooled, theirs = {"experiment": "ood", "shift": POOLED}, paper.OOD_SUCCESS
    return e.contrast(OOD_TASK, DWM | pooled, LEWM | pooled, theirs["dwm"] - theirs["lewm"])


@claim("both_losses", "Both losses are needed", "DWM's gain, in points")
def both_losses(e: Evidence) -> Findings:
    for name, options in e.variants("ablation").items():
        weights = options.get("lambda_wc", 0), options.get("lambda_orth", 0)
        if weights.count(0) == 1:
            theirs = paper.ABLATION.get((*weights, 0))
            reference = paper.SUCCESS["pusht_w"]["dwm"] - theirs if theirs else None
            part = f"over no {'contrastive' if weights[0] == 0 else 'orthogonality'} loss"
            without = {"experiment": "ablation", "variant": name}
            yield from e.contrast("pusht_w", DWM, without, reference, part)


claim("ball_in_cup", "DWM plans better on Ball-in-Cup")(partial(gain, "ball_in_cup"))


@claim(
    "null_future",
    "z_world is the null-action future",
    "Its error over that of no change, below 1. Strict: each through a linear map",
    "diagnose",
)
def null_future(e: Evidence) -> Findings:
    for task in W_TASKS:
        for protocol, metric in zip(PROTOCOLS, ("mse", "mapped_mse"), strict=True):
            pair = ("dwm", f"null_world_{metric}"), ("dwm", f"null_still_{metric}")
            yield from e.ratio(task, protocol, pair, (0, 1), None)
