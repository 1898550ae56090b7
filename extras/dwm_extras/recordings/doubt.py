"""When the world's share of the motion can be known, from its checks."""

from typing import Any

# The least spread of the actions about the null one, and the least of it that nothing foresees.
LEAST_SPREAD, LEAST_UNFORESEEN = 0.1, 0.35
MOST_UNSEEN, MOST_DOUBT = 0.3, 0.15


def has_share(found: Any) -> bool:
    """Whether these metrics have a share, or the reason for none."""
    return "world_share" in found or "share_doubt" in found


def doubt(found: Any) -> str:
    """Why there is no share, or nothing. A release's records have a share and no checks."""
    foreseen, seen = 1 - found.get("action_unforeseen", 1), 1 - found.get("motion_unseen", 0)
    if found.get("collapsed") and not found.get("share_without_model"):
        return "the model's latent has collapsed"
    if found.get("action_spread", 1) < LEAST_SPREAD:
        return "the null action is far from the recorded ones"
    if found.get("action_unforeseen", 1) < LEAST_UNFORESEEN:
        return f"the actions follow from the frames ({foreseen:.0%} of them can be foreseen)"
    if found.get("action_delay", 0) > 0:
        return (
            "the frames answer an action late, so its effect would count as the world's (if the "
            f"camera is late, add {found['action_delay']:.0f} to options.camera_lag)"
        )
    if found.get("motion_unseen", 0) > MOST_UNSEEN:
        return f"the model misses what moves (it sees {max(seen, 0):.0%} of the change)"
    if found.get("share_doubt", 0) > MOST_DOUBT:
        return "the model misses what moves (its error could be the world's motion or the action's)"
    return ""


def share_in_words(found: Any) -> str:
    why = doubt(found)
    if why:
        return f"not known: {why}"
    text = f"{found['world_share']:.1%}"
    if "world_share_low" in found:
        text += f" [{100 * found['world_share_low']:.0f}, {100 * found['world_share_high']:.0f}]"
    if found.get("share_without_model"):
        text += ", from the frames with no model"
    return f"{text}; the model's latent has collapsed" if found.get("collapsed") else text
