"""The sentences on how a run was set up: its scale, its tuning, and where it leaves the paper."""

from dwm.analysis.numbers import Numbers
from dwm.core.names import label
from dwm.core.sizes import has_papers_sizes
from dwm.report.formats import listing, success
from dwm.report.study_tables import loss_label, search_runs

ENCODERS = {
    "vit": "ViT",
    "conv": "two-layer convolutional encoder",
    "keypoints": "whitened colour-keypoint encoder",
    "moments": "linear encoder of colour maps' image moments",
}
PAPER_MODEL = {
    "width": 192,
    "depth": 6,
    "heads": 16,
    "head_dim": 64,
    "mlp": 2048,
    "head_hidden": 2048,
}


def _encoder(settings: dict) -> str:
    return ENCODERS.get(settings["kind"], f"{settings.get('name', settings['kind'])} encoder")


def _span(values: list[int]) -> str:
    return " to ".join(f"{value:,}" for value in sorted({min(values), max(values)}))


def scale(numbers: Numbers) -> str:
    tasks, model = (
        [numbers.params["tasks"][task] for task in numbers.tasks],
        numbers.params["model"],
    )
    sizes, latents = ([task["encoder"][key] for task in tasks] for key in ("image_size", "latent"))
    seeds = [len(facts["seeds"]) for facts in numbers.study["tasks"].values()]
    kinds = listing(list(dict.fromkeys(_encoder(task["encoder"]) for task in tasks)), "or a")
    cem = "{samples} samples for {iterations} iterations".format(**numbers.params["cem"])
    return (
        f"LeWM and DWM see frames of {_span(sizes)} pixels a side through a {kinds}, and have a "
        f"latent of {_span(latents)}, a predictor of {model['depth']} blocks of width "
        f"{model['width']}, and CEM with {cem}. Each task has {_span(seeds)} training "
        f"seed{'s' * (max(seeds) > 1)} and {_span([task['strict']['cases'] for task in tasks])} "
        "strict cases. The paper has 224 pixels, ViT-tiny, a latent of 192, 6 blocks of width 192, "
        f"300 samples for 10 or 30 iterations, and 50 cases. {numbers.scale_note}"
    )


def tuning(numbers: Numbers) -> str:
    used = [
        f"{label(m)} with {loss_label(options) or 'no options'}"
        for m, options in numbers.study["methods"].items()
    ]
    text = f"The main runs use {'; '.join(used)}."
    runs = search_runs(numbers)
    for run in (r for r in runs if r["picked"]):
        tried = sum((r["task"], r["method"]) == (run["task"], run["method"]) for r in runs)
        text += (
            f" Of {tried} settings of {label(run['method'])} on {label(run['task'])}, the "
            "tuning cases favour "
            f"{loss_label(run['loss'])}, which scores {success(run['validation'])}% on the "
            "evaluation cases."
        )
    return text if runs else f"{text} This run has no search over loss settings."


