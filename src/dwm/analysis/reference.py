"""The figures that the paper prints (arXiv 2607.18715). They are only ever shown as a reference."""

W_TASKS = ("pusht_w", "reacher_w", "tworoom_w")
FLAT_TASKS = ("pusht", "reacher", "tworoom")
NO_WORLD_EFFECT = (*FLAT_TASKS, "ball_in_cup")  # of their own making
OOD_TASK, POOLED_SHIFTS = "pusht_w", ("g90_0", "g0_45")
CASES = 50  # of each task


def _errors(lewm: float, dwm: float, change: float) -> dict[str, float]:
    """The paper's change, in percent, is of its errors before they were rounded."""
    return {"lewm": lewm, "dwm": dwm, "ratio": 1 + change / 100}


# Figure 3 and Table 4, in percent. The text gives one value of Figure 3's right panel.
SUCCESS = {
    "pusht_w": {"lewm": 32.0, "dwm": 44.0},
    "reacher_w": {"lewm": 60.0, "dwm": 70.7},
    "tworoom_w": {"lewm": 60.0, "dwm": 76.7},
    "pusht": {"lewm": 94.0},
    "ball_in_cup": {"lewm": 36.8, "dwm": 42.8},
}
OOD_SUCCESS = {"lewm": 30.0, "dwm": 44.0}
OOD_STABILITY = {"cosine": 0.9991, "effect_mse": 0.0015}

# Table 1: the pred variance of each method, the world variance, and world over pred.
_TABLE1 = ("lewm", "dwm", "world", "variance_ratio", "spread_ratio")
SENSITIVITY = {
    "pusht_w": dict(zip(_TABLE1, (0.847, 0.864, 0.0017, 0.0019, 0.0424), strict=True)),
    "tworoom_w": dict(zip(_TABLE1, (0.1304, 0.0847, 3.76e-4, 0.0045, 0.0783), strict=True)),
    "reacher_w": dict(zip(_TABLE1, (0.0053, 0.0072, 8e-5, 0.0107, 0.0909), strict=True)),
}
# Tables 2 and 4.
ERROR = {
    "pusht_w": {
        "one_step": _errors(0.372, 0.038, -89.8),
        "rollout20": _errors(1.034, 0.344, -66.7),
    },
    "tworoom_w": {
        "one_step": _errors(0.317, 0.217, -31.6),
        "rollout20": _errors(0.382, 0.261, -31.7),
    },
    "reacher_w": {
        "one_step": _errors(0.046, 0.033, -29.8),
        "rollout20": _errors(0.299, 0.221, -26.1),
    },
    "ball_in_cup": {"horizon": {"lewm": 0.671, "dwm": 0.089}},
}
# Table 3 and §3.3, by λ_wc, λ_orth and the share of idle windows.
ABLATION: dict[tuple, float] = {(0, 0, 0): 32.0, (0.1, 0.5, 0): 36.0, (0.2, 0.5, 0): 38.0}
ABLATION |= {(0.3, 0, 0): 40.0, (0.3, 0.1, 0): 42.0, (0.3, 0.5, 0): 44.0, (0, 0, 0.3): 30.0}
# Table 5.
PHYSICS = {
    "pusht": "Horizontal table",
    "pusht_w": "Gravity (45, 25), damping 0.92",
    "reacher": "DMC Reacher",
    "reacher_w": "g = −9.81 sin 60° along z",
    "tworoom": "Δp = a·s",
    "tworoom_w": "Δp = a·s + b, b = (4, 2)",
    "ball_in_cup": "DMC Ball-in-Cup",
}
PRINTED: dict[str, dict] = {"success": SUCCESS, "sensitivity": SENSITIVITY, "error": ERROR}
PRINTED |= {"physics": PHYSICS, "stability": OOD_STABILITY, "ood": OOD_SUCCESS}
