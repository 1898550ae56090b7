"""Which variants a study runs. One that is narrowed runs only those that it asks for.

A study is *narrowed* if it lacks one of its scale's tasks, methods or seeds.
"""

from dwm.config.params import Params, Variant
from dwm.config.scales import scale_document
from dwm.config.variants import expanded


def is_narrowed(params: Params) -> bool:
    whole, study = scale_document(params.scale)["study"], dict(params.study)
    return any(set(whole[key]) - set(study[key]) for key in ("tasks", "methods", "seeds"))


def runs_ours(params: Params, experiment: str) -> bool:
    """Whether it runs this experiment as the scale has it."""
    if params.study.experiments is None:
        return not is_narrowed(params)
    return experiment in params.study.experiments


def own_variants(params: Params) -> list[str]:
    """Those that the user has added to the scale's, or has edited."""
    ours = expanded(scale_document(params.scale)["variants"])
    return [
        name
        for name, variant in params.variants.items()
        if name not in ours or variant != Variant.parse(ours[name])
    ]


def chosen_variants(params: Params) -> dict[str, list[int]]:
    """With the seeds of each."""
    study, own = params.study, set(own_variants(params))
    narrowed, chosen = is_narrowed(params), {}
    for name, variant in params.variants.items():
        if variant.task not in study.tasks or variant.method not in study.methods:
            continue
        seeds = variant.seeds or []
        if narrowed and name not in own:
            if study.experiments is None:
                continue
            seeds = [seed for seed in seeds if seed in study.seeds]
        if study.runs(variant.experiment):
            chosen[name] = seeds or study.seeds[:1]
    return chosen
