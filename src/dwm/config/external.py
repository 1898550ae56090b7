"""The settings of a recording or a Gymnasium environment, where params.yaml gives few or none."""

from dwm.core.documents import Document, merge
from dwm.core.names import GYMNASIUM_ID, is_recording
from dwm.core.settings import WINDOW_STEPS
from dwm.tasks.external import SOURCES

LIKE = "reacher"
MOST_EPISODES, MOST_HELD_OUT = 2000, 300  # of an environment, whose frames are slow to draw
TOLERANCE = 0.2  # of the `scaled` metric


def source_of(text: str) -> Document:
    """The entry under `tasks` that a path or an id stands for. Empty for any other name."""
    if is_recording(text):
        return {"recording": text}
    return {"environment": text} if GYMNASIUM_ID.search(text) else {}


def external_task(entry: Document, like: Document, batch_size: int) -> Document:
    """`like`'s settings and number of updates, with LeWM's protocol, and then the entry's own."""
    sources = {key: entry[key] for key in SOURCES if key in entry}
    entry = merge({"options": sources}, {k: v for k, v in entry.items() if k not in SOURCES})
    data = like["data"]
    windows = data["episodes"] * ((data["steps"] - WINDOW_STEPS) // data.get("hold", 1) + 1)
    own: Document = {
        "data": {
            "episodes": min(data["episodes"], MOST_EPISODES),
            "held_out_episodes": min(data["held_out_episodes"], MOST_HELD_OUT),
        },
        "paper": {"budget": 50, "tolerance": TOLERANCE},
        "strict": {"tolerance": TOLERANCE},
    }
    if "recording" in entry["options"]:
        own["data"] = {"hold": 1}
    if "epochs" not in entry:
        own["updates"] = like["epochs"] * max(windows // batch_size, 1)
    return merge(merge(like | {"options": {}, "shifts": {}}, own), entry)
