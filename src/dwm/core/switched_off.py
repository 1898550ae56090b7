"""Settings of the extras that stored files spell out, with the values that switch them off.

With those values they mean nothing, so the paper's code reads such a file by itself.
"""

from dwm.core.documents import Document

SWITCHED_OFF = {
    **{"textured_floor": False, "distractors": 0},  # of a task
    **{"moments": 0, "bodies": 0, "without": []},  # of an encoder
    **{"optimiser": "adamw", "refit": None, "within_data": False},  # of `train` and `cem`
    **{"keeps_range": False, "adapted": [], "holds": False, "relative": [], "bounds": None},
}


def in_effect(settings: Document) -> Document:
    return {
        key: value for key, value in settings.items() if (key, value) not in SWITCHED_OFF.items()
    }
