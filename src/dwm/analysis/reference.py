"""The figures that the paper prints (arXiv 2607.18715). They are only ever shown as a reference."""

W_TASKS = ("pusht_w", "reacher_w", "tworoom_w")
FLAT_TASKS = ("pusht", "reacher", "tworoom")
OOD_TASK, POOLED_SHIFTS = "pusht_w", ("g90_0", "g0_45")

# Figure 3 and Table 4, in percent. The text gives one value of Figure 3's right panel.
SUCCESS = {
    "pusht_w": {"lewm": 32.0, "dwm": 44.0},
    "reacher_w": {"lewm": 60.0, "dwm": 70.7},
    "tworoom_w": {"lewm": 60.0, "dwm": 76.7},
    "pusht": {"lewm": 94.0},
    "ball_in_cup": {"lewm": 36.8, "dwm": 42.8},
}
ZERO_ACTION_SUCCESS = 30.0
OOD_SUCCESS = {"lewm": 30.0, "dwm": 44.0}
OOD_STABILITY = {"cosine": 0.9991, "effect_mse": 0.0015}

# Table 1: pred variance of LeWM and of DWM, world variance, variance ratio, spread ratio.
SENSITIVITY = {
    "pusht_w": (0.847, 0.864, 0.0017, 0.0019, 0.0424),
    "tworoom_w": (0.1304, 0.0847, 3.76e-4, 0.0045, 0.0783),
    "reacher_w": (0.0053, 0.0072, 8e-5, 0.0107, 0.0909),
}
# Tables 2 and 4: LeWM's error, then DWM's.
ERROR = {
    ("pusht_w", "one_step"): (0.372, 0.038),
    ("pusht_w", "rollout20"): (1.034, 0.344),
    ("tworoom_w", "one_step"): (0.317, 0.217),
    ("tworoom_w", "rollout20"): (0.382, 0.261),
    ("reacher_w", "one_step"): (0.046, 0.033),
    ("reacher_w", "rollout20"): (0.299, 0.221),
    ("ball_in_cup", "horizon"): (0.671, 0.089),
}
# Table 3, by (λ_wc, λ_orth).
ABLATION = {
    (0, 0): 32.0,
    (0.1, 0.5): 36.0,
    (0.2, 0.5): 38.0,
    (0.3, 0): 40.0,
    (0.3, 0.1): 42.0,
    (0.3, 0.5): 44.0,
}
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
