"""The sentences on Compact, new physics and adaptation."""

from dwm.analysis.adaptation import AUTO, COSTLY
from dwm.analysis.numbers import Entry, Numbers
from dwm.analysis.regimes import in_words
from dwm.core.names import label
from dwm.report.beyond_tables import worst_change
from dwm.report.formats import interval, is_clear, level, listing, number
from dwm.report.validity_tables import kept_through

METHOD = "compact"
QUOTED = (("clips", 32, "clips in which nobody acts"), ("episodes", 256, "episodes"))


def _standing(numbers: Numbers, method: str, experiment: str = "main") -> Entry | None:
    return next(iter(numbers.all("standings", method=method, experiment=experiment)), None)


def compact(numbers: Numbers) -> str:
    if not (own := _standing(numbers, METHOD)):
        return ""
    others = [
        f"{label(m)}'s {level(s['mean'])}%" for m in ("lewm", "dwm") if (s := _standing(numbers, m))
    ]
    tasks = "the W tasks" if len(own["tasks"]) == 3 else listing(list(map(label, own["tasks"])))
    text = f"Compact, our third method, solves {level(own['mean'])}% of the strict cases of {tasks}"
    text += f", against {listing(others)}." if others else "."
    if shared := _standing(numbers, METHOD, "planner"):
        text += f" With their planner in place of its own it solves {level(shared['mean'])}%."
    return text


def recipe(numbers: Numbers) -> list[str]:
    """What Compact is in this run; empty if it did not run."""
    if "inverse" not in (options := numbers.study["methods"].get(METHOD, {})):
        return []
    own = numbers.study["tasks"][numbers.tasks[0]].get("own", {}).get(METHOD, {})
    encoder, model, train, cem = (own.get(key, {}) for key in ("encoder", "model", "train", "cem"))
    bodies = encoder.get("bodies")
    anchored = bodies and options.get("anchor")
    items = {
        f"The latent has {encoder.get('latent')} dimensions.": encoder,
        "It holds the poses of the bodies in view, with a learned correction. Their colours are "
        "found from motion, a small network learns how much of each pixel they cover, and the "
        "moments of those maps give each body's place and turn, as in Finn et al. [3].": bodies,
        "Half of it comes from image moments of learned colour maps: each map's centre, as in the "
        "feature points of Finn et al. [3], and its spread and skew, which tell how a body is "
        "turned.": encoder.get("moments"),
        "The predictor is an MLP on the last latent, its recent changes and the actions.": (
            model.get("predictor") == "mlp"
        ),
        "To LeWM's loss it adds an inverse-dynamics term [4]: the action must be readable from a "
        "latent and its change.": options["inverse"] and not anchored,
        "A penalty on the correction keeps the latent from collapse, in SIGReg's place.": anchored,
        "Its optimiser is SOAP [6].": train.get("optimiser") == "soap",
        "The predictor is then refitted on frozen latents, with a distance that is not squared.": (
            train.get("refit", {}).get("updates")
        ),
        f"CEM draws {cem.get('samples')} samples"
        + ", within the range of the training actions" * cem.get("within_data", False)
        + ".": cem,
    }
    return [text for text, holds in items.items() if holds]


def parts(numbers: Numbers) -> str:
    entries = sorted(numbers.all("parts", method=METHOD), key=lambda e: e["mean"]["value"])
    groups = {
        opening: [
            f"{in_words(e['changes'])} ({number(e['mean']['value'], '+.1f')})"
            for e in entries
            if is_clear(e["mean"]) == clear
        ]
        for clear, opening in (
            (True, "Success moves with"),
            (False, "Its interval includes 0 with"),
        )
    }
    return " ".join(f"{opening} {listing(items)}." for opening, items in groups.items() if items)


def shifts(numbers: Numbers) -> str:
    if not (entries := numbers.all("recoveries", method=numbers.methods[0])):
        return ""
    lost = [entry["before"] - entry["shifted"] for entry in entries]
    return (
        f"Of the {len(lost)} shifts, {sum(x >= COSTLY for x in lost)} cost "
        f"{label(numbers.methods[0])} {COSTLY:g} points or more; the worst costs {max(lost):.0f}."
    )


def robustness(numbers: Numbers) -> str:
    """The least that Compact keeps through a faulty camera, and through each kind of clutter."""
    cameras = (kept_through(numbers, task, METHOD).get("kept", {}) for task in numbers.tasks)
    shares = [share for kept in cameras for share in kept.values() if share is not None]
    least = min(shares, default=0)
    text = f"Through a faulty camera Compact keeps at least {least:.0%} of its success."
    cluttered = [
        f"{own['value'] / own['clean']:.0%} on {label(e['task'])} with {e['view']}"
        for e in numbers.all("clutter")
        if (own := e["methods"].get(METHOD)) and own["clean"]
    ]
    more = f" Trained in clutter, it keeps {listing(cluttered)}." * bool(cluttered)
    return (text * bool(shares) + more).strip()


def clutter(numbers: Numbers) -> str:
    gains = [
        f"{interval(e['gain'], '+.1f')} on {label(e['task'])} with {e['view']}"
        for e in numbers.all("clutter")
        if e["gain"]
    ]
    return f"In clutter DWM − LeWM is {listing(gains)}." * bool(gains)


def recovery(numbers: Numbers) -> str:
    shares = [
        f"{e['share']:.0f}% from {count} {words}"
        for kind, count, words in QUOTED
        for e in numbers.all("won_back", method=METHOD, way=AUTO, kind=kind, count=count)
    ]
    if not shares:
        return ""
    return (
        f"Where new physics cost Compact {COSTLY:g} points or more, adapting wins back this much "
        f"of the loss on average: {listing(shares)}. The worst change that it makes, under any "
        f"shift and with any amount, is {interval(worst_change(numbers, METHOD, AUTO), '+z.1f')} "
        "points."
    )


def premise(numbers: Numbers) -> str:
    """Does a model that separates the two effects need less experience?"""
    if not (entries := numbers.all("adapted_leads", method="dwm")):
        return ""
    leads = [
        interval(e["gain"], "+.1f")
        + f" by {e['way']}" * (e["way"] != AUTO)
        + f" (against LeWM's {e['against']})" * (e["way"] != e["against"])
        for e in entries
    ]
    better = any(is_clear(e["gain"]) and e["gain"]["value"] > 0 for e in entries)
    return (
        f"With the same experience, DWM {'can do' if better else 'does no'} better than LeWM: "
        f"the difference in success is {listing(leads)}."
    )
