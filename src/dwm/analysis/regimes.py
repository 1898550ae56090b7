"""The `regime` experiment: DWM beside LeWM, with settings that the main study does not have."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.reference import NO_WORLD_EFFECT
from dwm.analysis.results import by_seed_and_case
from dwm.analysis.success import difference, rate
from dwm.core.documents import leaves
from dwm.core.names import BASELINE

EXPERIMENT, LATENT, MAIN_STUDY = "regime", "encoder.latent", "main study"
PLAIN_WORDS = {
    "model.residual=True": "residual heads",
    "model.residual=False": "plain heads",
    "objectives.dwm.every_position=True": "all positions",
    "encoder.kind=vit": "ViT",
    "model.predictor=transformer": "transformer",
    "objectives.compact.inverse=0.0": "no inverse term",
    "encoder.moments=0": "no moments",
    "train.refit.updates=0": "no refit",
    "encoder.bodies=0": "moments and LeWM's loss",
    "encoder.without=['correction']": "no correction",
    "encoder.without=['heaviest']": "every blob",
    "encoder.without=['augmentation']": "no augmentation",
    "objectives.compact.anchor=0.0": "LeWM's loss for the anchor's",
    "objectives.compact.frames_ahead=1": "short windows",
    "train.optimiser=adamw": "AdamW",
    "options.textured_floor=True": "textured floor",
    "options.distractors=3": "3 distractors",
}
# Their other changes only go with them.
SWAPS = (
    "encoder.kind=vit",
    "model.predictor=transformer",
    "encoder.bodies=0",
    "train.optimiser=adamw",
)


def variants_of(study: dict[str, Any], experiment: str) -> dict[str, dict[str, Any]]:
    """The settings of those that the study ran in this experiment, by name."""
    ran = {name: study["params"]["variants"][name] for name in study["variants"]}
    return {name: variant for name, variant in ran.items() if variant["experiment"] == experiment}


def changes_of(variant: dict[str, Any]) -> dict[str, Any]:
    """Its overrides, by dotted key."""
    return {".".join(key): value for key, value in leaves(variant.get("overrides", {}))}


def in_words(changes: dict[str, Any]) -> str:
    plain = {
        f"{key}={value}": f"{key.rpartition('.')[2]} {value}" for key, value in changes.items()
    }
    named = [change for change in plain if change in SWAPS] or plain
    return ", ".join(PLAIN_WORDS.get(change, plain[change]) for change in named)


@dataclass(frozen=True)
class Regime:
    task: str
    changes: dict[str, Any]  # by dotted key
    variants: dict[str, str]  # of `dwm` and `lewm`; empty for a main run

    @property
    def name(self) -> str:
        return in_words(self.changes) or MAIN_STUDY

    def which(self, method: str) -> dict[str, str]:
        """The columns that pick this method's rows."""
        variant = self.variants.get(method, "")
        return {"experiment": EXPERIMENT, "variant": variant} if variant else {}


def regimes(study: dict[str, Any]) -> list[Regime]:
    """Each DWM variant, with the LeWM run that differs from it in the objective alone."""
    runs = {
        name: (variant["task"], variant["method"], changes_of(variant))
        for name, variant in variants_of(study, EXPERIMENT).items()
    }
    found = []
    for name, (task, method, changes) in runs.items():
        shared = {k: v for k, v in changes.items() if not k.startswith("objectives.")}
        twins = [n for n, run in runs.items() if run == (task, BASELINE, shared)]
        if not shared and BASELINE in study["methods"]:
            twins.append("")
        if method == "dwm" and twins:
            found.append(Regime(task, changes, {"dwm": name, BASELINE: twins[0]}))
    return found


def regime_gains(study: dict[str, Any], planning: pd.DataFrame) -> list[dict[str, Any]]:
    """Under the strict protocol. A task's main runs come first; a flat one's, if it has others."""
    others, entries = regimes(study), []
    for task in study["tasks"]:
        own = [regime for regime in others if regime.task == task]
        for regime in [Regime(task, {}, {}), *own] if own or task not in NO_WORLD_EFFECT else ():
            dwm, lewm = (
                select(planning, **MAIN | regime.which(m), task=task, protocol="strict", method=m)
                for m in ("dwm", BASELINE)
            )
            seeds = sorted(set(dwm.train_seed) & set(lewm.train_seed))
            if not seeds:
                continue
            dwm, lewm = (select(rows, train_seed=seeds) for rows in (dwm, lewm))
            latent = study["params"]["tasks"][task]["encoder"]["latent"]
            entries.append(
                asdict(regime)
                | {
                    "name": regime.name,
                    "variant": regime.variants.get("dwm", ""),
                    "train_seeds": len(seeds),
                    "latent": regime.changes.get(LATENT, latent),
                    "success": {"dwm": asdict(rate(dwm)), BASELINE: asdict(rate(lewm))},
                    "gain": asdict(difference(dwm, lewm)),
                    "by_seed": list(
                        100 * (by_seed_and_case(dwm) - by_seed_and_case(lewm)).mean(axis=1)
                    ),
                }
            )
    return entries