def differences(numbers: Numbers) -> list[str]:
    params, items = numbers.params, []
    tasks = {name: params["tasks"][name] for name in numbers.tasks}
    options = {
        name: facts["component"]["options"] for name, facts in numbers.study["tasks"].items()
    }

    encoders: dict[str, list[str]] = {}
    for name, task in tasks.items():
        e = task["encoder"]
        if (e["kind"], e["image_size"], e["latent"], e["depth"]) != ("vit", 224, 192, 12):
            encoders.setdefault(
                f"a {_encoder(e)} on {e['image_size']}² frames with a latent of {e['latent']}",
                [],
            ).append(label(name))
    if encoders:
        ours = "; ".join(f"{what} ({listing(names)})" for what, names in encoders.items())
        items.append(f"In place of ViT-tiny on 224² frames with a latent of 192: {ours}.")
    model, train = params["model"], params["train"]
    if any(model[key] != value for key, value in PAPER_MODEL.items()):
        items.append(
            f"The predictor has {model['depth']} blocks of width {model['width']}, and heads of "
            f"{model['head_hidden']} hidden units, in place of 6, 192 and 2048."
        )
    if (directions := params["loss"]["directions"]) != 1024:
        items.append(f"SIGReg draws {directions} directions at each update, in place of 1,024.")
    if model["residual"]:
        items.append(
            "The predictor also sees differences between latents, and both heads give a change "
            "from the "
            "last latent. z_action is still ẑ − z_world, but a world head that outputs nothing "
            "predicts no change."
        )
    if train["lr"] != 5e-5 or train["schedule"] != "epoch":
        epochs = sorted({task["epochs"] for task in tasks.values()})
        items.append(
            f"The peak learning rate is {train['lr']:g}, moved at each {train['schedule']}, for "
            f"{listing(epochs, 'or')} epochs of the episodes in Table 5."
        )
    if held := [label(name) for name, task in tasks.items() if task["data"]["hold"] > 1]:
        where = "every task" if len(held) == len(tasks) else listing(held)
        items.append(
            f"On {where}, the data policy holds each action for a whole chunk of five steps."
        )
    cem = params["cem"]
    if cem["samples"] != 300 or cem["hold"]:
        items.append(
            f"CEM draws {cem['samples']} samples, in place of 300"
            + ", and holds each action for a chunk." * cem["hold"]
            + "." * (not cem["hold"])
        )
    if toned := [label(name) for name, o in options.items() if o.get("two_tone")]:
        items.append(
            f"On {listing(toned)}, one part has a colour of its own, so that a small frame "
            "tells the parts apart."
        )
    if gentle := [label(name) for name, o in options.items() if o.get("data_policy") == "gentle"]:
        items.append(
            f"On {listing(gentle)}, the pusher starts near the T and the data policy moves it "
            "gently. The paper's PushT-W data comes from a random policy."
        )
    if weak := [label(name) for name, o in options.items() if o.get("data_policy") == "weak"]:
        items.append(
            f"On {listing(weak)}, the data policy's random targets are kept near the T. The paper "
            "says only that its PushT-W policy is random."
        )
    if flat := [label(name) for name in ("pusht", "tworoom") if name in tasks]:
        items.append(
            f"LeWM trains {listing(flat)} on expert data. Ours comes from a policy with no goal, "
            "as on the W tasks."
        )
    if {"pusht", "pusht_w"} & tasks.keys():
        items.append(
            "PushT's success is judged on the T alone, as in the DWM paper. LeWM's own rule counts "
            "the pusher too, at any step."
        )
    if soft := [label(name) for name, o in options.items() if o.get("yielding_pusher")]:
        items.append(
            f"On {listing(soft)}, the pusher has a mass while the T touches a wall. A kinematic "
            "one shoots a pinched T along it."
        )
    if options.get("reacher_w", {}).get("gravity_axis") == "plane":
        items.append(
            "Reacher-W's gravity acts in the arm's plane. Along z, as the paper has it, it is "
            "parallel to both hinges and moves nothing."
        )
    items.append(
        "Frames come from our own renderer. The paper gives no protocol for the flat tasks or "
        "Ball-in-Cup, so those are our assumptions."
    )
    return items


def limits(numbers: Numbers) -> str:
    if has_papers_sizes(numbers.params):
        return (
            "This run starts from the paper's sizes, but its code, renderer and data are ours. "
            "A result "
            "that differs from the paper's may come from any detail that the paper does not give."
        )
    latents = sorted({numbers.params["tasks"][task]["encoder"]["latent"] for task in numbers.tasks})
    small = (
        f" Latents have as few as {latents[0]} dimensions here, and the paper chose its weights "
        "for 192: in few dimensions, telling states apart by direction and keeping two vectors "
        "orthogonal ask much more of a representation."
    )
    return (
        "This study can show whether the method works as described, whether a test can be passed "
        "without a model, and how large a gain the tests could detect. Its frames, encoders, "
        "predictor and trainings are far smaller than the paper's, so it cannot rule out a gain "
        "that appears only at that size." + small * (latents[0] < 192)
    )
