"""How a variant of the extras differs from its main run, in words."""

from typing import Any

from dwm.analysis import variants

PLAIN_WORDS = {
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
    "model.predictor=transformer",
    "encoder.bodies=0",
    "train.optimiser=adamw",
)


def in_words(changes: dict[str, Any]) -> str:
    plain = {f"{key}={value}": variants.in_words({key: value}) for key, value in changes.items()}
    named = [change for change in plain if change in SWAPS] or plain
    return ", ".join(PLAIN_WORDS.get(change, plain[change]) for change in named)
